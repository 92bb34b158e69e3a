"""The felt command's arguments, named as the fields of FeltSettings."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from ..core.errors import SoftnessError
from ..core.felt.settings import ALIGNMENTS, PAPERS, TREATMENTS, FeltSettings, axis_named, limits_in, words_in
from ..core.geometry.shape import TO_Z_UP

_LENGTHS = {
    "length": "of the longest side (default: the real size)",
    "thickness": "of the felt",
    "wall": "give open shells a wall this thick (default: fill them)",
    "margin": "whole felt between a treatment and the outside",
    "bridge": "the least felt between two holes, and the width of thin parts",
    "card-thickness": "of the inserts",
    "pin": "the diameter of the alignment pins",
    "gap": "between pieces, and from the sheet's edge",
    "kerf": "the width that the cutter burns away",
}


def add_felt_options(felt: ArgumentParser) -> None:
    usual, add = FeltSettings(), felt.add_argument
    add("input", type=Path, metavar="IN")
    for name, words in _LENGTHS.items():
        default = getattr(usual, name.replace("-", "_"))
        add(
            f"--{name}",
            type=float,
            default=default,
            metavar="MM",
            help=words + " (default: %(default)g)" * (default is not None),
        )
    add("--axis", type=_axis, default="Z", help="to stack along, with Z up: X, -Y, ... or a direction such as 0,1,1")
    add("--mirrored-pair", action="store_true", help="also cut the mirror image")
    add("--limits", type=_limits, default=(), metavar="A,B", help="between the classes, 0 to 1 (default: automatic)")
    add("--treatments", type=words_in, default=(), metavar="A,B,C", help=f"hardest first: {', '.join(TREATMENTS)}")
    add(
        "--alignment",
        type=str.lower,
        choices=ALIGNMENTS,
        default=usual.alignment,
        help="pin holes (default: %(default)s)",
    )
    sheet = "{:g}x{:g}".format(*usual.sheet)
    add("--sheet", type=_sheet_size, default=sheet, metavar="WxH", help="in mm (default: %(default)s)")
    add("--card-sheet", type=_sheet_size, metavar="WxH", help="in mm (default: as --sheet)")
    add("--paper", type=str.title, choices=PAPERS, default=usual.paper, help="for the PDF files")


def _sheet_size(text: str) -> tuple[float, float]:
    try:
        width, height = (
            float(side) for side in re.split("[x\N{MULTIPLICATION SIGN}*]", text.lower().removesuffix("mm"))
        )
    except ValueError:
        raise ArgumentTypeError(f'"{text}" is not a size in mm, such as 600x400') from None
    return width, height


def _axis(text: str) -> tuple[float, ...]:
    if text.upper() in TO_Z_UP:
        return axis_named(text.upper())
    try:
        x, y, z = map(float, words_in(text))
    except ValueError:
        raise ArgumentTypeError(f'"{text}" is not an axis such as -Y, or a direction such as 0,1,1') from None
    return x, y, z


def _limits(text: str) -> tuple[float, ...]:
    try:
        return limits_in(text)
    except SoftnessError as error:
        raise ArgumentTypeError(str(error)) from None

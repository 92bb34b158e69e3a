"""The felt command's arguments, named as the fields of FeltSettings."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from ..core.errors import SoftnessError
from ..core.felt.settings import TREATMENTS, FeltSettings, axis_named, limits_in, words_in
from ..core.geometry.shape import TO_Z_UP
from .options import add_settings


def add_felt_options(felt: ArgumentParser) -> None:
    felt.add_argument("input", type=Path, metavar="IN")
    add_settings(
        felt,
        FeltSettings,
        axis={
            "type": _axis,
            "default": "Z",
            "help": "to stack along, with Z up: X, -Y, ... or a direction such as 0,1,1",
        },
        limits={"type": _limits, "metavar": "A,B"},
        treatments={"type": words_in, "metavar": "A,B,C", "help": f"hardest first: {', '.join(TREATMENTS)}"},
        sheet={
            "type": _sheet_size,
            "metavar": "WxH",
            "help": "of felt, in mm",
            "default": "{:g}x{:g}".format(*FeltSettings.sheet),
        },
        card_sheet={"type": _sheet_size, "metavar": "WxH", "help": "in mm"},
    )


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

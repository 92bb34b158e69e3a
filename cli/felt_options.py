"""The felt command's arguments."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from ..core.felt.settings import FeltSettings


def add_felt_options(felt: ArgumentParser) -> None:
    usual = FeltSettings()
    felt.add_argument("input", type=Path, metavar="IN")
    felt.add_argument("--length", type=float, metavar="MM", help="of the longest side (default: the real size)")
    felt.add_argument("--thickness", type=float, default=usual.thickness, metavar="MM", help="default: %(default)g")
    sheet = f"{usual.sheet_width:g}x{usual.sheet_height:g}"
    felt.add_argument("--sheet", type=_sheet_size, default=sheet, metavar="WxH", help="in mm (default: %(default)s)")
    felt.add_argument("--kerf", type=float, default=usual.kerf, metavar="MM", help="default: %(default)g")


def _sheet_size(text: str) -> tuple[float, float]:
    try:
        width, height = (float(side) for side in text.lower().split("x"))
    except ValueError:
        raise ArgumentTypeError(f'"{text}" is not a size in mm, such as 600x400') from None
    return width, height

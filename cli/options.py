"""Arguments that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from ..core.geometry.shape import TO_Z_UP
from ..core.measures.kinds import BUNDLED


def add_up(parser: ArgumentParser) -> None:
    words = "the file's up axis (default: as Blender imports it)"
    parser.add_argument("--up", type=str.upper, choices=TO_Z_UP, metavar="AXIS", help=words)


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, default=BUNDLED, metavar="FILE", help="default: the bundled measure")


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=between(0, 2**31), default=0, metavar="N", help="of the random choices")


def between(least: float, most: float) -> Callable[[str], float]:
    """A number of the same type as the bounds."""

    def number(text: str) -> float:
        if not least <= (value := type(least)(text)) <= most:
            raise ArgumentTypeError(f"must be from {least:g} to {most:g}, not {text}")
        return value

    return number

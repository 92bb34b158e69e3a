"""Arguments that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

from ..core.geometry.shape import TO_Z_UP
from ..core.io.replacing import Destination
from ..core.measures.kinds import BUNDLED


def add_up(parser: ArgumentParser) -> None:
    words = "the file's up axis (default: as Blender imports it)"
    parser.add_argument("--up", type=str.upper, choices=TO_Z_UP, metavar="AXIS", help=words)


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, default=BUNDLED, metavar="FILE", help="default: the bundled measure")


def add_replace(*parsers: ArgumentParser) -> None:
    words = "also replace files that are in the way and are not Softness's own untouched output"
    for parser in parsers:
        parser.add_argument("--replace", action="store_true", help=words)


def destination(options: Namespace, folder: Path, inputs: Iterable[Path] = ()) -> Destination:
    """Where a command writes. Every file that its arguments name is an input."""
    given = [
        each
        for name, value in vars(options).items()
        if name != "out"
        for each in (value if isinstance(value, list) else [value])
    ]
    otherwise = "Choose another --out" if getattr(options, "out", None) else "Move it away"
    paths = [each for each in (*given, *inputs) if isinstance(each, Path)]
    return Destination(folder, options.replace, paths, f"{otherwise}, or add --replace")


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=between(0, 2**31), default=0, metavar="N", help="of the random choices")


def between(least: float, most: float) -> Callable[[str], float]:
    """A number of the same type as the bounds."""

    def number(text: str) -> float:
        if not least <= (value := type(least)(text)) <= most:
            raise ArgumentTypeError(f"must be from {least:g} to {most:g}, not {text}")
        return value

    return number

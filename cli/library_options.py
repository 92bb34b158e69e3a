"""The arguments of rank and export."""

from argparse import ArgumentParser
from pathlib import Path

from ..core.assets.options import CARRIERS, FORMATS, MOST_SIZE, SIZE
from .options import add_model, between


def add_rank_options(rank: ArgumentParser) -> None:
    _add_library(rank)
    rank.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster, such as tcp://10.0.0.5:8786")


def add_export_options(export: ArgumentParser) -> None:
    _add_library(export)
    export.add_argument("--format", type=str.lower, choices=FORMATS, default=FORMATS[0])
    export.add_argument(
        "--carrier",
        type=str.lower,
        choices=CARRIERS,
        default="alpha",
        help="where the score goes (default: %(default)s)",
    )
    export.add_argument("--size", type=between(16, MOST_SIZE), default=SIZE, metavar="PIXELS", help="of an image")


def _add_library(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="IN", help="mesh files, or folders to search")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--jobs", type=between(1, 256), metavar="N", help="files at a time (default: one a core)")
    add_model(parser)

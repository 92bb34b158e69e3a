"""The survey command's arguments."""

from argparse import ArgumentParser
from pathlib import Path

from ..core.surveys.survey import BATCH, BATCHES, CONTROLS, MOST_BATCHES, MOST_WRONG
from .options import add_replace, add_seed, add_up, between

_BASE_URL = "the https:// address to which you upload the pictures, for Mechanical Turk"


def add_survey_options(parser: ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", required=True)
    make = steps.add_parser("make", help="write a survey's web page and pictures")
    make.add_argument("inputs", nargs="+", type=Path, metavar="IN", help="mesh files, or folders")
    make.add_argument("--labels", type=Path, metavar="CSV", help="your own, as controls; a .blend brings its own")
    make.add_argument("--out", type=Path, required=True, metavar="DIR")
    make.add_argument(
        "--batches",
        type=between(1, MOST_BATCHES),
        default=BATCHES,
        metavar="N",
        help=f"of {BATCH} pictures (default: %(default)s)",
    )
    make.add_argument("--base-url", default="", metavar="URL", help=_BASE_URL)
    add_seed(make)
    add_up(make)

    turk = steps.add_parser("turk", help="write Mechanical Turk's files for a survey")
    answers = steps.add_parser("import", help="take in answers, and write the labels and their agreement")
    add_replace(make, turk, answers)
    for step in (turk, answers):
        step.add_argument("folder", type=Path, metavar="SURVEY", help="the survey's folder")
    turk.add_argument("--base-url", required=True, metavar="URL", help=_BASE_URL)
    answers.add_argument("files", nargs="*", type=Path, metavar="FILE", help="from the page, or Turk's results")
    answers.add_argument(
        "--most-wrong",
        type=between(0, CONTROLS),
        metavar="N",
        help=f"controls in a batch; the survey remembers it (at first: {MOST_WRONG})",
    )
    answers.add_argument(
        "--shapes", type=Path, metavar="DIR", help="where the meshes are now, to check them for changes"
    )

"""The command's arguments."""

import re
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from ..core.errors import SoftnessError, error_message
from ..core.maps import display
from ..core.measures.kinds import KINDS
from .felt_options import add_felt_options
from .library_options import add_export_options, add_rank_options
from .options import add_model, add_replace, add_up
from .perception_options import add_compare_options, add_lod_options, add_study_options
from .survey_options import add_survey_options


def run() -> None:
    sys.exit(main(sys.argv[1:]))


def main(arguments: Sequence[str]) -> int:
    # argparse would take the -Y of "--up -Y" for an option.
    joined = re.sub("(^|\0)(--up|--axis)\0", r"\1\2=", "\0".join(arguments)).split("\0") if arguments else []
    options = _parser().parse_args(joined)
    # Commands load Blender, which --help should not wait for.
    module = import_module(f".{options.module}", __package__)

    try:
        getattr(module, options.command)(options)
    except (SoftnessError, OSError) as error:
        print(f"softness: {error_message(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        sys.stdout.flush()
    return 0


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="softness", description="Learn which parts of a mesh look soft, paint them, and cut felt."
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, module: str = "commands") -> ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(module=module)
        if name not in ("study", "survey"):  # Their steps differ.
            add_up(subparser)
        if name not in ("study", "survey", "evaluate"):
            add_replace(subparser)
        return subparser

    paint = command("paint", "Write each mesh with its softness map, as DIR/STEM.ply")
    paint.add_argument("inputs", nargs="+", type=Path, metavar="IN")
    paint.add_argument("--colormap", choices=display.COLORMAPS, default=display.DEFAULT_COLORMAP)
    paint.add_argument(
        "--scale",
        choices=("absolute", "shape"),
        default="absolute",
        help="what colours and classes span; a measure without an absolute scale always uses the shape's",
    )

    train = command("train", "Learn a measure from labelled shapes")
    evaluate = command("evaluate", "Score a measure against labels")
    for subparser in (train, evaluate):
        subparser.add_argument("--shapes", type=Path, required=True, metavar="DIR", help="a folder of mesh files")
        subparser.add_argument("--labels", type=Path, required=True, metavar="CSV")
    train.add_argument("--measure", choices=KINDS, required=True)
    train.add_argument("--out", type=Path, required=True, metavar="FILE")
    train.add_argument(
        "--from-scratch",
        action="store_true",
        help="start field from random weights, or personal without its earlier labels",
    )
    add_model(evaluate)
    evaluate.add_argument("--json", action="store_true", help="print the figures as JSON")

    felt = command("felt", "Make a mesh from felt layers: cut files, an assembly guide and plan.json", "felt")
    add_felt_options(felt)

    add_rank_options(
        command("rank", "Sort meshes from the hardest to the softest, as DIR/ranking.csv and a picture", "library")
    )
    add_export_options(command("export", "Write each mesh for a game engine, with its softness", "library"))
    add_survey_options(command("survey", "Ask other people, by a web page or Mechanical Turk", "surveys"))
    add_compare_options(command("compare", "Measure how different two meshes look, by six distances", "perception"))
    add_lod_options(
        command("lod", "Make lighter meshes that look evenly spaced, as DIR/STEM_LOD1.glb, ...", "perception")
    )
    add_study_options(command("study", "Make and analyse a bisection study", "perception"))

    for subparser in (paint, felt):
        subparser.add_argument("--out", type=Path, required=True, metavar="DIR")
        add_model(subparser)
        subparser.add_argument("--labels", type=Path, metavar="CSV", help="labels for the map to follow")
        counts = range(display.FEWEST_CLASSES, display.MOST_CLASSES + 1)
        subparser.add_argument("--classes", type=int, choices=counts, default=display.DEFAULT_CLASSES)
    return parser

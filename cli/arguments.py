"""The arguments of every command. Nothing here loads Blender, so that --help is quick."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from ..core.assets.options import CARRIERS, FORMATS, MOST_SIZE, SIZE
from ..core.errors import SoftnessError
from ..core.felt.settings import TREATMENTS, FeltSettings, axis_named, limits_in, words_in
from ..core.geometry.shape import TO_Z_UP
from ..core.maps.settings import CLASSES, COLORMAP, SCALE
from ..core.measures.kinds import KINDS
from ..core.perception import palette, study
from ..core.perception.metrics import DEFAULT_METRIC, METRICS
from ..core.perception.placing import PLACINGS
from ..core.surveys.survey import BATCH, BATCHES, CONTROLS, MOST_BATCHES, MOST_WRONG
from .options import add_model, add_replace, add_seed, add_setting, add_settings, add_up, between

_BASE_URL = "the https:// address to which you upload the pictures, for Mechanical Turk"


def command_parser() -> ArgumentParser:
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
    add_setting(paint, "--colormap", COLORMAP)
    add_setting(paint, "--scale", SCALE, choices=("absolute", "shape"))
    add_setting(paint, "--classes", CLASSES)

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
    _add_felt(felt)

    _add_rank(
        command("rank", "Sort meshes from the hardest to the softest, as DIR/ranking.csv and a picture", "library")
    )
    _add_export(command("export", "Write each mesh for a game engine, with its softness", "library"))
    _add_survey(command("survey", "Ask other people, by a web page or Mechanical Turk", "surveys"))
    _add_compare(command("compare", "Measure how different two meshes look, by six distances", "perception"))
    _add_lod(command("lod", "Make lighter meshes that look evenly spaced, as DIR/STEM_LOD1.glb, ...", "perception"))
    _add_study(command("study", "Make and analyse a bisection study", "perception"))

    for subparser in (paint, felt):
        subparser.add_argument("--out", type=Path, required=True, metavar="DIR")
        add_model(subparser)
        subparser.add_argument("--labels", type=Path, metavar="CSV", help="labels for the map to follow")
    return parser


def _add_felt(felt: ArgumentParser) -> None:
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


def _add_rank(rank: ArgumentParser) -> None:
    _add_library(rank)
    rank.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster, such as tcp://10.0.0.5:8786")


def _add_export(export: ArgumentParser) -> None:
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


def _add_survey(parser: ArgumentParser) -> None:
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


def _add_compare(compare: ArgumentParser) -> None:
    compare.add_argument("inputs", nargs=2, type=Path, metavar="MESH")
    compare.add_argument("--json", action="store_true", help="print the distances as JSON")
    compare.add_argument("--placing", choices=PLACINGS, default="unmoved", help="default: as they lie in their files")
    compare.add_argument("--out", type=Path, metavar="DIR", help="also write both, painted where they differ")


def _add_lod(lod: ArgumentParser) -> None:
    lod.add_argument("input", type=Path, metavar="IN")
    lod.add_argument("--out", type=Path, required=True, metavar="DIR")
    add = lod.add_mutually_exclusive_group().add_argument
    add(
        "--count",
        type=between(1, palette.MOST_LODS),
        default=palette.LODS,
        metavar="N",
        help="LODs that look evenly spaced (default: %(default)s)",
    )
    add("--within", type=between(0.0, 1e12), metavar="DISTANCE", help="the lightest mesh within this distance")
    add("--palette", action="store_true", help="every level as PLY, and the six matrices as CSV")
    lod.add_argument(
        "--lightest",
        type=between(0.01, 90.0),
        default=100 * palette.LIGHTEST_LOD,
        metavar="PERCENT",
        help="of the vertices (default: %(default)g)",
    )
    lod.add_argument("--metric", type=str.lower, choices=METRICS, default=DEFAULT_METRIC)
    _add_levels(lod)


def _add_study(parser: ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", required=True)
    make = steps.add_parser("make", help="make a study of some meshes, for participants to take in Blender")
    make.add_argument("inputs", nargs="+", type=Path, metavar="IN")
    make.add_argument("--out", type=Path, required=True, metavar="DIR")
    make.add_argument(
        "--trials",
        type=between(1, study.MOST_TRIALS),
        default=study.TRIALS,
        metavar="N",
        help="for each mesh (default: %(default)s)",
    )
    make.add_argument(
        "--practice",
        type=between(0, 20),
        default=study.PRACTICE,
        metavar="N",
        help="for each mesh (default: %(default)s)",
    )
    add_seed(make)
    _add_levels(make)
    add_up(make)

    merge = steps.add_parser("merge", help="add participants' files to a study")
    simulate = steps.add_parser("simulate", help="write the answers of simulated observers who follow a metric")
    report = steps.add_parser("report", help="analyse the answers, as a web page and JSON")
    add_replace(make, merge, simulate, report)
    for step in (merge, simulate, report):
        step.add_argument("folder", type=Path, metavar="STUDY", help="the study's folder")
    merge.add_argument("files", nargs="+", type=Path, metavar="CSV")
    simulate.add_argument("--metric", type=str.lower, choices=METRICS, required=True)
    simulate.add_argument("--observers", type=between(1, 1000), default=9, metavar="N")
    add_seed(simulate)
    simulate.add_argument("--out", type=Path, required=True, metavar="CSV")
    report.add_argument("--answers", nargs="+", type=Path, metavar="CSV", help="default: those in the study's folder")
    report.add_argument("--out", type=Path, metavar="HTML", help=f"default: STUDY/{study.REPORT}, or beside --answers")


def _add_levels(parser: ArgumentParser) -> None:
    levels = between(study.FEWEST_LEVELS, palette.MOST_LEVELS)
    parser.add_argument(
        "--levels", type=levels, default=palette.LEVELS, metavar="N", help="of a palette (default: %(default)s)"
    )

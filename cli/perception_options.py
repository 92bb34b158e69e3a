"""The arguments of compare, lod and study."""

from argparse import ArgumentParser
from pathlib import Path

from ..core.perception import palette, study
from ..core.perception.metrics import DEFAULT_METRIC, METRICS
from ..core.perception.placing import PLACINGS
from .options import add_replace, add_seed, add_up, between


def add_compare_options(compare: ArgumentParser) -> None:
    compare.add_argument("inputs", nargs=2, type=Path, metavar="MESH")
    compare.add_argument("--json", action="store_true", help="print the distances as JSON")
    compare.add_argument("--placing", choices=PLACINGS, default="unmoved", help="default: as they lie in their files")
    compare.add_argument("--out", type=Path, metavar="DIR", help="also write both, painted where they differ")


def add_lod_options(lod: ArgumentParser) -> None:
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


def add_study_options(parser: ArgumentParser) -> None:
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

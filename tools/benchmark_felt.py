"""Felt on the softness benchmark: that every shape exports soundly, nesting against rectpack, and slicing speed."""

import argparse
import math
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import felt_rules
import numpy as np
import rectpack
import shapely
import trimesh

from softness.core.felt.files.export import files_of
from softness.core.felt.grid import Dabs
from softness.core.felt.jobs import FeltOrder, plan_for
from softness.core.felt.plan import lay_out
from softness.core.felt.preview import stack_mesh
from softness.core.felt.settings import FeltSettings
from softness.core.felt.sheets import Sheet
from softness.core.felt.stack import build_stack
from softness.core.geometry.appearance import CUES
from softness.core.geometry.surface import Surface
from softness.core.io.mesh_formats import mesh_files_in
from softness.core.jobs.progress import SILENT
from softness.core.labels.label import label_set
from softness.core.measures.kinds import BUNDLED
from softness.scene.io.mesh_files import read_mesh_file

SETTINGS = FeltSettings(length=200)
LAYERS = 60
_STEPS_A_MM = 100  # rectpack wants whole numbers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--export", type=Path, nargs="+", default=[], metavar="PATH", help="mesh files, or folders")
    parser.add_argument("--slice", type=Path, metavar="FILE", help="a mesh to subdivide past a million vertices")
    options = parser.parse_args()
    if options.export:
        export_all([file for path in options.export for file in (mesh_files_in(path) if path.is_dir() else [path])])
    if options.slice:
        time_slicing(options.slice)


def export_all(paths: list[Path]) -> None:
    seconds, nested, unsound = [], [], 0
    for path in paths:
        shape, start = read_mesh_file(path, cues=CUES).upright, time.perf_counter()
        plan = plan_for(FeltOrder(shape, label_set(shape, []), BUNDLED, Dabs(), 1, SETTINGS, None), SILENT)
        files_of(shape, plan, cutting := lay_out(plan))
        seconds.append(time.perf_counter() - start)
        stack_mesh(plan)
        broken = felt_rules.broken_by_plan(plan) + felt_rules.broken_by_sheets(plan, cutting)
        unsound += bool(broken)
        line = f"{path.stem}: {seconds[-1]:.1f} s, {len(plan.felt)} pieces"
        if path.stem.startswith(("shoe_", "chair_")) and path.suffix == ".ply":
            nested.append((length_of(cutting.felt), length_by_rectpack([piece.outline for piece in plan.felt])))
            line += ", {:.0f} mm of sheet against {:.0f}".format(*nested[-1])
        print(line, *broken[:5], sep="; ", flush=True)
    print(f"{len(paths)} exported, {unsound} unsound; median {np.median(seconds):.1f} s, most {max(seconds):.1f}")
    if nested:
        (ours, theirs), sheets = np.transpose(nested), np.ceil(np.transpose(nested) / SETTINGS.sheet[0])
        print(
            f"{len(nested)} shoes and chairs: {1 - ours.sum() / theirs.sum():.1%} less length than rectpack,", end=" "
        )
        print(f"{sheets[0].sum():.0f} sheets against {sheets[1].sum():.0f}, more for {sum(sheets[0] > sheets[1])}")


def length_of(sheets: list[Sheet]) -> float:
    return (len(sheets) - 1) * SETTINGS.sheet[0] + max(each.outline.bounds[2] for each in sheets[-1].pieces)


def length_by_rectpack(outlines: list[shapely.Polygon]) -> float:
    """With the same gaps. The better of its default and its bottom-left rule, with its emptiest sheet last."""
    bounds, (length, width), gap = shapely.bounds(outlines), SETTINGS.sheet, SETTINGS.gap
    lengths = []
    for rule in (rectpack.MaxRectsBssf, rectpack.MaxRectsBl):
        packer = rectpack.newPacker(pack_algo=rule)
        for sides in bounds[:, 2:] - bounds[:, :2] + gap:
            packer.add_rect(*(math.ceil(_STEPS_A_MM * side) for side in sides))
        packer.add_bin(_STEPS_A_MM * (width - gap), _STEPS_A_MM * (length - gap), count=len(outlines))
        packer.pack()
        last = min(max(box.top for box in sheet) for sheet in packer) / _STEPS_A_MM
        lengths.append((len(packer) - 1) * length + last)
    return float(min(lengths))


def time_slicing(path: Path) -> None:
    mesh = trimesh.load_mesh(path, process=False)
    while len(mesh.vertices) < 1e6:
        mesh = mesh.subdivide()
    vertices, faces, height = np.array(mesh.vertices), np.array(mesh.faces), mesh.extents[2]
    scale = 200 / mesh.extents.max()

    def ours() -> list[float]:
        stack = build_stack(Surface(vertices, faces), scale, FeltSettings(thickness=scale * height / LAYERS))
        return [outline.area / scale**2 for outline in stack.outlines]

    def theirs() -> list[float]:
        heights = (np.arange(LAYERS) + 0.5) * height / LAYERS
        sections = mesh.section_multiplane(mesh.bounds[0], [0, 0, 1], heights)
        return [sum(polygon.area for polygon in section.polygons_full) if section else 0 for section in sections]

    def timed(slicer: Callable[[], list[float]]) -> float:
        start = time.perf_counter()
        slicer()
        return time.perf_counter() - start

    own, other = (
        statistics.median(each) for each in zip(*((timed(ours), timed(theirs)) for _ in range(3)), strict=True)
    )
    print(f"{len(vertices):,} vertices in {LAYERS} layers: {own:.2f} s, trimesh {other:.2f}, or {own / other:.2f}")
    print(f"the volumes differ by {abs(sum(ours()) / sum(theirs()) - 1):.3%}")


if __name__ == "__main__":
    main()

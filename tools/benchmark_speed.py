"""Time `paint()` against Cycles baking ambient occlusion to vertex colours at 16 samples, on the same mesh."""

import argparse
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import bpy

import softness
from softness.core.geometry.appearance import CUES
from softness.core.maps.jobs import measure_shapes
from softness.core.measures.kinds import BUNDLED
from softness.scene.jobs.job import Job
from softness.scene.labels.labels import label_sets
from softness.scene.measures import analysis_cache
from softness.scene.shapes.groups import all_groups
from softness.scene.shapes.reading import read_shapes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh", type=Path, help="a PLY file")
    parser.add_argument("--cuts", type=int, default=0, help="subdivide with this many cuts an edge")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    softness.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.ply_import(filepath=str(options.mesh))
    if options.cuts:
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.mesh.subdivide(number_cuts=options.cuts)
        bpy.ops.object.mode_set(mode="OBJECT")
    mesh = bpy.context.object.data

    def paint_afresh() -> None:
        shutil.rmtree(analysis_cache(), ignore_errors=True)
        bpy.ops.softness.paint()

    before = memory_mb("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
    paints = [seconds(paint_afresh) for _ in range(options.runs)]
    in_blender = memory_mb("VmHWM") - before
    again = seconds(bpy.ops.softness.paint)
    in_worker = worker_peak_mb()

    bpy.context.scene.render.engine, bpy.context.scene.cycles.samples = "CYCLES", 16
    mesh.color_attributes.active_color = mesh.color_attributes.new("Occlusion", "FLOAT_COLOR", "POINT")
    bakes = [seconds(lambda: bpy.ops.object.bake(type="AO", target="VERTEX_COLORS")) for _ in range(options.runs)]

    paint, bake = statistics.median(paints), statistics.median(bakes)
    print(f"{len(mesh.vertices):,} vertices: paint {paint:.2f} s (first {paints[0]:.2f}, unchanged {again:.2f})")
    print(f"bake {bake:.2f} s, so paint takes {paint / bake:.3f} of it")
    print(f"peak memory: {in_blender:.0f} MB more in Blender, and {in_worker:.0f} MB in the worker")


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def worker_peak_mb() -> float:
    """Watched while it runs, since a finished child's own figure starts from its parent's."""
    shapes = read_shapes(bpy.context, groups := all_groups(bpy.context), CUES)
    job = Job(measure_shapes, shapes, label_sets(groups, shapes), [BUNDLED])
    peak = 0.0
    while not job.finished:
        peak = max(peak, memory_mb("VmHWM", job.worker.process.pid))
        time.sleep(0.01)
    job.result()
    return peak


def memory_mb(field: str, process: int | str = "self") -> float:
    """Linux only."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


if __name__ == "__main__":
    main()

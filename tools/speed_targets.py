"""The parts of the speed benchmark that have a target, and need no window."""

import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import bmesh
import bpy
import trimesh
from speed_tools import COMMAND, Inputs, labels_for, open_afresh, seconds, vertex_count

from softness.scene.blender.meshes import modified_copy, positions_of
from softness.scene.jobs.worker import VARIABLES
from softness.scene.measures import analysis_cache

ours = bpy.ops.softness


def paint(inputs: Inputs) -> Iterator[str]:
    """Against Cycles baking ambient occlusion to vertex colours at 16 samples."""
    bpy.context.scene.render.engine, bpy.context.scene.cycles.samples = "CYCLES", 16
    for vertices, runs in ((20_000, 5), (1_300_000, 1)):
        inputs.shape(vertices)
        first = seconds(ours.paint)
        warm, again = seconds(ours.paint, _forget, max(runs, 3)), seconds(ours.paint, runs=5)
        mesh = bpy.context.object.data
        mesh.color_attributes.active_color = mesh.color_attributes.new("Occlusion", "FLOAT_COLOR", "POINT")
        bake = seconds(lambda: bpy.ops.object.bake(type="AO", target="VERTEX_COLORS"), runs=runs)
        yield f"{vertex_count()}: {warm:.2f} s against {bake:.2f}, or {warm / bake:.3f}"
        yield f"the first {first:.2f} s; again, unchanged, {1000 * again:.0f} ms"


def scene(inputs: Inputs) -> Iterator[str]:
    """Sixty shapes, and then one of them changed."""
    open_afresh(*inputs.drawn(inputs.shapes)[:60])
    seconds(ours.paint)
    yield f"60 shapes, {vertex_count()}: {seconds(ours.paint, _forget):.1f} s"
    changed = sorted(bpy.data.objects, key=lambda obj: len(obj.data.vertices))[30]

    def change() -> None:
        changed.data.vertices[0].co.z += 1e-3 * changed.dimensions.z

    among_all = seconds(ours.paint, change, 5)
    for obj in bpy.data.objects:
        obj.select_set(obj == changed)
    yield f"after one changed: {among_all:.2f} s; that one alone, {seconds(ours.paint, change, 5):.2f} s"


def lods(inputs: Inputs) -> Iterator[str]:
    """Against three plain Decimates to the same sizes."""
    for vertices in (20_000, 200_000):
        inputs.shape(vertices)
        obj, size = bpy.context.object, vertex_count()
        taken = seconds(ours.make_lods)
        ratios = [len(each.data.vertices) / len(obj.data.vertices) for each in bpy.data.objects if each != obj]
        plain = sum(seconds(partial(_decimate, obj, ratio)) for ratio in ratios)
        steps = [line.split(", ")[1].split()[0] for line in bpy.context.scene.softness.lod_notes.splitlines()]
        yield f"{size}: {taken:.1f} s against {plain:.2f}, or {taken / plain:.1f}; steps of {', '.join(steps)}"


def distances(inputs: Inputs) -> Iterator[str]:
    """Against MeshLab, which cannot load beside Blender; and a palette."""
    meshes = [path for path in inputs.drawn(inputs.shapes) if path.stat().st_size > 250_000][:2]
    script = Path(__file__).with_name("benchmark_distances.py")
    command: list[Path | str] = [sys.executable, script, *meshes, "--out", inputs.folder / "study"]
    said = subprocess.check_output(command, text=True, env={**os.environ, **VARIABLES})
    return (line for line in said.splitlines() if "MeshLab" in line or "a model" in line)


def felt(inputs: Inputs) -> Iterator[str]:
    """Every shape at 200 mm, measured afresh."""
    times = []
    for path in inputs.drawn(inputs.shapes):
        open_afresh(path)
        times.append(_felt(inputs.folder / path.stem))
    yield f"median of {len(times)}: {statistics.median(times):.1f} s; most {max(times):.1f}"


def open_felt(inputs: Inputs) -> Iterator[str]:
    """A dense closed mesh, and the same without a few faces."""
    trimesh.creation.torus(1, 0.4, 1600, 812).export(ring := inputs.folder / "ring.ply")
    open_afresh(ring)
    _felt(inputs.folder)
    closed = _felt(inputs.folder)
    (edited := bmesh.new()).from_mesh(mesh := bpy.context.object.data)
    edited.faces.ensure_lookup_table()
    bmesh.ops.delete(edited, geom=edited.faces[:50], context="FACES_ONLY")
    edited.to_mesh(mesh)
    edited.free()
    yield f"{vertex_count()}: closed {closed:.1f} s, open {_felt(inputs.folder):.1f} s"


def start(inputs: Inputs) -> Iterator[str]:
    """The command from a cold start, against importing bpy."""
    commands: dict[str, list[str | Path]] = {
        "import bpy": [sys.executable, "-c", "import bpy"],
        "paint": [COMMAND, "paint", inputs.shape(3000), "--out", inputs.folder / "out", "--replace"],
        "--help": [COMMAND, "--help"],
        "a usage error": [COMMAND, "paint"],
    }
    for name, command in commands.items():
        run = partial(subprocess.run, [*map(str, command)], capture_output=True, check=name != "a usage error")
        yield f"{name}: {seconds(run, runs=7):.2f} s"


def image(inputs: Inputs) -> Iterator[str]:
    inputs.asset()
    ours.paint()
    export = partial(ours.export_assets, directory=str(inputs.folder / "out"), carrier="IMAGE", size=4096, replace=True)
    taken, images = seconds(export, runs=3), len([*(inputs.folder / "out").glob("*.png")])
    yield f"{vertex_count()}, {images} of 4,096 pixels: {taken:.1f} s, or {taken / images:.1f} s an image"


def survey(inputs: Inputs) -> Iterator[str]:
    inputs.shape(10_000)
    obj = bpy.context.object
    csv = labels_for(inputs.folder / "labels.csv", obj.name, positions_of(obj.data)[:, 2], 100)
    seconds(lambda: ours.import_labels(filepath=str(csv)))
    folders = (str(inputs.folder / name) for name in "abc")
    yield f"one batch: {seconds(lambda: ours.export_survey(directory=next(folders), batches=1), runs=3):.1f} s"


def _forget() -> None:
    shutil.rmtree(analysis_cache(), ignore_errors=True)
    ours.remove_map()


def _felt(folder: Path) -> float:
    shutil.rmtree(analysis_cache(), ignore_errors=True)
    bpy.context.scene.softness.use_real_size, bpy.context.scene.softness.length = False, 200
    return seconds(lambda: ours.export_felt(directory=str(folder), replace=True))


def _decimate(obj: bpy.types.Object, ratio: float) -> None:
    (modifier := obj.modifiers.new("Decimate", "DECIMATE")).ratio = ratio
    modified_copy(bpy.context, obj)
    obj.modifiers.remove(modifier)

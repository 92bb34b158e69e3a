"""What the parts of the speed benchmark share: inputs, and ways to time."""

import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
import psutil

import softness
from softness.scene.io.mesh_files import silenced
from softness.scene.measures import analysis_cache

COMMAND = str(Path(sys.executable).with_name("softness"))


@dataclass(frozen=True)
class Inputs:
    shapes: Path
    assets: Path
    seed: int
    folder: Path  # for whatever a part makes

    def drawn(self, folder: Path) -> list[Path]:
        """Its mesh files in the seed's order."""
        files = sorted(path for path in folder.iterdir() if path.suffix in (".ply", ".glb"))
        return random.Random(self.seed).sample(files, len(files))

    def shape(self, vertices: int) -> Path:
        """A shape's file, subdivided to about that many vertices. It is opened too."""
        sizes = {
            path: int(path.read_bytes().split(b"element vertex ")[1].split()[0]) for path in self.drawn(self.shapes)
        }
        path, cuts = next(
            (path, cuts)
            for cuts in range(16)
            for path, size in sizes.items()
            if 0.85 < size * (cuts + 1) ** 2 / vertices < 1.15
        )
        open_afresh(path)
        subdivide(cuts)
        with silenced():
            bpy.ops.wm.ply_export(filepath=str(made := self.folder / f"{path.stem}_{vertices}.ply"))
        return made

    def asset(self, cuts: int = 0) -> Path:
        """The file of one textured mesh with 3,000 to 8,000 vertices, before those cuts. It is opened too."""
        for path in self.drawn(self.assets):
            open_afresh(path)
            meshes = [obj.data for obj in bpy.data.objects if obj.type == "MESH"]
            if len(bpy.data.objects) == len(meshes) == 1 and bpy.data.images and 3000 < len(meshes[0].vertices) < 8000:
                break
        else:
            sys.exit(f"{self.assets} has no such asset")
        subdivide(cuts)
        bpy.data.objects[0].name = "asset"
        (made := self.folder / f"cuts_{cuts}" / "asset.glb").parent.mkdir(exist_ok=True)
        with silenced():
            bpy.ops.export_scene.gltf(filepath=str(made), export_normals=False)  # Flat ones would split every vertex.
        open_afresh(made)
        return made


def open_afresh(*paths: Path) -> None:
    """Have only these files' objects in the scene, all selected. A warm worker stays."""
    if not hasattr(bpy.types.Scene, "softness"):
        softness.register()
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials, *bpy.data.images])
    shutil.rmtree(analysis_cache(), ignore_errors=True)
    with silenced():
        for path in paths:
            (bpy.ops.wm.ply_import if path.suffix == ".ply" else bpy.ops.import_scene.gltf)(filepath=str(path))
    bpy.ops.object.select_all(action="SELECT")
    bpy.context.view_layer.objects.active = next((obj for obj in bpy.data.objects if obj.type == "MESH"), None)


def subdivide(cuts: int) -> None:
    if cuts:
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.mesh.subdivide(number_cuts=cuts)
        bpy.ops.object.mode_set(mode="OBJECT")


def vertex_count() -> str:
    return f"{sum(len(obj.data.vertices) for obj in bpy.data.objects if obj.type == 'MESH'):,} vertices"


def labels_for(path: Path, name: str, heights: np.ndarray, count: int) -> Path:
    """Write a CSV of random pairs of vertices, in which the higher one is softer."""
    pairs = np.random.default_rng(0).choice(len(heights), (count, 2), replace=False)
    rows = [f"{name},{a},{b},{'ab'[int(heights[a] < heights[b])]}" for a, b in pairs]
    path.write_text("\n".join(["shape,vertex_a,vertex_b,answer", *rows]))
    return path


def seconds(action: Callable[[], object], before: Callable[[], object] = lambda: None, runs: int = 1) -> float:
    """The median by the wall clock. `before` is not timed."""
    times = []
    with silenced():
        for _ in range(runs):
            before()
            start = time.perf_counter()
            action()
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def watched(*command: object) -> tuple[float, float]:
    """A command's seconds, and the peak MB of it and its workers together. Raises with its words if it fails."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while True:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        with suppress(subprocess.TimeoutExpired):
            said = process.communicate(timeout=0.1)[1]
            break
    if process.returncode:
        raise RuntimeError(said.decode())
    return time.perf_counter() - start, peak / 2**20

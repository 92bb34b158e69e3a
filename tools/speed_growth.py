"""The parts of the speed benchmark that take a job at a usual size and at ten times it, and enabling the add-on."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import trimesh
from speed_tools import COMMAND, Inputs, labels_for, watched

SOFA = Path(__file__).parents[1] / "samples/sofa.ply"
_ENABLE = "import bpy, time; t = time.time(); import softness; softness.register(); print(time.time() - t)"
_LABEL = """
import bpy, softness, sys
softness.register()
bpy.ops.wm.ply_import(filepath=sys.argv[1])
bpy.ops.softness.import_labels(filepath=sys.argv[2])
bpy.ops.softness.paint()
"""


def vertices(folder: Path, count: int) -> Iterator[str]:
    side = round(count**0.5)
    trimesh.creation.torus(1, 0.4, side, side).export(folder / "ring.ply")
    yield measured(COMMAND, "paint", folder / "ring.ply", "--out", folder / "out")


def labels(folder: Path, count: int) -> Iterator[str]:
    (ring := trimesh.creation.torus(1, 0.4, 300, 300)).export(folder / "ring.ply")
    labels_for(folder / "labels.csv", "ring", ring.vertices[:, 2], count)
    yield measured(sys.executable, "-c", _LABEL, folder / "ring.ply", folder / "labels.csv")


def layers(folder: Path, count: int) -> Iterator[str]:
    size = trimesh.load_mesh(SOFA).extents
    yield from _felt(folder, SOFA, "--length", 300, "--thickness", 300 * size[2] / size.max() / count)


def sheets(folder: Path, count: int) -> Iterator[str]:
    trimesh.creation.cylinder(0.09, 0.003 * 2 * count, 64).export(folder / "drum.ply")
    yield from _felt(folder, folder / "drum.ply", "--sheet", "400x200", "--materials", "felt")


def files(folder: Path, count: int) -> Iterator[str]:
    for number in range(count):
        shutil.copy(SOFA, folder / f"sofa_{number}.ply")
    yield measured(COMMAND, "rank", folder, "--out", folder / "out")


JOBS: dict[Callable[[Path, int], Iterator[str]], tuple[int, ...]] = {
    vertices: (99_000, 990_000, 9_900_000),
    labels: (200, 2_000, 20_000),
    layers: (45, 450),
    sheets: (18, 180),
    files: (100, 1_000),
}


def enabling(_inputs: Inputs) -> Iterator[str]:
    runs = [float(subprocess.check_output([sys.executable, "-c", _ENABLE]).split()[0]) for _ in range(5)]
    yield f"{statistics.median(runs):.3f} s"


def growth(_inputs: Inputs) -> Iterator[str]:
    for job, count in ((job, count) for job, counts in JOBS.items() for count in counts):
        with tempfile.TemporaryDirectory() as folder:
            yield " ".join([f"{count:,} {job.__name__}:", *job(Path(folder), count)])


def _felt(folder: Path, *arguments: object) -> Iterator[str]:
    yield measured(COMMAND, "felt", *arguments, "--out", folder / "out")
    plan = json.loads((folder / "out/plan.json").read_text())
    yield str({key: len(plan[key]) for key in ("layers", "pieces", "sheets")})


def measured(*command: object) -> str:
    return "{:.1f} s, {:.0f} MB".format(*watched(*command))

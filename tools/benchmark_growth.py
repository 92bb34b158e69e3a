"""Time and peak memory at a usual size and at ten times it, and the time that enabling takes."""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import trimesh

SOFA = Path(__file__).parents[1] / "samples/sofa.ply"
COMMAND = str(Path(sys.executable).with_name("softness"))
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
    pairs = np.random.default_rng(0).choice(len(ring.vertices), (count, 2), replace=False)
    rows = [f"ring,{a},{b},{'ab'[int(ring.vertices[a, 2] < ring.vertices[b, 2])]}" for a, b in pairs]
    (folder / "labels.csv").write_text("\n".join(["shape,vertex_a,vertex_b,answer", *rows]))
    yield measured(sys.executable, "-c", _LABEL, folder / "ring.ply", folder / "labels.csv")


def layers(folder: Path, count: int) -> Iterator[str]:
    size = trimesh.load_mesh(SOFA).extents
    yield from _felt(folder, SOFA, "--length", 300, "--thickness", 300 * size[2] / size.max() / count)


def sheets(folder: Path, count: int) -> Iterator[str]:
    trimesh.creation.cylinder(0.09, 0.003 * 2 * count, 64).export(folder / "drum.ply")
    yield from _felt(folder, folder / "drum.ply", "--sheet", "400x200")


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["enabling", *(job.__name__ for job in JOBS)])
    chosen = parser.parse_args().jobs
    if "enabling" in chosen:
        runs = [float(subprocess.check_output([sys.executable, "-c", _ENABLE]).split()[0]) for _ in range(5)]
        print(f"enabling: {statistics.median(runs):.3f} s (first {runs[0]:.3f})")
    for job, count in ((job, count) for job, counts in JOBS.items() if job.__name__ in chosen for count in counts):
        with tempfile.TemporaryDirectory() as folder:
            print(f"{count:,} {job.__name__}:", *job(Path(folder), count), flush=True)


def _felt(folder: Path, *arguments: object) -> Iterator[str]:
    yield measured(COMMAND, "felt", *arguments, "--out", folder / "out")
    plan = json.loads((folder / "out/plan.json").read_text())
    yield str({key: len(plan[key]) for key in ("layers", "pieces", "sheets")})


def measured(*command: object) -> str:
    """The memory is that of the process and its workers together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"Failed: {command}")
    return f"{time.perf_counter() - start:.1f} s, {peak / 2**20:.0f} MB"


if __name__ == "__main__":
    main()

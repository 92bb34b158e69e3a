"""Time a model's palette, hold the surface distances against MeshLab's, and try the analysis on simulated observers."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pymeshlab

from softness.core.geometry.nearest import Locator
from softness.core.geometry.surface import Surface
from softness.core.perception.analysis import Estimate
from softness.core.perception.gaps import SurfaceSamples
from softness.core.perception.metrics import METRICS
from softness.core.perception.observers import simulate
from softness.core.perception.results import analyse
from softness.core.perception.study import Study, read_study

VERTICES, SAMPLES, OBSERVERS = 2500, 200_000, 9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path, nargs="+", help=f"each is brought to {VERTICES} vertices by MeshLab")
    parser.add_argument("--out", type=Path, default=Path("build/study"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        models = [str(Path(folder) / f"{path.stem}.ply") for path in options.meshes]
        for path, model in zip(options.meshes, models, strict=True):
            against_meshlab(path, model)
        start = time.perf_counter()
        # Blender cannot load beside MeshLab.
        subprocess.run(
            [Path(sys.executable).with_name("softness"), "study", "make", *models, "--out", options.out], check=True
        )
    print(f"80 levels and six matrices: {(time.perf_counter() - start) / len(models):.0f} s a model")
    try_observers(read_study(options.out))


def against_meshlab(path: Path, model: str) -> None:
    meshes = pymeshlab.MeshSet()
    meshes.load_new_mesh(str(path))
    meshes.meshing_remove_duplicate_vertices()
    meshes.generate_copy_of_current_mesh()
    meshes.meshing_decimation_quadric_edge_collapse(targetperc=VERTICES / meshes.current_mesh().vertex_number())
    meshes.save_current_mesh(model)
    arrays = [(mesh.vertex_matrix(), mesh.face_matrix()) for mesh in meshes]
    seconds: tuple[list[float], list[float]] = [], []
    for _ in range(5):
        start = time.perf_counter()
        pair = [Surface(*each) for each in arrays]
        samples = SurfaceSamples(pair, SAMPLES)
        ours = [samples.distances_to(Locator(pair[1 - source]), 1 - source) for source in (0, 1)]
        seconds[0].append((middle := time.perf_counter()) - start)
        sampling = {"samplevert": False, "sampleface": True, "samplenum": SAMPLES}
        theirs = [
            meshes.get_hausdorff_distance(sampledmesh=source, targetmesh=1 - source, **sampling) for source in (0, 1)
        ]
        seconds[1].append(time.perf_counter() - middle)
    off = [
        abs(ours[source][key][source] / theirs[source][name] - 1)
        for source in (0, 1)
        for key, name in (("mmn", "mean"), ("mrms", "RMS"))
    ]
    own, other = map(statistics.median, seconds)
    print(f"{path.stem}, {len(arrays[0][0]):,} and {len(arrays[1][0]):,} vertices:", end=" ")
    print(f"within {max(off):.2%} of MeshLab, in {own:.2f} s against {other:.2f}, or {own / other:.2f}")


def try_observers(study: Study) -> None:
    for metric in METRICS:
        results = analyse(study, simulate(study, metric, OBSERVERS))
        print(f"Following {metric}: {results.verdict()}")
        bias, debiasing = results.bias["mmn"], results.debiasing["mmn"]
        if isinstance(bias, Estimate) and not isinstance(debiasing, str) and isinstance(debiasing.bias_after, Estimate):
            print(f"  mmn: bias {bias.mean:+.3f} to {debiasing.bias_after.mean:+.3f},", end=" ")
            print(f"log-likelihood {debiasing.before:.2f} to {debiasing.after:.2f} on trials left out")


if __name__ == "__main__":
    main()

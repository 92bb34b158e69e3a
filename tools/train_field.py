"""Train the bundled measure from scratch on the softness benchmark, and write it to models/."""

import argparse
import csv
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import out_of_distribution
import trimesh
from made_up_bottles import bottle

from softness.core.arrays import Floats
from softness.core.geometry.surface import Surface
from softness.core.jobs.progress import SILENT
from softness.core.labels.pairs import Pairs
from softness.core.labels.table import Row, read_rows
from softness.core.measures.field.analysis import analyse
from softness.core.measures.field.measure import FieldMeasure
from softness.core.measures.field.network import ORDER_MEMBERS, SCALE_MEMBERS
from softness.core.measures.field.training import (
    Schedule,
    TrainingShape,
    fit_familiarity,
    fit_softness,
    initial_weights,
)
from softness.core.measures.kinds import BUNDLED
from softness.core.measures.model_file import TrainingReport, write_model

SCALE = Schedule(steps=1800, members=SCALE_MEMBERS)
ORDER = Schedule(steps=900, scale_weight=0, members=ORDER_MEMBERS)
MADE_UP_BOTTLES = 60
# Each shape is learned as it is, and in this many copies that are stretched at random: as made, and as one skin.
STRETCHED, STRETCHED_FUSED = 3, 1
_MADE_UP = 4
_MOST_STRETCH = 0.25
_TRAINING_PROBES = 1024


@dataclass(frozen=True)
class Studied:
    """All that one of the benchmark's shapes teaches."""

    name: str
    pairs: int
    dataset: list[TrainingShape]
    outliers: list[Floats]
    fingerprints: list[list[float]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the folder with shapes.csv and fuse.py")
    parser.add_argument("--fused", type=Path, default=Path("build/fused"), help="fuse.py's output; made if missing")
    parser.add_argument("--out", type=Path, default=BUNDLED)
    options = parser.parse_args()
    train(study(options.bench, options.fused), options.out)
    print(f"Wrote {options.out}")


def folds_of(bench: Path) -> dict[str, str]:
    with (bench / "shapes.csv").open(encoding="utf-8") as file:
        return {row["shape"]: row["fold"] for row in csv.DictReader(file)}


def study(bench: Path, fused: Path) -> list[Studied]:
    if not (fused / "pairs.csv").exists():
        print("Fusing the shapes into single skins", flush=True)
        subprocess.run([sys.executable, bench / "fuse.py", fused, "--bench", bench], check=True)
    print("Analysing the shapes", flush=True)
    forms = [
        (bench, read_rows(bench / "pairs.csv"), STRETCHED),
        (fused, read_rows(fused / "pairs.csv"), STRETCHED_FUSED),
    ]
    return [_study(name, forms, np.random.default_rng(seed)) for seed, name in enumerate(folds_of(bench))]


def train(shapes: Sequence[Studied], out: Path) -> None:
    print(f"Training on {len(shapes)} shapes", flush=True)
    dataset = [item for shape in shapes for item in shape.dataset]
    known = [item.analysis.features for item in dataset]
    weights = fit_softness(initial_weights(known), dataset, SCALE, SILENT)
    random = np.random.default_rng(0)
    no_pairs = Pairs.from_answers(np.empty((0, 2), int), np.empty(0, int))
    bottles = [bottle(random) for _ in range(MADE_UP_BOTTLES)]
    ordered = [item for item in dataset if not item.same.all()]
    ordered += [_training_shape(surface, no_pairs, grades, random) for surface, grades in bottles]
    weights = fit_softness(weights, ordered, ORDER, SILENT)
    weights = fit_familiarity(weights, known, [each for shape in shapes for each in shape.outliers], SILENT)
    fingerprints = [each for shape in shapes for each in shape.fingerprints]
    names, pairs = [shape.name for shape in shapes], sum(shape.pairs for shape in shapes)
    # Its accuracy comes from benchmark.py, which leaves whole folds out.
    report = TrainingReport(names, pairs, 0, 0, whole_shapes_left_out=True, fingerprints=fingerprints)
    write_model(out, FieldMeasure({**weights, "absolute": np.ones(1, np.float32)}), report)


def _study(name: str, forms: Sequence[tuple[Path, list[Row], int]], random: np.random.Generator) -> Studied:
    dataset, surfaces = [], []
    for folder, rows, copies in forms:
        mesh: Any = trimesh.load(folder / "shapes" / f"{name}.ply", process=False)
        surfaces.append(Surface(np.array(mesh.vertices), np.array(mesh.faces)))
        grades = np.load(folder / "grades" / f"{name}.npy")
        own = np.array([(row.a.vertex, row.b.vertex, row.answer) for row in rows if row.shape == name], int)
        pairs = Pairs.from_answers(own.reshape(-1, 3)[:, :2], own.reshape(-1, 3)[:, 2])
        for stretch in [np.zeros(3), *random.uniform(-_MOST_STRETCH, _MOST_STRETCH, (copies, 3))]:
            dataset.append(
                _training_shape(
                    Surface(surfaces[-1].vertices * np.exp(stretch), surfaces[-1].triangles), pairs, grades, random
                )
            )
    outliers = [out_of_distribution.tumbled(surfaces[int(random.random() < 0.3)], random)]
    outliers += [out_of_distribution.made_up(random) for _ in range(_MADE_UP)]
    features = [analyse(surface, _TRAINING_PROBES // 2).features for surface in outliers]
    return Studied(name, len(dataset[0].same), dataset, features, [surface.invariants for surface in surfaces])


def _training_shape(surface: Surface, pairs: Pairs, face_grades: Floats, random: np.random.Generator) -> TrainingShape:
    analysis, ends = analyse(surface, _TRAINING_PROBES, seed=int(random.integers(2**31))), pairs.points.ravel()
    nearest, weights = analysis.cloud.blend(surface.vertices[ends], analysis.cloud.vertex_parts[ends])
    by_pair = len(pairs), 2, nearest.shape[1]
    return TrainingShape(
        analysis, nearest.reshape(by_pair), weights.reshape(by_pair), pairs.same, face_grades[analysis.probes.faces]
    )


if __name__ == "__main__":
    main()

"""Simulated artists teach each shape of the benchmark, with offered and with random pairs. Plots accuracy by answers.

Each shape's map comes from the field that `benchmark.py --measure field` trained without its fold.
"""

import argparse
import json
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from benchmark import folds_of
from matplotlib.figure import Figure
from simulated_artists import Artist, Subject, by_distance, by_grades, session

from softness.core.arrays import Floats
from softness.core.geometry.surface import Surface
from softness.core.labels.pairs import Answer, Pairs
from softness.core.labels.table import Row, read_rows
from softness.core.measures.model_file import read_model
from softness.core.teaching.preparing import base_map_for, seen_from_views

# By name: the artist, and how many questions they are asked.
ARTISTS: dict[str, tuple[Callable[[Subject, np.random.Generator], Artist], int]] = {
    "Follows the grades": (by_grades, 10),
    "The reverse of the grades": (partial(by_grades, reverse=True), 10),
    "One answer in ten wrong": (partial(by_grades, slips=0.1), 30),
    "Softest at one spot": (by_distance, 40),
}
WAYS = ("offered", "random")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the folder with shapes.csv")
    parser.add_argument("--models", type=Path, default=Path("build/benchmark/field"))
    parser.add_argument("--plot", type=Path, default=Path("docs/images/teaching_accuracy.png"))
    parser.add_argument("--folds", default="0123", help="whose shapes to teach")
    options = parser.parse_args()
    folds = folds_of(options.bench)
    ordered: dict[str, list[Row]] = {}
    for row in read_rows(options.bench / "pairs.csv"):
        if row.answer != Answer.SAME and folds[row.shape] in options.folds:
            ordered.setdefault(row.shape, []).append(row)
    models = [options.models / f"without_{folds[shape]}.safetensors" for shape in ordered]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        by_shape = list(pool.map(partial(teach, options.bench), ordered.values(), models, range(len(models))))

    figure = Figure(figsize=(13, 3.2), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(ARTISTS)), ARTISTS, strict=True):
        curves = np.array([each[name] for each in by_shape])  # shape, way, answers
        for way, curve in zip(WAYS, np.nanmean(curves, axis=0), strict=True):
            axes.plot(curve, label=way, linestyle="-" if way == "offered" else "--")
        axes.set(title=name, xlabel="Questions", ylabel="Accuracy")
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right")
        by_fold = {
            fold: np.nanmean(curves[[folds[shape] == fold for shape in ordered], 0, -1]).round(3)
            for fold in options.folds
        }
        at = {count: np.nanmean(curves[..., count], axis=0).round(3).tolist() for count in (0, 5, curves.shape[2] - 1)}
        print(json.dumps({"artist": name, "offered and random, by questions": at, "offered, by fold": by_fold}))
    figure.savefig(options.plot, dpi=100)


def teach(bench: Path, rows: list[Row], model: Path, seed: int) -> dict[str, list[Floats]]:
    mesh: Any = trimesh.load(bench / "shapes" / f"{rows[0].shape}.ply", process=False)
    surface = Surface(np.array(mesh.vertices), np.array(mesh.faces))
    base_map = base_map_for(read_model(model)[0], surface, np.empty((0, 3)))[0]
    own = np.array([(row.a.vertex, row.b.vertex, row.answer) for row in rows])
    grades = np.load(bench / "grades" / f"{rows[0].shape}.npy").astype(int)
    subject = Subject(
        base_map, seen_from_views(base_map.cloud), grades, Pairs.from_answers(own[:, :2], own[:, 2]).points
    )
    return {
        name: [session(subject, artist(subject, np.random.default_rng(seed)), count, way == "offered") for way in WAYS]
        for name, (artist, count) in ARTISTS.items()
    }


if __name__ == "__main__":
    main()

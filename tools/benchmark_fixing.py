"""A simulated artist fixes each asset's map in three actions, starting from the field that has not seen its fold.

The artist points at the middle of the largest wrong area, and knows only its grade. They go on while anything is
wrong, and never undo.
"""

import argparse
import csv
import runpy
from collections.abc import Callable
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from softness.core.arrays import Bools, Floats
from softness.core.fixing.jobs import parts_of
from softness.core.geometry.appearance import CUES
from softness.core.geometry.rays import RayCaster
from softness.core.geometry.shape import Shape
from softness.core.measures.model_file import read_model
from softness.core.teaching.preparing import base_map_for

ACTIONS = 3
# What the artist does if most of the map is wrong, and if not: an absolute answer, or a click that reaches so far.
WAYS = {
    "regions": ("region", "region"),
    "materials": ("material", "material"),
    "answers": ("answer", "answer"),
    "an answer, or else regions": ("answer", "region"),
}
_ONE_AREA = 0.15  # of the diagonal: wrong points of one grade that are this near are one area


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the folder with assets.csv and score.py")
    parser.add_argument("--models", default="build/benchmark/field/without_{fold}.safetensors")
    parser.add_argument("--folds", default="0123")
    options = parser.parse_args()
    with (options.bench / "assets.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["fold"] in options.folds]
    with get_context("spawn").Pool() as pool:
        is_good = np.array(pool.map(partial(fixed, options.bench, options.models), rows, 1))
    groups = np.array([row["group"] for row in rows])
    good = np.mean([is_good[groups == each].mean(axis=0) for each in {*groups}], axis=0)
    for way, by_actions in zip(WAYS, good, strict=True):
        print(f"{way}: good after 0 to {ACTIONS} actions on {len(rows)} assets", by_actions.round(3))


def fixed(bench: Path, models: str, row: dict[str, str]) -> list[list[bool]]:
    """By way, and by the number of actions: whether the map is good."""
    from softness.scene.io.mesh_files import read_mesh_file  # A process that has bpy cannot start others that have.

    scorer, path = runpy.run_path(str(bench / "score.py")), bench / "assets" / f"{row['asset']}.glb"
    points, faces, towards = scorer["visible_points"](scorer["read_asset"](path))
    low, high = np.load(bench / "grades" / f"{row['asset']}.npy")[faces].T.astype(int)
    shape = read_mesh_file(path, cues=CUES).upright
    hits = RayCaster(shape.surface).cast(points + 1e-3 * shape.surface.diagonal * towards, -towards)
    known = (high - low <= scorer["WIDEST_RANGE"])[hits.found]
    points, low, high = (each[hits.found][known] for each in (points, low, high))

    def wrong(scores: Floats) -> Bools:
        grades = scorer["TOP_GRADE"] * hits.points.interpolate(scores[:, None])[known, 0]
        return np.abs(grades - grades.clip(low, high)) >= 0.5

    first, act = _tools(shape, Path(models.format(fold=row["fold"])))
    outcomes = []
    for way in WAYS.values():
        scores, answers, is_good = first, list[Floats](), []
        for done in range(ACTIONS + 1):
            is_good.append((is_wrong := wrong(scores)).mean() <= 1 - scorer["GOOD_SHARE"])
            if done < ACTIONS and is_wrong.any():
                action = way[0] if is_wrong.mean() > 0.5 else way[1]
                at = np.flatnonzero(is_wrong)[_largest_area(points[is_wrong], (5 * low + high)[is_wrong], shape)]
                scores = act(action, scores, answers, points[at], (low[at] + high[at]) / 2 / scorer["TOP_GRADE"])
        outcomes.append(is_good)
    return outcomes


def _tools(shape: Shape, model: Path) -> tuple[Floats, Callable[..., Floats]]:
    """The measure's scores, and a function that gives those after an action."""
    with TemporaryDirectory() as cache:
        base_map, scores = base_map_for(read_model(model)[0], shape.surface, np.empty((0, 3)), cache=Path(cache))
        parts = parts_of(shape, True, Path(cache))

    def act(action: str, now: Floats, answers: list[Floats], position: Floats, softness: float) -> Floats:
        if action == "answer":
            answers.append(np.r_[position, softness])
            return base_map.graded(np.array(answers)).vertex_scores
        owner = parts.objects[base_map.cloud.locator.locate(position[None]).corners[0, 0]]
        place = parts.nearest(shape.surface, owner, position)
        return np.where(parts.at(shape.surface, now, *place, action, twins=True), softness, now)

    return scores.values, act


def _largest_area(points: Floats, grades: np.ndarray, shape: Shape) -> int:
    """The point in the middle of the most that are near each other and of one grade."""
    areas = connected_components(
        (cdist(points, points) < _ONE_AREA * shape.surface.diagonal) & (grades[:, None] == grades)
    )[1]
    members = np.flatnonzero(areas == np.bincount(areas).argmax())
    return int(members[KDTree(points[members]).query(points[members].mean(axis=0))[1]])


if __name__ == "__main__":
    main()

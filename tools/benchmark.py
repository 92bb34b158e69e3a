"""Score a measure on the softness benchmark, with each of its folds left out in turn.

Trains and paints with the `softness` command, and scores with the benchmark's own score.py. NDCG and the
gaps of "same" and A/B pairs, which that lacks, come from the same painted files.
"""

import argparse
import csv
import json
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from softness.cli.main import main as softness
from softness.core.arrays import Floats
from softness.core.io.files import write_atomically
from softness.core.labels.pairs import Pairs
from softness.core.labels.table import Row, read_rows, rows_bytes
from softness.core.measures.evaluation import accuracy_by_pair, evaluate, ndcg
from softness.core.measures.kinds import KINDS

SET_SIZE, SETS_A_SHAPE = 15, 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the folder with shapes.csv and score.py")
    parser.add_argument("--measure", choices=KINDS, required=True)
    parser.add_argument("--fused", type=Path, default=Path("build/fused"), help="for field: fuse.py's output")
    parser.add_argument("--out", type=Path, default=Path("build/benchmark"))
    options = parser.parse_args()
    bench, out = options.bench, options.out / options.measure
    folds, rows = folds_of(bench), read_rows(bench / "pairs.csv")
    models = {fold: out / f"without_{fold}.safetensors" for fold in sorted(set(folds.values()))}

    figures: dict[str, Any] = {}
    # The field learns from grades, which the command does not take. benchmark_field.py has left its models there.
    if options.measure != "field":
        start = time.perf_counter()
        for fold, model in models.items():
            write_atomically(
                {(labels := model.with_suffix(".csv")): rows_bytes(row for row in rows if folds[row.shape] != fold)}
            )
            run("train", "--shapes", bench / "shapes", "--labels", labels, "--measure", options.measure, "--out", model)
        figures["seconds_to_train_a_fold"] = (time.perf_counter() - start) / len(models)

    scored = paint_and_score(bench, bench, out / "maps", folds, models)
    figures |= paper_figures(bench, out / "maps", folds, rows) | scored
    if options.measure == "field":
        figures["fused"] = paint_and_score(bench, options.fused, out / "fused_maps", folds, models)
    (out / "figures.json").write_text(json.dumps(figures, indent=2))
    print(json.dumps(figures, indent=2))


def folds_of(bench: Path) -> dict[str, str]:
    with (bench / "shapes.csv").open(encoding="utf-8") as file:
        return {row["shape"]: row["fold"] for row in csv.DictReader(file)}


def paint_and_score(bench: Path, form: Path, maps: Path, folds: dict[str, str], models: dict[str, Path]) -> Any:
    """`form` is the benchmark, or its fused copy."""
    for fold, model in models.items():
        left_out = [form / "shapes" / f"{shape}.ply" for shape in folds if folds[shape] == fold]
        run("paint", *left_out, "--model", model, "--out", maps)
    return json.loads(subprocess.check_output([sys.executable, bench / "score.py", maps, "--bench", form, "--json"]))


def run(*arguments: str | Path) -> None:
    if softness([*map(str, arguments), "--replace"]):
        sys.exit(1)


def paper_figures(bench: Path, maps: Path, folds: dict[str, str], rows: list[Row]) -> dict[str, Any]:
    random = np.random.default_rng(0)
    judged, ndcgs, chance, confidence = {}, [], [], []
    right: list[float] = []
    for shape in folds:
        mesh: Any = trimesh.load(maps / f"{shape}.ply", process=False)
        painted = mesh.metadata["_ply_raw"]["vertex"]["data"]
        softness_map = painted["softness"].astype(float)
        if own := [(row.a.vertex, row.b.vertex, row.answer) for row in rows if row.shape == shape]:
            pairs = Pairs.from_answers(np.array(own)[:, :2], np.array(own)[:, 2])
            judged[shape] = pairs, softness_map
            right.extend(accuracy_by_pair(pairs[~pairs.same].gaps(softness_map)))
            confidence.extend(painted["softness_confidence"][pairs[~pairs.same].points].min(axis=1))
        for vertices, grades in graded_sets(mesh, np.load(bench / "grades" / f"{shape}.npy"), random):
            ndcgs.append(ndcg(grades, softness_map[vertices]))
            chance.append(ndcg(grades, np.zeros(SET_SIZE)))
    by_confidence = np.array_split(np.array(right)[np.argsort(confidence)], 2)
    return {
        **asdict(evaluate(list(judged.values()))),
        "accuracy_by_fold": {
            fold: evaluate([judged[shape] for shape in judged if folds[shape] == fold]).accuracy
            for fold in sorted(set(folds.values()))
        },
        "ndcg": np.mean(ndcgs),
        "ndcg_std": np.std(ndcgs),
        "ndcg_by_chance": np.mean(chance),
        "ndcg_sets": len(ndcgs),
        "errors_in_less_and_more_confident_half": [1 - half.mean() for half in by_confidence],
    }


def graded_sets(mesh: Any, face_grades: Floats, random: np.random.Generator) -> list[tuple[Any, Floats]]:
    """Sets of vertices, drawn by area, whose faces agree on a known grade. A set that is all one grade is dropped."""
    middles = np.repeat(face_grades.mean(axis=1), 3)
    known = np.repeat(np.ptp(face_grades, axis=1) < 4, 3)
    count, corners = len(mesh.vertices), mesh.faces.ravel()
    lowest, highest = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(lowest, corners, np.where(known, middles, -1))
    np.maximum.at(highest, corners, np.where(known, middles, 5))
    areas = np.bincount(corners, np.repeat(mesh.area_faces, 3), count) * (lowest == highest)
    if np.count_nonzero(areas) < SET_SIZE:
        return []
    sets = [random.choice(count, SET_SIZE, replace=False, p=areas / areas.sum()) for _ in range(SETS_A_SHAPE)]
    return [(vertices, lowest[vertices]) for vertices in sets if np.ptp(lowest[vertices])]


if __name__ == "__main__":
    main()

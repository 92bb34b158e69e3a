"""Score the bundled measure's recipe on the asset benchmark, with each of its folds left out in turn.

Paints with the `softness` command, and scores with the benchmark's own score.py. The four models stay in
WORK/benchmark/field, for benchmark.py, benchmark_steadiness.py and benchmark_teaching.py.
"""

import argparse
import json
import os
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import train_field
import trimesh
from field_examples import Source, sources_in, study, without_fold

FOLDS = "0123"
CONDITIONS = "all", "unnamed", "bare"
_SURE = 0.8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    train_field.add_benchmarks(parser)
    parser.add_argument("--conditions", choices=CONDITIONS, nargs="*", default=CONDITIONS)
    options = parser.parse_args()
    sources, out = sources_in(options.assets, options.shapes), options.work / "benchmark/field"
    if missing := [fold for fold in FOLDS if not model_without(fold, options.work).exists()]:
        copies = list(study(sources, options.work))
        for fold in missing:
            kept = without_fold(sources, fold)
            train_field.train([each for each in copies if each[0] in kept], model_without(fold, options.work))

    assets, figures = [each for each in sources if each.is_asset], {}
    for condition in options.conditions:
        folder, maps = options.assets / "assets", out / condition
        if condition != "all":
            folder = out / f"{condition}_assets"
            run(options.assets / "strip.py", condition, folder, *(each.path for each in assets))
        paint(assets, folder, maps, options.work)
        figures[condition] = scored(options.assets, assets, maps)
        print(condition, json.dumps(figures[condition]), flush=True)
    (out / "asset_figures.json").write_text(json.dumps(figures, indent=2))


def model_without(fold: str, work: Path) -> Path:
    return work / f"benchmark/field/without_{fold}.safetensors"


def run(*arguments: str | Path) -> None:
    one_core = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, *arguments], env=one_core, stdout=subprocess.DEVNULL, check=True)


def paint(assets: list[Source], folder: Path, maps: Path, work: Path) -> None:
    def paint_fold(fold: str) -> None:
        files = [folder / each.path.name for each in assets if each.row["fold"] == fold]
        command = Path(sys.executable).with_name("softness")
        run(command, "paint", *files, "--model", model_without(fold, work), "--out", maps, "--replace")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(paint_fold, FOLDS))


def scored(bench: Path, assets: list[Source], maps: Path) -> dict[str, Any]:
    """The scorer's figures, and from its own reading of each map, `good` by fold and among the confident assets."""
    scorer, read = runpy.run_path(str(bench / "score.py"))["score"].__globals__, []
    visible_points, map_at = scorer["visible_points"], scorer["map_at"]
    # It reads each asset in turn by these two, which are slow, so their results are kept.
    scorer["visible_points"] = lambda mesh: read.append([visible_points(mesh)]) or read[-1][0]  # type: ignore[func-returns-value]
    scorer["map_at"] = lambda *arguments: read[-1].append(map_at(*arguments)) or read[-1][1]  # type: ignore[func-returns-value]
    figures, is_good, confidence = scorer["score"](maps, bench), [], []
    for asset, ((_, faces, _), scores) in zip(assets, read, strict=True):
        low, high = np.load(bench / "grades" / f"{asset.name}.npy")[faces].T.astype(int)
        right = (np.abs(4 * scores - (4 * scores).clip(low, high)) < 0.5)[high - low <= scorer["WIDEST_RANGE"]]
        is_good.append(right.mean() >= scorer["GOOD_SHARE"])
        mesh: Any = trimesh.load(maps / f"{asset.name}.ply", process=False)
        by_vertex = mesh.metadata["_ply_raw"]["vertex"]["data"]["softness_confidence"]
        confidence.append(np.average(by_vertex[mesh.faces].mean(axis=1), weights=mesh.area_faces))
    good, sure = np.array(is_good), np.array(confidence) >= _SURE
    folds, groups = (np.array([each.row[column] for each in assets]) for column in ("fold", "group"))
    by_fold = [np.mean([good[(folds == fold) & (groups == group)].mean() for group in set(groups)]) for fold in FOLDS]
    more = {"good_by_fold": by_fold, "confident": sure.mean(), "good_if_confident": good[sure].mean()}
    return figures | {name: np.round(value, 3).tolist() for name, value in more.items()}


if __name__ == "__main__":
    main()

"""What each command does."""

import json
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import SoftnessError, count_of
from ..core.felt.settings import FeltSettings
from ..core.files import write_atomically
from ..core.labels.label import Label, for_training, label_set
from ..core.labels.matching import labels_from, rows_by_shape
from ..core.labels.pairs import LabelledShape
from ..core.labels.table import read_rows
from ..core.maps import Spans, Stretch
from ..core.measures.kinds import KINDS
from ..core.measures.model_file import read_model
from ..core.ply import painted_ply
from ..scene.jobs import Job
from ..scene.measures import analysis_cache
from ..scene.mesh_files import MeshFile, mesh_files_in, read_mesh_file


def paint(options: Namespace) -> None:
    targets = [options.out / f"{path.stem}.ply" for path in options.inputs]
    _check_distinct(options.inputs)
    if overwritten := {path.resolve() for path in targets} & {path.resolve() for path in options.inputs}:
        raise SoftnessError(f"The result would replace {min(overwritten)}. Choose another --out")
    files = _with_labels(options.inputs, options, every_file=True)
    for (file, labels), target in zip(files, targets, strict=True):
        shape = file.upright
        ((painting,),) = _run(
            "paint", shapes=[shape], labels=[label_set(shape, labels)], models=[options.model], cache=_cache(labels)
        )
        scores, confidence = np.concatenate(painting.shown, axis=1)
        span = Stretch.of(scores)
        scale = Spans(painting.absolute, span, span).on(options.scale)[1]
        ply = painted_ply(file.shape.surface, scores, confidence, scale, options.classes, options.colormap)
        write_atomically({target: ply})
        print(f"Wrote {target}")


def train(options: Namespace) -> None:
    if not KINDS[options.measure].can_train:
        raise SoftnessError(f'Training {options.measure} needs torch: install the full zip, or pip install ".[train]"')
    if options.out.exists():
        try:
            existing = read_model(options.out)[0]
        except SoftnessError as error:
            raise SoftnessError(f"{options.out} exists and is not a model to replace. Choose another --out") from error
        if existing.remembered_pairs and existing.kind != options.measure:
            raise SoftnessError(
                f"{options.out} is a personal measure, whose labels would be lost. Choose another --out"
            )
    shapes = _labelled_shapes(options)
    report = _run("train", kind=options.measure, shapes=shapes, path=options.out, from_scratch=options.from_scratch)
    print(*report, f"Wrote {options.out}", sep="\n")


def evaluate(options: Namespace) -> None:
    figures = _run("evaluate", shapes=_labelled_shapes(options), model=options.model)
    if seen := figures["trained_on"]:
        _warn(f"the model was trained on {count_of(len(seen), 'shape')} of these, so the figures flatter it")
    if options.json:
        print(json.dumps(figures))
        return
    for name, value in figures.items():
        if name != "trained_on":
            print(f"{name:16}{'-' if value is None else value if isinstance(value, int) else f'{value:.4g}'}")


def felt(options: Namespace) -> None:
    width, height = options.sheet
    settings = FeltSettings(
        options.thickness, options.length, width, height, options.kerf, options.classes, options.scale
    )
    ((file, labels),) = _with_labels([options.input], options, every_file=True)
    outcome, *notes = _run(
        "felt",
        shape=file.upright,
        labels=label_set(file.upright, labels),
        model=options.model,
        mm_per_unit=file.mm_per_unit,
        settings=settings,
        directory=options.out,
        cache=_cache(labels),
    )
    print(outcome)
    for note in notes:
        _warn(note)


def _labelled_shapes(options: Namespace) -> list[LabelledShape]:
    files = _with_labels(mesh_files_in(options.shapes), options, every_file=False)
    return [for_training(file.upright, labels) for file, labels in files]


def _with_labels(paths: Sequence[Path], options: Namespace, every_file: bool) -> Iterable[tuple[MeshFile, list[Label]]]:
    """Files with their rows of --labels. A row names a file's stem or, as an export does, a shape in the file."""
    if not options.labels:
        return ((read_mesh_file(path, options.up), []) for path in paths)
    rows = read_rows(options.labels)
    by_stem = rows_by_shape(rows, {path.stem: [path.name] for path in paths})
    _check_distinct(path for path in paths if path.stem in by_stem)
    unclaimed = set(rows) - {row for found in by_stem.values() for row in found}
    files = []
    for path in paths:
        if every_file or path.stem in by_stem or unclaimed:
            file = read_mesh_file(path, options.up)
            own = by_stem.get(path.stem) or [row for row in rows if row in unclaimed and row.shape in file.shape_names]
            unclaimed -= set(own)
            if own or every_file:
                files.append((file, labels_from(own, file.shape)))
    if not any(labels for _, labels in files):
        example = rows[0].shape
        raise SoftnessError(f"{options.labels.name} has labels for shapes such as {example}, but none for these files")
    if unclaimed:
        example = min(row.shape for row in unclaimed)
        _warn(f"skipped {count_of(len(unclaimed), 'label')} for shapes without a file, such as {example}")
    return files


def _cache(labels: Sequence[Label]) -> Path | None:
    """The measure and the correction that follows the labels need the same analysis."""
    return analysis_cache() if labels else None


def _check_distinct(paths: Iterable[Path]) -> None:
    for stem, count in Counter(path.stem for path in paths).items():
        if count > 1:
            raise SoftnessError(
                f"{count} files are called {stem}, and a shape is known by that name. Rename or move all but one"
            )


def _run(task: str, **arguments: Any) -> Any:
    if not sys.stderr.isatty():
        return Job(task, **arguments).result()
    try:
        return Job(task, **arguments).result(lambda fraction, text: _show(f"{fraction:4.0%} {text}"))
    finally:
        _show("")


def _show(progress: str) -> None:
    print(f"\r{progress:40}\r", end="", file=sys.stderr, flush=True)


def _warn(message: str) -> None:
    print(f"softness: {message}", file=sys.stderr)

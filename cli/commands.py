"""What each command does."""

import json
import sys
import tempfile
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import SoftnessError, count_of
from ..core.felt.settings import FeltSettings
from ..core.files import write_atomically
from ..core.labels.label import for_training
from ..core.labels.matching import labels_from, rows_by_shape
from ..core.labels.pairs import LabelledShape
from ..core.labels.table import read_rows
from ..core.maps import Spans, Stretch
from ..core.measures.kinds import KINDS
from ..core.measures.model_file import read_model
from ..core.ply import painted_ply
from ..scene.jobs import Job
from ..scene.mesh_files import mesh_files_in, read_mesh_file


def paint(options: Namespace) -> None:
    targets = [options.out / f"{path.stem}.ply" for path in options.inputs]
    _check_distinct(options.inputs)
    if overwritten := {path.resolve() for path in targets} & {path.resolve() for path in options.inputs}:
        raise SoftnessError(f"The result would replace {min(overwritten)}. Choose another --out")
    with _model(options, options.inputs) as model:
        for path, target in zip(options.inputs, targets, strict=True):
            file = read_mesh_file(path, options.up)
            ((painting,),) = _run("paint", shapes=[file.upright], models=[model])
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
            read_model(options.out)
        except SoftnessError as error:
            raise SoftnessError(f"{options.out} exists and is not a model to replace. Choose another --out") from error
    shapes = _labelled_shapes(mesh_files_in(options.shapes), options)
    report = _run("train", kind=options.measure, shapes=shapes, path=options.out, from_scratch=options.from_scratch)
    print(*report, f"Wrote {options.out}", sep="\n")


def evaluate(options: Namespace) -> None:
    figures = _run("evaluate", shapes=_labelled_shapes(mesh_files_in(options.shapes), options), model=options.model)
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
    file = read_mesh_file(options.input, options.up)
    with _model(options, [options.input]) as model:
        outcome, *notes = _run(
            "felt",
            shape=file.upright,
            model=model,
            mm_per_unit=file.mm_per_unit,
            settings=settings,
            directory=options.out,
        )
    print(outcome)
    for note in notes:
        _warn(note)


@contextmanager
def _model(options: Namespace, inputs: Sequence[Path]) -> Iterator[Path]:
    if not options.labels:
        yield options.model
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "measure"
        print(*_run("train", kind="linear", shapes=_labelled_shapes(inputs, options), path=path), sep="\n")
        yield path


def _labelled_shapes(paths: Sequence[Path], options: Namespace) -> list[LabelledShape]:
    """A row names a file's stem or, as an export from Blender does, a shape in the file."""
    rows = read_rows(options.labels)
    by_stem = rows_by_shape(rows, {path.stem: [path.name] for path in paths})
    _check_distinct(path for path in paths if path.stem in by_stem)
    unclaimed = set(rows) - {row for found in by_stem.values() for row in found}
    shapes = []
    for path in paths:
        if path.stem in by_stem or unclaimed:
            file = read_mesh_file(path, options.up)
            own = by_stem.get(path.stem) or [row for row in rows if row in unclaimed and row.shape in file.shape_names]
            unclaimed -= set(own)
            if own:
                shapes.append(for_training(file.upright, labels_from(own, file.shape)))
    if not shapes:
        raise SoftnessError(
            f"{options.labels.name} has labels for shapes such as {rows[0].shape}, but none for these files"
        )
    if unclaimed:
        example = min(row.shape for row in unclaimed)
        _warn(f"skipped {count_of(len(unclaimed), 'label')} for shapes without a file, such as {example}")
    return shapes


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

"""The commands that paint, train and evaluate."""

import json
from argparse import Namespace

import numpy as np

from ..core.errors import SoftnessError, count_of
from ..core.files import check_kept, write_atomically
from ..core.labels.label import for_training, label_set
from ..core.labels.pairs import LabelledShape
from ..core.maps import Spans, Stretch
from ..core.measures.kinds import KINDS
from ..core.measures.model_file import read_model
from ..core.mesh_formats import mesh_files_in
from ..core.ply import painted_ply
from .inputs import cache_for, check_distinct, with_labels
from .running import run_task, warn


def paint(options: Namespace) -> None:
    targets = [options.out / f"{path.stem}.ply" for path in options.inputs]
    check_distinct(options.inputs)
    check_kept(options.inputs, targets)
    files = with_labels(options.inputs, options, every_file=True)
    for (file, labels), target in zip(files, targets, strict=True):
        shape = file.upright
        ((painting,),) = run_task(
            "paint", shapes=[shape], labels=[label_set(shape, labels)], models=[options.model], cache=cache_for(labels)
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
    report = run_task("train", kind=options.measure, shapes=shapes, path=options.out, from_scratch=options.from_scratch)
    print(*report, f"Wrote {options.out}", sep="\n")


def evaluate(options: Namespace) -> None:
    figures = run_task("evaluate", shapes=_labelled_shapes(options), model=options.model)
    if seen := figures["trained_on"]:
        warn(f"the model was trained on {count_of(len(seen), 'shape')} of these, so the figures flatter it")
    if options.json:
        print(json.dumps(figures))
        return
    for name, value in figures.items():
        if name != "trained_on":
            print(f"{name:16}{'-' if value is None else value if isinstance(value, int) else f'{value:.4g}'}")


def _labelled_shapes(options: Namespace) -> list[LabelledShape]:
    files = with_labels(mesh_files_in(options.shapes), options, every_file=False)
    return [for_training(file.upright, labels) for file, labels in files]

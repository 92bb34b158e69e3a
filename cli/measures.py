"""The train and evaluate commands."""

import json
from argparse import Namespace
from dataclasses import asdict

from ..core.errors import SoftnessError, count_of
from ..core.io.mesh_formats import mesh_files_in
from ..core.labels.label import for_training
from ..core.labels.pairs import LabelledShape
from ..core.measures import jobs
from ..core.measures.folder import trained_set
from ..core.measures.kinds import KINDS
from ..scene.jobs.job import Job
from .inputs import with_labels
from .options import destination
from .running import wait_for, warn


def train(options: Namespace) -> None:
    """`softness train`: learn a measure from shapes and labels, and write its file."""
    if not KINDS[options.measure].can_train:
        raise SoftnessError(f'Training {options.measure} needs torch: install the full zip, or pip install ".[train]"')
    path, kind = options.out, options.measure
    to, made = destination(options, path.parent, mesh_files_in(options.shapes)), trained_set(path, kind)
    to.check(made)
    adding_to = path if any(made.extends.values()) else None
    model, report = wait_for(Job(jobs.train, kind, _labelled_shapes(options), adding_to, options.from_scratch))
    to.write(made.holding({path.name: model}))
    print(*report, f"Wrote {options.out}", sep="\n")


def evaluate(options: Namespace) -> None:
    """`softness evaluate`: print how well a measure agrees with labels."""
    evaluation, seen = wait_for(Job(jobs.evaluate, _labelled_shapes(options), options.model))
    if seen:
        warn(f"the model was trained on {count_of(len(seen), 'shape')} of these, so the figures flatter it")
    if options.json:
        print(json.dumps({**asdict(evaluation), "trained_on": seen}))
        return
    for name, value in asdict(evaluation).items():
        print(f"{name:16}{_figure(value)}")


def _figure(value: float | None) -> str:
    if value is None:
        return "-"
    return str(value) if isinstance(value, int) else f"{value:.4g}"


def _labelled_shapes(options: Namespace) -> list[LabelledShape]:
    files = with_labels(mesh_files_in(options.shapes), options, every_file=False)
    return [for_training(file.upright, labels) for file, labels in files]

"""The jobs that train and evaluate measures."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import count_of, error_context
from ..jobs.progress import Progress
from ..jobs.worker import own_process
from ..labels.pairs import Answer, LabelledShape, Pairs
from . import evaluation
from .kinds import BUNDLED, KINDS
from .score_range import ScoreRange


@own_process
def train(
    progress: Progress,
    kind: str,
    shapes: list[LabelledShape],
    adding_to: Path | None = None,
    from_scratch: bool = False,
    deleted: Sequence[int] = (),
) -> tuple[bytes, list[str]]:
    """Learn a measure of that kind. Returns its file's bytes, and the lines of its report.

    `adding_to` is a personal measure to go on from, which forgets the labels whose ids are `deleted`.
    """
    from . import training
    from .model_file import model_bytes, read_model
    from .personal import PersonalMeasure

    earlier = read_model(adding_to or BUNDLED) if KINDS[kind].starts_from_bundled and not from_scratch else None
    forgotten = 0
    if earlier and isinstance(personal := earlier[0], PersonalMeasure):
        left = personal.without(deleted)
        forgotten = personal.remembered_pairs - left.remembered_pairs
        earlier = left, replace(earlier[1], pairs=left.remembered_pairs, checked_pairs=0, whole_shapes_left_out=True)
    if earlier and forgotten and all((shape.answers == Answer.SAME).all() for shape in shapes):
        measure, report = earlier
    else:
        # A personal measure of an earlier version stays on the field that its remembered labels are in terms of.
        measure_class = KINDS[kind].load(earlier[0].version if earlier else None)
        measure, report = training.train(measure_class, shapes, progress, earlier)
    forgetting = [f"Forgot {count_of(forgotten, 'deleted label')}"] if forgotten else []
    return model_bytes(measure, report), [*report.lines(), *forgetting]


def evaluate(progress: Progress, shapes: list[LabelledShape], model: Path) -> tuple[evaluation.Evaluation, list[str]]:
    """The paper's figures, and the names of those shapes that the model was trained on."""
    from .model_file import read_model

    measure, report = read_model(model)
    judged = []
    for shape, step in progress.part(0, 1, "Measuring softness").each(shapes):
        with error_context(shape.name):
            scores = measure.sample(shape.surface, shape.ends.reshape(-1, 3), step)
        at_vertices, at_ends = np.split(scores.values, [len(shape.surface.vertices)])
        softness = ScoreRange.of(at_vertices)(at_ends)
        judged.append((Pairs.from_answers(np.arange(len(softness)).reshape(-1, 2), shape.answers), softness))
    trained_on = [shape.name for shape in shapes if report.knows(shape.surface)]
    return evaluation.evaluate(judged), trained_on

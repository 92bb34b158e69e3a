"""Learning a measure from labelled shapes, and checking it on pairs that it did not see."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import SoftnessError, error_context
from ..jobs.progress import SILENT, Progress
from ..labels.pairs import Answer, LabelledShape, Pairs
from .evaluation import accuracy_by_pair, folds, has_shapes_to_spare
from .kinds import NO_LABELS
from .measure import Measure
from .model_file import TrainingReport

# Once this many pairs are checked, more folds would only add time.
_ENOUGH_CHECKED = 200


def train(
    kind: type[Measure[Any]],
    shapes: Sequence[LabelledShape],
    progress: Progress = SILENT,
    earlier: tuple[Measure[Any], TrainingReport] | None = None,
) -> tuple[Measure[Any], TrainingReport]:
    """A measure learned from every pair, going on from `earlier` if given, and its report.

    The report's accuracy is cross-validated.
    """
    if not shapes:
        raise SoftnessError(NO_LABELS)
    if all((shape.answers == Answer.SAME).all() for shape in shapes):
        raise SoftnessError("Training needs at least one label that says A or B is softer")
    examples, pairs = _examine(kind, shapes, progress.part(0, 0.25, "Analysing shapes"))
    start = earlier[0] if earlier else None

    # A shape that the earlier measure learned from is no test of this one.
    fresh = np.array([not (earlier and earlier[1].knows(shape.surface)) for shape in shapes])
    testable = fresh[pairs.shapes] & ~pairs.same
    checks = [out for out in folds(pairs) if (out & testable).any()]
    checked_so_far = np.cumsum([np.sum(out & testable) for out in checks])
    checks = checks[: np.searchsorted(checked_so_far, _ENOUGH_CHECKED) + 1]
    split = 0.25 + 0.75 * len(checks) / (len(checks) + 1)
    right: list[float] = []
    for out, step in progress.part(0.25, split, "Checking accuracy").each(checks):
        trial = kind.fit(examples, pairs[~out], step, start)
        scores = np.concatenate([trial.score_example(example) for example in examples])
        right.extend(accuracy_by_pair(pairs[out & testable].gaps(scores)))

    measure = kind.fit(examples, pairs, progress.part(split, 1, "Learning"), start)
    known = [*(earlier[1].fingerprints if earlier else []), *(shape.surface.invariants for shape in shapes)]
    names, by_shape = [shape.name for shape in shapes], bool(checks) and has_shapes_to_spare(pairs)
    if earlier and earlier[0].remembered_pairs:
        names = [*(name for name in earlier[1].shapes if name not in names), *names]
    return measure, TrainingReport(
        names, measure.remembered_pairs or len(pairs), len(right), float(sum(right)), by_shape, known
    )


def _examine(kind: type[Measure[Any]], shapes: Sequence[LabelledShape], progress: Progress) -> tuple[list[Any], Pairs]:
    """Examine each labelled point once, and number the points through all shapes."""
    examples, pairs, first_point = [], [], 0
    for number, (shape, _) in enumerate(progress.each(shapes)):
        positions, points = np.unique(shape.ends.reshape(-1, 3), axis=0, return_inverse=True)
        with error_context(shape.name):
            examples.append(kind.examine(shape.surface, positions))
        pairs.append(Pairs.from_answers(points.reshape(-1, 2) + first_point, shape.answers, number, shape.ids))
        first_point += len(positions)
    return examples, Pairs.joined(pairs)

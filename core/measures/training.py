"""Learning a measure from labelled shapes, and checking it on pairs that it did not see."""

from collections.abc import Sequence

import numpy as np

from ..errors import SoftnessError
from ..geometry.form import Form
from ..labels.pairs import Answer, LabelledShape, Pairs
from ..progress import SILENT, Progress
from .evaluation import rightness
from .folds import folds, has_shapes_to_spare
from .measure import Descriptions, Measure
from .model_file import TrainingReport

# Once this many pairs are checked, more folds would only add time.
_ENOUGH_CHECKED = 200


def train(
    kind: type[Measure], shapes: Sequence[LabelledShape], progress: Progress = SILENT
) -> tuple[Measure, TrainingReport]:
    """The measure is learned from every pair; the report's accuracy comes from measures that left some out."""
    if all((shape.answers == Answer.SAME).all() for shape in shapes):
        raise SoftnessError("Training needs at least one label that says A or B is softer")
    descriptions, pairs = describe_pairs(kind, shapes, progress.part(0, 0.25, "Analysing shapes"))

    checks = folds(pairs)
    checked_so_far = np.cumsum([np.sum(out & ~pairs.same) for out in checks])
    checks = checks[: np.searchsorted(checked_so_far, _ENOUGH_CHECKED) + 1]
    split = 0.25 + 0.75 * len(checks) / (len(checks) + 1)
    right: list[float] = []
    for out, step in progress.part(0.25, split, "Checking accuracy").each(checks):
        unseen = pairs[out & ~pairs.same]
        values = kind.fit(descriptions, pairs[~out], step).score(descriptions[unseen.points.ravel()]).values
        right.extend(rightness(values[0::2] - values[1::2]))

    measure = kind.fit(descriptions, pairs, progress.part(split, 1, "Learning"))
    names = [shape.name for shape in shapes]
    return measure, TrainingReport(names, len(pairs), len(right), float(sum(right)), has_shapes_to_spare(pairs))


def describe_pairs(
    kind: type[Measure], shapes: Sequence[LabelledShape], progress: Progress = SILENT
) -> tuple[Descriptions, Pairs]:
    """Describe each labelled point once, and number the points through all shapes."""
    descriptions: list[Descriptions] = []
    pairs: list[Pairs] = []
    first_point = 0
    for number, (shape, _) in enumerate(progress.each(shapes)):
        positions, points = np.unique(shape.ends.reshape(-1, 3), axis=0, return_inverse=True)
        form = Form(shape.surface)
        descriptions.append(kind.describer(form.surface)(form.locate(positions)))
        pairs.append(Pairs.from_answers(points.reshape(-1, 2) + first_point, shape.answers, number))
        first_point += len(positions)
    return Descriptions.joined(descriptions), Pairs.joined(pairs)

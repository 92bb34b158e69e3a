"""The paper's linear measure: a weighted sum of 117 features."""

from typing import Self

import numpy as np

from ..arrays import Floats
from ..geometry.surface import Surface
from ..jobs.progress import Progress
from ..labels.pairs import Pairs
from .evaluation import folds
from .linear_features import FEATURE_COUNT, LinearFeatures
from .measure import Scores
from .pointwise import Describer, Descriptors, PointwiseMeasure
from .rank_svm import RankSVM, residuals

# Candidates for C times the number of pairs.
_STRENGTHS = (1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)
# With fewer pairs, cross-validation picks C by luck.
_ENOUGH_TO_CHOOSE = 40
# A feature that hardly varies over the labelled points must not be blown up on other shapes.
_LEAST_SPREAD = 0.05


class LinearMeasure(PointwiseMeasure):
    kind = "linear"
    weight_shapes = dict.fromkeys(("mean", "spread", "w"), (FEATURE_COUNT,))

    @staticmethod
    def describer(surface: Surface) -> Describer:
        features = LinearFeatures(surface)
        return lambda points: Descriptors(features(points), np.ones(len(points), int))

    @classmethod
    def fit_points(cls, descriptors: Descriptors, pairs: Pairs, progress: Progress) -> Self:
        labelled = descriptors.rows[np.unique(pairs.points)]
        mean, spread = labelled.mean(axis=0), np.maximum(labelled.std(axis=0), _LEAST_SPREAD)
        differences = pairs.gaps(descriptors.rows) / spread
        c = _choose_c(differences, pairs, progress)
        return cls({"mean": mean, "spread": spread, "w": RankSVM(differences, pairs.same, c).minimise()})

    def score(self, descriptors: Descriptors) -> Scores:
        values = (descriptors.rows - self.weights["mean"]) / self.weights["spread"] @ self.weights["w"]
        # The labelled points average 0. Confidence is how clearly a point lies to one side of that.
        return Scores(values, np.tanh(2 * np.abs(values)))


def _choose_c(differences: Floats, pairs: Pairs, progress: Progress) -> float:
    """The C with the least loss on training pairs that are left out in turn."""
    splits = folds(pairs)
    if len(pairs) < _ENOUGH_TO_CHOOSE or not splits:
        return 10 / len(pairs)
    losses = np.zeros(len(_STRENGTHS))
    for out, _ in progress.each(splits):
        for index, strength in enumerate(_STRENGTHS):
            w = RankSVM(differences[~out], pairs.same[~out], strength / len(pairs[~out])).minimise()
            losses[index] += np.sum(residuals(differences[out] @ w, pairs.same[out]) ** 2)
    return _STRENGTHS[losses.argmin()] / len(pairs)

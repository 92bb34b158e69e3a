"""A correction that makes a measure's map follow the labels on one shape.

    corrected = mean  +  gain * (score - mean)  +  bend

The gain and the bend are linear in weights that minimise the paper's ranking loss. That is solved once for
each temper that an artist may have, and the temper that best explains the labels is used.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky
from scipy.sparse import csr_array
from scipy.special import softmax

from ..arrays import Bools, Floats, Ints
from ..labels.pairs import Pairs
from ..measures.field.cloud import Cloud
from ..measures.rank_svm import LinearRanking
from ..measures.score_range import within_0_and_1

C = 2.0


@dataclass(frozen=True)
class Temper:
    """What is expected before any label. Spreads of the bend are in margins of the loss."""

    chance: float
    gain: float
    gain_spread: float
    by_kind: float
    by_place: float


TEMPERS = (
    Temper(0.9, 1, 0.3, 1.0, 0.3),  # mostly agrees with the measure
    Temper(0.005, -1, 0.3, 1.0, 0.3),  # sees it the other way round; rare, or one odd answer would flip a map
    Temper(0.05, 0, 0.3, 0.5, 2.0),  # goes by place, whatever the measure says
    Temper(0.05, 0, 0.1, 0.2, 0.7),  # likewise, but finds most of the shape alike
)


@dataclass(frozen=True, eq=False)
class Canvas:
    """A shape's map, and all that it takes to correct it quickly."""

    cloud: Cloud
    by_kind: Floats  # (N, RANK)
    by_place: Floats
    probe_scores: Floats  # (N,)
    vertex_scores: Floats  # (V,)
    absolute: bool

    @cached_property
    def margin(self) -> float:
        """The gap at which the loss is content: one grade, or a quarter of a map that has no scale."""
        return 0.25 if self.absolute else max(float(np.ptp(self.probe_scores)) / 4, 1e-6)

    @cached_property
    def mean(self) -> float:
        return float(self.cloud.probes.shares @ self.probe_scores)

    @cached_property
    def columns(self) -> Floats:
        """(N, 1 + 2 x RANK): the map about its mean in margins, then the ways to bend it."""
        return np.column_stack([(self.probe_scores - self.mean) / self.margin, self.by_kind, self.by_place])

    def fit(self, ends: Floats, answers: Ints) -> "Correction":
        """`ends` is (P, 2, 3)."""
        pairs = Pairs.from_answers(np.arange(2 * len(answers)).reshape(-1, 2), answers)
        differences = pairs.gaps(self.cloud.to_positions(ends.reshape(-1, 3)) @ self.columns)
        fits = []
        for temper in TEMPERS:
            sizes = 1, self.by_kind.shape[1], self.by_place.shape[1]
            spreads = np.repeat([temper.gain_spread, temper.by_kind, temper.by_place], sizes)
            ranking = LinearRanking(differences * spreads, pairs.same, C, temper.gain * differences[:, 0])
            fits.append(Fit(temper, spreads, ranking, ranking.minimise()))
        return Correction(self, fits)


@dataclass(frozen=True, eq=False)
class Fit:
    """The loss, read as a negative log posterior, and its Laplace approximation."""

    temper: Temper
    spreads: Floats
    ranking: LinearRanking
    w: Floats

    @cached_property
    def amounts(self) -> Floats:
        """Of each of the canvas's columns. The first is the gain."""
        return self.spreads * self.w + self.temper.gain * (np.arange(len(self.w)) == 0)

    @cached_property
    def precision_root(self) -> Floats:
        return cholesky(self.ranking.hessian(self.w), lower=True)

    @property
    def log_evidence(self) -> float:
        return np.log(self.temper.chance) - self.ranking.loss(self.w) - np.log(self.precision_root.diagonal()).sum()


@dataclass(frozen=True, eq=False)
class Correction:
    canvas: Canvas
    fits: list[Fit]  # one for each temper

    @cached_property
    def chances(self) -> Floats:
        return softmax([fit.log_evidence for fit in self.fits])

    @property
    def best(self) -> Fit:
        return self.fits[self.chances.argmax()]

    @property
    def contradicted(self) -> Bools:
        """The labels that the corrected map still disagrees with."""
        gaps = self.best.ranking.gaps(self.best.w)
        return np.where(self.best.ranking.same, np.abs(gaps) > 0.5, gaps <= 0)

    def at_vertices(self) -> Floats:
        return self._in_range(self._vertex_scores)

    def whole(self, to_others: csr_array, scores: Floats) -> Floats:
        """Correct the scores of the vertices and then of other positions, given their `Cloud.to_positions`."""
        others = self._corrected(scores[len(self.canvas.vertex_scores) :], to_others @ self._bend)
        return self._in_range(np.concatenate([self._vertex_scores, others]))

    @cached_property
    def _bend(self) -> Floats:
        return self.canvas.margin * (self.canvas.columns[:, 1:] @ self.best.amounts[1:])

    @cached_property
    def _vertex_scores(self) -> Floats:
        return self._corrected(self.canvas.vertex_scores, self.canvas.cloud.at_vertices(self._bend))

    def _corrected(self, scores: Floats, bend: Floats) -> Floats:
        return scores + (self.best.amounts[0] - 1) * (scores - self.canvas.mean) + bend

    def _in_range(self, scores: Floats) -> Floats:
        return within_0_and_1(scores, self._vertex_scores) if self.canvas.absolute else scores

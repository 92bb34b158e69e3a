"""Adapting a measure's map to the labels on one shape, by Bayesian preference learning.

    adapted = mean  +  gain * (score - mean)  +  bend

The gain and the bend are linear in weights that minimise the paper's RankSVM loss. That is solved once for
each of several priors over artists, and the prior that best explains the labels is used.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky
from scipy.sparse import csr_array
from scipy.special import softmax

from ..arrays import Bools, Floats, Ints
from ..labels.pairs import Pairs
from ..measures.cloud import Cloud, Probes
from ..measures.rank_svm import RankSVM
from ..measures.score_range import within_0_and_1

C = 2.0

RANK = 128
# How far a change reaches: in the spread of the embeddings, and in shape radii.
_ALIKE_REACH, _PLACE_REACH = 1.5, 1.2
_WHOLE_PART, _WITHIN_PART = 0.3, 0.7  # shares of each kernel
_SCORED_ALIKE, _SHARPNESS = 0.9, 12  # in margins; the power of the likeness by which absolute answers compete


@dataclass(frozen=True)
class Prior:
    """What is expected before any label. Spreads of the bend are in margins of the loss."""

    chance: float
    gain: float
    gain_spread: float
    by_kind: float
    by_place: float


PRIORS = (
    Prior(0.6, 1, 0.3, 1.0, 0.3),  # mostly agrees with the measure
    Prior(0.3, 1, 0.15, 3.0, 0.5),  # likewise, but finds some parts wrong by whole grades
    Prior(0.005, -1, 0.3, 1.0, 0.3),  # sees it the other way round; rare, or one odd answer would flip a map
    Prior(0.01, 0.05, 0.3, 0.5, 2.0),  # goes by place, whatever the measure says
    Prior(0.003, 0.05, 0.1, 0.2, 0.7),  # likewise, but finds most of the shape alike
)


@dataclass(frozen=True, eq=False)
class BaseMap:
    """A shape's map, and all that it takes to adapt it quickly."""

    cloud: Cloud
    by_kind: Floats  # (N, RANK)
    by_place: Floats
    probe_scores: Floats  # (N,)
    vertex_scores: Floats  # (V,)
    absolute: bool
    things: Ints  # (N,): equal for the probes of one thing
    shift: Floats | float = 0.0  # (N,): how far absolute answers have moved the probes' scores

    def graded(self, answers: Floats) -> "BaseMap":
        """The map after (G, 4) absolute answers, each a position and its softness from 0 to 1.

        An answer holds for all of its thing that is scored about as its place is. Where several do, the likest wins.
        """
        if not len(answers):
            return self
        nearest, blend = self.cloud.around(answers[:, :3])
        probes, scores = nearest[np.arange(len(answers)), blend.argmax(axis=1)], self.probe_scores
        wanted = answers[:, 3] if self.absolute else scores.min() + answers[:, 3] * np.ptp(scores)
        gaps = (scores[:, None] - scores[probes]) / (_SCORED_ALIKE * self.margin)
        holds = np.exp(-(gaps.clip(-5, 5) ** 4)) * (self.things[:, None] == self.things[probes])
        weights = holds * (1e-12 + (self.by_kind @ self.by_kind[probes].T).clip(min=0) ** _SHARPNESS) + 1e-300
        shift = holds.max(axis=1) * (weights @ wanted / weights.sum(axis=1) - scores)
        at_vertices = self.vertex_scores + self.cloud.at_vertices(shift)
        at_vertices = at_vertices.clip(0, 1) if self.absolute else at_vertices
        return replace(self, probe_scores=scores + shift, vertex_scores=at_vertices, shift=shift)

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

    def fit(self, ends: Floats, answers: Ints) -> "Posterior":
        """The map adapted to P labels, from the (P, 2, 3) positions of their ends and their answers."""
        pairs = Pairs.from_answers(np.arange(2 * len(answers)).reshape(-1, 2), answers)
        differences = pairs.gaps(self.cloud.to_positions(ends.reshape(-1, 3)) @ self.columns)
        fits = []
        for prior in PRIORS:
            sizes = 1, self.by_kind.shape[1], self.by_place.shape[1]
            spreads = np.repeat([prior.gain_spread, prior.by_kind, prior.by_place], sizes)
            svm = RankSVM(differences * spreads, pairs.same, C, prior.gain * differences[:, 0])
            fits.append(Fit(prior, spreads, svm, svm.minimise()))
        return Posterior(self, fits)


@dataclass(frozen=True, eq=False)
class Fit:
    """The best weights `w` under one prior, with the Laplace approximation of the loss as a log posterior."""

    prior: Prior
    spreads: Floats
    svm: RankSVM
    w: Floats

    @cached_property
    def amounts(self) -> Floats:
        """The coefficient of each of the base map's columns. The first is the gain."""
        return self.spreads * self.w + self.prior.gain * (np.arange(len(self.w)) == 0)

    @cached_property
    def precision_root(self) -> Floats:
        """The lower Cholesky factor of the posterior's precision."""
        return cholesky(self.svm.hessian(self.w), lower=True)

    @property
    def log_evidence(self) -> float:
        return np.log(self.prior.chance) - self.svm.loss(self.w) - self.svm.log_determinant(self.w) / 2


@dataclass(frozen=True, eq=False)
class Posterior:
    """A base map adapted to labels, under each prior."""

    base_map: BaseMap
    fits: list[Fit]  # one for each prior

    @cached_property
    def chances(self) -> Floats:
        """The posterior probability of each prior."""
        return softmax([fit.log_evidence for fit in self.fits])

    @property
    def best(self) -> Fit:
        return self.fits[self.chances.argmax()]

    @property
    def contradicted(self) -> Bools:
        """(P,): whether the adapted map still disagrees with each label."""
        gaps = self.best.svm.gaps(self.best.w)
        return np.where(self.best.svm.same, np.abs(gaps) > 0.5, gaps <= 0)

    def at_vertices(self) -> Floats:
        """(V,): the adapted scores."""
        return self._in_range(self._vertex_scores)

    def whole(self, to_others: csr_array, scores: Floats) -> Floats:
        """Adapt the scores of the vertices and then of other positions, given their `Cloud.to_positions`."""
        shift = to_others @ np.broadcast_to(self.base_map.shift, len(self._bend))
        others = self._adapted(scores[len(self.base_map.vertex_scores) :] + shift, to_others @ self._bend)
        return self._in_range(np.concatenate([self._vertex_scores, others]))

    @cached_property
    def _bend(self) -> Floats:
        return self.base_map.margin * (self.base_map.columns[:, 1:] @ self.best.amounts[1:])

    @cached_property
    def _vertex_scores(self) -> Floats:
        return self._adapted(self.base_map.vertex_scores, self.base_map.cloud.at_vertices(self._bend))

    def _adapted(self, scores: Floats, bend: Floats) -> Floats:
        return scores + (self.best.amounts[0] - 1) * (scores - self.base_map.mean) + bend

    def _in_range(self, scores: Floats) -> Floats:
        return within_0_and_1(scores, self._vertex_scores) if self.base_map.absolute else scores


def by_kind(probes: Probes, embeddings: Floats) -> Floats:
    """(N, RANK) columns of a kernel in which whole parts, and probes with like embeddings, change together."""
    centred = embeddings - probes.shares @ embeddings
    looks = (centred / np.sqrt(probes.shares @ (centred**2).sum(axis=1) + 1e-9)).astype(np.float32)
    squares = (looks**2).sum(axis=1)

    def kernel_with(probe: int) -> Floats:
        alike = _matern((squares + squares[probe] - 2 * looks @ looks[probe]) / _ALIKE_REACH**2)
        return (1 - _WHOLE_PART) * alike + _WHOLE_PART * (probes.parts == probes.parts[probe])

    return _columns(kernel_with, probes.shares)


def by_place(probes: Probes) -> Floats:
    """(N, RANK) columns of a kernel in which neighbours change together, above all within a part."""

    def kernel_with(probe: int) -> Floats:
        near = _matern(((probes.positions - probes.positions[probe]) ** 2).sum(axis=1) / _PLACE_REACH**2)
        return near * np.where(probes.parts == probes.parts[probe], 1, 1 - _WITHIN_PART)

    return _columns(kernel_with, probes.shares)


def _columns(kernel_with: Callable[[int], Floats], shares: Floats) -> Floats:
    """Pivoted Cholesky of a kernel whose diagonal is 1: each column explains the probe least explained so far."""
    columns, unexplained = np.zeros((RANK, len(shares))), np.ones(len(shares))
    for rank in range(RANK):
        # Probes of large parts have larger shares. A shape's thousand screws must not use up the columns.
        probe = int(np.argmax(unexplained * np.sqrt(shares)))
        if unexplained[probe] < 1e-4:
            break
        columns[rank] = (kernel_with(probe) - columns[:rank, probe] @ columns[:rank]) / np.sqrt(unexplained[probe])
        unexplained -= columns[rank] ** 2
    return columns.T.copy()


def _matern(squared_distances: Floats) -> Floats:
    scaled = np.sqrt(5 * squared_distances.clip(min=0))
    return (1 + scaled + scaled**2 / 3) * np.exp(-scaled)

"""Choosing the pair whose answer should teach most."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import entr, ndtr

from ..arrays import Bools, Floats, Ints, unit
from ..geometry.views import sphere_directions
from .posterior import BaseMap, Posterior

# The directions from which a pair may be shown. Those from below are used only where no other shows a pair.
VIEWS = sphere_directions(48)[:34]
_CANDIDATES, _REFERENCE_PAIRS = 1000, 300
_LEAST_APART = 0.15  # on screen, in shape radii
# In margins: below this gap an artist says "same", and by this much the gap that they see wavers.
_SAME_WITHIN, _WAVER = 0.3, 0.35
_SCORES_ALIKE = 0.3
_FEWEST_ALIKE = 40  # probes. A rarer score is more likely a slip of the measure than a part
# The share of candidates drawn by the rarity of their score and, for an artist who goes by place, within one part.
_BY_RARITY, _WITHIN_PARTS = 0.7, 0.6
_PRIOR_WORTH = 4.0  # how much more the prior counts than one pair
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(15)


@dataclass(frozen=True)
class Question:
    a: int  # probes
    b: int
    view: int  # of VIEWS: one from which both are seen


class Questioner:
    """Active learning: chooses pairs of probes to ask the artist about."""

    def __init__(self, base_map: BaseMap, seen: Bools, seed: int = 0) -> None:
        """`seen` is (N, views): which probes face each of VIEWS and are not hidden from it."""
        self._base_map, self._seen, self._random = base_map, seen, np.random.default_rng(seed)
        # A clasp that is the only hard thing on a bag matters as much as all the leather: rare scores come up more.
        grades, in_view = base_map.columns[:, 0], seen.any(axis=1) + 1e-12
        rarity = in_view / np.maximum(
            np.exp(-(((grades[:, None] - grades) / _SCORES_ALIKE) ** 2)) @ in_view, _FEWEST_ALIKE
        )
        by_area = in_view * base_map.cloud.probes.shares
        self._by_rarity, self._by_area = rarity / rarity.sum(), by_area / by_area.sum()
        self._freshness = np.ones(len(seen))
        self._skipped: list[Question] = []

    def skip(self, question: Question) -> None:
        """Note that the artist could not answer, so that like pairs come up less."""
        self._skipped.append(question)
        parts = self._base_map.cloud.probes.parts
        self._freshness[np.isin(parts, parts[[question.a, question.b]])] /= 3

    def best(self, posterior: Posterior) -> Question | None:
        """The candidate with the most expected information on the map. None when there is nothing to ask."""
        if abs(posterior.best.prior.gain) == 1:
            a, b, views = self._candidates(_BY_RARITY * self._by_rarity + (1 - _BY_RARITY) * self._by_area, 0.1)
        else:
            lively = self._by_area * self._liveliness(posterior)
            a, b, views = self._candidates(2 * lively / lively.sum() + self._by_rarity, _WITHIN_PARTS)
        if not len(a):
            return None
        differences = self._base_map.columns[a] - self._base_map.columns[b]
        worth, odds = np.zeros(len(a)), []
        for fit in posterior.fits:
            spread = solve_triangular(fit.precision_root, (differences * fit.spreads).T, lower=True).astype(np.float32)
            means, deviations = differences @ fit.amounts, np.linalg.norm(spread, axis=0) + 1e-6
            odds.append(_odds(means, np.hypot(deviations, _WAVER)))
            if fit is posterior.best:
                # What an answer says of its own pair is worth as much as it carries over to the open questions.
                if_known = _entropy(_odds(means[:, None] + deviations[:, None] * _NODES, _WAVER))
                information = _entropy(odds[-1]) - if_known @ (_NODE_WEIGHTS / _NODE_WEIGHTS.sum())
                spread /= deviations
                open_questions = information[:_REFERENCE_PAIRS].clip(min=1e-9)
                carried = open_questions @ (spread[:, :_REFERENCE_PAIRS].T @ spread) ** 2
                worth = information * carried / carried.max()
        # Add what it says of the prior. Mistaking that spoils the whole map, so long shots count for more.
        chances = np.sqrt(posterior.chances) / np.sqrt(posterior.chances).sum()
        on_prior = _entropy(np.tensordot(chances, odds, 1)) - chances @ np.array([_entropy(each) for each in odds])
        worth += _PRIOR_WORTH * on_prior
        # What the artist could not answer, they will not answer of two like points either.
        kinds = unit(self._base_map.by_kind[a] - self._base_map.by_kind[b])
        for skipped in self._skipped:
            worth *= 1 - (kinds @ unit(self._base_map.by_kind[skipped.a] - self._base_map.by_kind[skipped.b])) ** 2
        chosen = np.argmax(worth)
        return self._ask(a[chosen], b[chosen], views[chosen])

    def any(self) -> Question | None:
        """A candidate at random."""
        a, b, views = self._candidates(self._by_area, 0)
        return self._ask(a[0], b[0], views[0]) if len(a) else None

    def _ask(self, a: int, b: int, view: int) -> Question:
        self._freshness[[a, b]] /= 10
        return Question(int(a), int(b), int(view))

    def _liveliness(self, posterior: Posterior) -> Floats:
        """Where the answers have made a part stand out, there is likely more to learn."""
        values, parts = self._base_map.columns @ posterior.best.amounts, self._base_map.cloud.probes.parts
        level = np.median(np.bincount(parts, values)[np.unique(parts)] / np.bincount(parts)[np.unique(parts)])
        return 0.05 + np.bincount(parts, (values - level) ** 2)[parts] / np.bincount(parts)[parts]

    def _candidates(self, chances: Floats, within_parts: float) -> tuple[Ints, Ints, Ints]:
        """Pairs of probes, each with the view that both face most squarely."""
        probes, chances = self._base_map.cloud.probes, chances * self._freshness
        a, b = self._random.choice(len(chances), (2, 3 * _CANDIDATES), p=chances / chances.sum())
        # Two points drawn apart seldom share a part, and only such pairs tell how a part varies inside.
        by_part = np.lexsort((self._random.random(len(a)), probes.parts[a]))
        mates = np.empty_like(a)
        mates[by_part] = np.roll(a[by_part], 1)
        b = np.where(self._random.random(len(a)) < within_parts, mates, b)
        between = probes.positions[a] - probes.positions[b]
        apart = (between**2).sum(axis=1, keepdims=True) - (between @ VIEWS.T) ** 2 > _LEAST_APART**2
        facing = np.abs(probes.normals @ VIEWS.T)
        # Square on, a line along the normal would shrink to a dot. A little from above is the familiar view.
        merit = np.minimum(np.minimum(facing[a], facing[b]), 0.6) - 0.3 * np.abs(VIEWS[:, 2] - 0.45)
        usable = self._seen[a] & self._seen[b] & apart
        if (from_above := usable & (VIEWS[:, 2] > -0.05)).any():
            usable = from_above
        kept = np.flatnonzero(usable.any(axis=1))[:_CANDIDATES]
        return a[kept], b[kept], np.where(usable, merit, -np.inf).argmax(axis=1)[kept]


def _odds(gaps: Floats, waver: Floats | float) -> Floats:
    """(3, ...): the chances of the three answers."""
    harder, softer = ndtr((-_SAME_WITHIN - gaps) / waver), ndtr((gaps - _SAME_WITHIN) / waver)
    return np.array([harder, softer, (1 - harder - softer).clip(min=0)])


def _entropy(odds: Floats) -> Floats:
    return entr(odds).sum(axis=0)

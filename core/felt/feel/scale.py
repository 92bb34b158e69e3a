"""How far each softness is to sink."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ...arrays import Floats
from ..settings import GAP

# One place feels softer than another if it sinks this many times as far.
NOTICED = 1.25
_KNOTS = np.linspace(0, 1, 9)
# In log sinking, from rigid to a pillow: about what one layer over card and a stack of open stripes span.
_SLOPE, _LEAST_SLOPE = 2.6, 1.2
_SHIFTS, _SHIFT_COST = np.array([-0.3, -0.12, 0, 0.12, 0.3]), 0.03
_COMPARED = 220
_DOUBT = 0.5  # how far off, in log sinking, a prediction may be


@dataclass(frozen=True, eq=False)
class Scale:
    """A rising curve from softness to the log of the sinking."""

    at_knots: Floats

    @classmethod
    def around(cls, plain: float) -> "Scale":
        """The usual one, whose middle is plain felt with that log sinking."""
        return cls(plain + _SLOPE * (_KNOTS - 0.5))

    def log_sinking(self, softness: Floats) -> Floats:
        return np.interp(softness, _KNOTS, self.at_knots)

    def softness(self, log_sinking: Floats) -> Floats:
        return np.interp(log_sinking, self.at_knots, _KNOTS)

    def fitted(self, softness: Floats, least: Floats, most: Floats, weights: Floats) -> "Scale":
        """Bent so that spots which can reach only from `least` to `most` still come in the map's order.

        A thin cushion cannot sink far, so what is firmer on the map must then sink less than usual.
        """
        some = np.searchsorted(np.cumsum(weights), (np.arange(_COMPARED) + 0.5) / _COMPARED * weights.sum())
        softness, least, most = softness[some], least[some], most[some]
        softer, harder = np.nonzero(softness[:, None] - softness >= GAP)
        if len(softer) < _COMPARED:
            return self

        def merit(knots: Floats) -> float:
            reached = np.interp(softness, _KNOTS, knots).clip(least, most)
            order = expit((reached[softer] - reached[harder] - math.log(NOTICED)) / _DOUBT).mean()
            rises = np.diff(knots).min() >= _LEAST_SLOPE * _KNOTS[1]
            return float(order - _SHIFT_COST * np.mean((knots - self.at_knots) ** 2)) if rises else -math.inf

        knots = self.at_knots
        for _ in range(3):
            for moved in (*(first <= _KNOTS for first in _KNOTS), *(last >= _KNOTS for last in _KNOTS[:-1])):
                knots = max((knots + shift * moved for shift in _SHIFTS), key=merit)
        return Scale(knots)


def agreement(softness: Floats, sinking: Floats, weights: Floats) -> float | None:
    """Of the pairs that are GAP apart on the map, the share that feel in that order. None if there are few."""
    softness, sinking, weights = softness[:1000], sinking[:1000], weights[:1000]
    pairs = (softness[:, None] - softness >= GAP) * weights[:, None] * weights
    if pairs.sum() <= 0.005 * weights.sum() ** 2:
        return None
    return float(np.average(sinking[:, None] >= NOTICED * sinking, weights=pairs))

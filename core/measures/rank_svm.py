"""The RankSVM loss of Lau et al. (equation 1), and its exact minimum for a linear function.

    L(w) = |w|^2 / 2  +  C * sum over ordered pairs of max(0, 1 - gap)^2  +  C * sum over same pairs of gap^2

A pair's gap is its softer end's score minus its harder end's.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.linalg import solve
from scipy.optimize import brentq

from ..arrays import Bools, Floats

_MOST_STEPS = 200


def residuals(gaps: Any, same: Any) -> Any:
    """What the loss squares: an ordered pair's hinge, or minus a same pair's gap. For numpy or torch."""
    return (1 - gaps).clip(min=0) * ~same - gaps * same


@dataclass(frozen=True)
class RankSVM:
    """The loss where gap = offsets + differences @ w."""

    differences: Floats  # (P, D)
    same: Bools  # (P,)
    c: float
    offsets: Floats | float = 0.0

    def gaps(self, w: Floats) -> Floats:
        return self.offsets + self.differences @ w

    def loss(self, w: Floats) -> float:
        return float(w @ w / 2 + self.c * np.sum(residuals(self.gaps(w), self.same) ** 2))

    def gradient(self, w: Floats) -> Floats:
        return w - 2 * self.c * residuals(self.gaps(w), self.same) @ self.differences

    def hessian(self, w: Floats) -> Floats:
        active = self._active(w)
        return np.eye(len(w)) + 2 * self.c * (active.T @ active)

    def log_determinant(self, w: Floats) -> float:
        """The Hessian's, from the smaller of two matrices that have the same."""
        active = min(rows := self._active(w), rows.T, key=len)
        return float(np.linalg.slogdet(np.eye(len(active)) + 2 * self.c * (active @ active.T))[1])

    def minimise(self) -> Floats:
        """The (D,) weights of least loss, by primal Newton with an exact line search (Chapelle and Keerthi)."""
        if len(self.same) < self.differences.shape[1]:
            # The weights lie in the span of the few pairs, where each step is far quicker.
            basis, within = np.linalg.qr(self.differences.T)
            return basis @ replace(self, differences=within.T).minimise()
        w: Floats = np.zeros(self.differences.shape[1])
        for _ in range(_MOST_STEPS):
            if not (gradient := self.gradient(w)).any():
                break
            step = -solve(self.hessian(w), gradient, assume_a="pos")
            if -gradient @ step <= 1e-12 * self.loss(w):
                break
            w = w + self._best_length(w, step) * step
        return w

    def _active(self, w: Floats) -> Floats:
        return self.differences[self.same | (self.gaps(w) < 1)]

    def _best_length(self, w: Floats, step: Floats) -> float:
        gaps, change = self.gaps(w), self.differences @ step

        def slope(length: float) -> float:
            return (w + length * step) @ step - 2 * self.c * residuals(gaps + length * change, self.same) @ change

        longest = 2.0
        while slope(longest) < 0:
            longest *= 2
        return brentq(slope, 0, longest)

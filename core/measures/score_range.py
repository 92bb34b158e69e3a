"""Scaling scores to 0..1."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats


@dataclass(frozen=True)
class ScoreRange:
    """The linear map of a shape's scores to 0..1."""

    low: float
    high: float

    @classmethod
    def of(cls, scores: Floats) -> ScoreRange:
        return cls(float(scores.min()), float(scores.max()))

    def __call__(self, scores: Floats) -> Floats:
        # Scores that differ only by rounding must not be stretched into a pattern.
        if self.high - self.low < 1e-6:
            return np.zeros_like(scores)
        return ((scores - self.low) / (self.high - self.low)).clip(0, 1)


def within_0_and_1(scores: Floats, whole_map: Floats) -> Floats:
    """The scores, shifted and if need be shrunk so that `whole_map` lies in 0..1. Clipping would lose the order."""
    low, high = whole_map.min(), whole_map.max()
    if high - low > 1:
        return ((scores - low) / (high - low)).clip(0, 1)
    return (scores - min(low, 0) - max(high - 1, 0)).clip(0, 1)

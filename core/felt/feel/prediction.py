"""How a finished stack is expected to feel."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ...arrays import Bools, Floats
from .scale import Scale, agreement
from .spots import Spots

_GRADE = 0.25


@dataclass(frozen=True, eq=False)
class Feel:
    spots: Spots
    sinking: Floats  # (N,) mm a newton
    scale: Scale

    @property
    def softness(self) -> Floats:
        """(N,): what each spot feels like, on the map's scale."""
        return self.scale.softness(np.log(self.sinking))

    @property
    def agreement(self) -> float | None:
        return agreement(self.spots.softness, self.sinking, self.spots.weights)

    @property
    def too_firm(self) -> Bools:
        return self.softness < self.spots.softness - _GRADE

    @property
    def too_soft(self) -> Bools:
        return self.softness > self.spots.softness + _GRADE

    def at(self, points: Floats) -> tuple[Floats, Floats]:
        """The softness that is wanted at (M, 3) places on the stack, and that is felt there."""
        distances, nearest = KDTree(self.spots.points).query(points, np.arange(min(12, len(self.sinking))) + 1)
        wanted, felt = (
            np.average(each[nearest], 1, 1 / (distances[:, -1:] ** 2 / 4 + distances**2 + 1e-9))
            for each in (self.spots.softness, self.softness)
        )
        return wanted, felt

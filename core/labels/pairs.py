"""Labels as the measures learn from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..geometry.surface import Surface


class Answer(IntEnum):
    """Which end of a pair is softer. The values are stored in .blend files."""

    A = 0
    B = 1
    SAME = 2


@dataclass(frozen=True, eq=False)
class LabelSet:
    """One shape's labels as arrays."""

    ends: Floats  # (P, 2, 3): where A and B of each pair lie on a surface
    answers: Ints  # (P,)
    ids: Ints  # (P,); 0 where there is none


@dataclass(frozen=True, eq=False)
class LabelledShape(LabelSet):
    name: str
    surface: Surface


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs of numbered points. Unless the two are the same, the first is the softer."""

    points: Ints  # (P, 2)
    same: Bools  # (P,)
    shapes: Ints  # (P,): the number of the shape that the pair is on
    ids: Ints  # (P,): as in a LabelSet

    @classmethod
    def from_answers(cls, points: Ints, answers: Ints, shape: int = 0, ids: Ints | int = 0) -> "Pairs":
        """Pairs from (P, 2) numbers of the points A and B, swapped where B is the softer."""
        softer_first = np.where((answers == Answer.B)[:, None], points[:, ::-1], points)
        return cls(softer_first, answers == Answer.SAME, np.full(len(points), shape), np.full(len(points), ids))

    @classmethod
    def joined(cls, parts: Sequence["Pairs"]) -> "Pairs":
        return cls(
            np.concatenate([part.points for part in parts]),
            np.concatenate([part.same for part in parts]),
            np.concatenate([part.shapes for part in parts]),
            np.concatenate([part.ids for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, chosen: Bools | Ints) -> "Pairs":
        return Pairs(self.points[chosen], self.same[chosen], self.shapes[chosen], self.ids[chosen])

    def gaps(self, by_point: Floats) -> Floats:
        """(P, ...): for each pair, the first point's value minus the second's."""
        return by_point[self.points[:, 0]] - by_point[self.points[:, 1]]

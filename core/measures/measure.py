"""What every measure is, so that nothing else needs to know which one it holds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ..arrays import Floats, Ints, ranges
from ..geometry.surface import Surface, SurfacePoints
from ..labels.pairs import Pairs
from ..progress import Progress


@dataclass(frozen=True, eq=False)
class Descriptions:
    """A measure's inputs: one or more rows for each point, point after point."""

    rows: np.ndarray  # (R, D)
    counts: Ints  # (N,), each at least 1

    @classmethod
    def joined(cls, parts: Sequence["Descriptions"]) -> "Descriptions":
        return cls(np.concatenate([part.rows for part in parts]), np.concatenate([part.counts for part in parts]))

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.counts) - self.counts

    def __getitem__(self, points: Ints) -> "Descriptions":
        return Descriptions(self.rows[ranges(self.starts[points], self.counts[points])], self.counts[points])

    def mean_by_point(self, by_row: Floats) -> Floats:
        return np.add.reduceat(by_row, self.starts) / self.counts


@dataclass(frozen=True, eq=False)
class Scores:
    values: Floats  # (N,): higher is softer
    confidence: Floats  # (N,): 0 to 1


Describer = Callable[[SurfacePoints], Descriptions]


class Measure(ABC):
    """A learned function from a point of a surface to its softness."""

    kind: ClassVar[str]
    weight_shapes: ClassVar[dict[str, tuple[int, ...]]]

    def __init__(self, weights: dict[str, Floats]) -> None:
        self.weights = weights

    @staticmethod
    @abstractmethod
    def describer(surface: Surface) -> Describer:
        """Analyse the surface of a `Form` once, for any number of points on it."""

    @classmethod
    @abstractmethod
    def fit(cls, descriptions: Descriptions, pairs: Pairs, progress: Progress) -> Self:
        """Minimise the ranking loss over the pairs, whose numbers index the descriptions."""

    @abstractmethod
    def score(self, descriptions: Descriptions) -> Scores: ...

"""What every measure is, so that nothing else needs to know which one it holds."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, Self, TypeVar

from ..arrays import Floats, Ints
from ..geometry.surface import Surface
from ..jobs.progress import SILENT, Progress
from ..labels.pairs import Pairs

# What a kind of measure keeps of a shape in order to score its labelled points.
Example = TypeVar("Example")


@dataclass(frozen=True, eq=False)
class Scores:
    values: Floats  # (N,): higher is softer
    confidence: Floats  # (N,): 0 to 1
    cues: Ints | None = None  # (N,): the place in CUES of the one that decided, for a measure that goes by them

    def first(self, count: int) -> "Scores":
        return Scores(self.values[:count], self.confidence[:count], None if self.cues is None else self.cues[:count])


class Measure(ABC, Generic[Example]):
    """A learned function from a point of a surface to its softness."""

    kind: ClassVar[str]
    version: ClassVar[int] = 1  # of its file. Those of version 1 go by form alone
    weight_shapes: ClassVar[dict[str, tuple[int, ...]]]

    def __init__(self, weights: dict[str, Floats]) -> None:
        self.weights = weights

    @property
    def absolute(self) -> bool:
        """Whether 0 is rigid and 1 a pillow on every shape. Otherwise scores only order the points of one."""
        return False

    @property
    def remembered_pairs(self) -> int:
        """How many labels it keeps, so that a later training can add to them."""
        return 0

    @abstractmethod
    def sample(
        self, surface: Surface, others: Floats, progress: Progress = SILENT, cache: Path | None = None
    ) -> Scores:
        """Score the surface's vertices and then (N, 3) other positions on it. Analyses may be kept in `cache`."""

    @classmethod
    @abstractmethod
    def examine(cls, surface: Surface, positions: Floats) -> Example:
        """What `fit` and `score_example` need of a surface and its (N, 3) labelled positions."""

    @classmethod
    @abstractmethod
    def fit(cls, examples: Sequence[Example], pairs: Pairs, progress: Progress, start: Self | None = None) -> Self:
        """A measure that minimises the RankSVM loss of the pairs, whose points are numbered through the examples.

        A kind may go on from `start`.
        """

    @abstractmethod
    def score_example(self, example: Example) -> Floats:
        """The score of each position that was examined."""

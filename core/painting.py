"""A measure's scores for each object of a shape."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .arrays import Floats
from .geometry.shape import Shape
from .maps import Stretch
from .progress import Progress

if TYPE_CHECKING:
    from .measures.measure import Measure


@dataclass(frozen=True, eq=False)
class Painting:
    """Each array is (2, N): scores, then confidence."""

    absolute: bool
    shown: list[Floats]  # for each part, at the vertices that are shown
    unmodified: list[Floats | None]  # for each part, at its mesh's own vertices where those are others

    @property
    def stored(self) -> list[Floats]:
        return [shown if own is None else own for shown, own in zip(self.shown, self.unmodified, strict=True)]


def span_of(parts: list[Floats]) -> Stretch:
    return Stretch.of(np.concatenate([scores for scores, _ in parts]))


def paint_shape(measure: "Measure[Any]", shape: Shape, progress: Progress, cache: Path | None) -> Painting:
    others = [np.empty((0, 3)) if part.origins is None else part.places for part in shape.parts]
    scores = measure.sample(shape.surface, np.concatenate(others), progress, cache)
    sizes = [*(len(part.shown.vertices) for part in shape.parts), *map(len, others)]
    pieces = np.split(np.array([scores.values, scores.confidence], np.float32), np.cumsum(sizes)[:-1], axis=1)
    count = len(shape.parts)
    own = [None if part.origins is None else piece for part, piece in zip(shape.parts, pieces[count:], strict=True)]
    return Painting(measure.absolute, pieces[:count], own)

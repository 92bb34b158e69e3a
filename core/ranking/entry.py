"""One shape's place in a ranking."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..geometry.surface import Surface
from ..measures.score_range import ScoreRange


@dataclass(frozen=True)
class Entry:
    """A shape's mean softness, its range of scores, and a thumbnail that is not yet coloured."""

    softness: float
    span: ScoreRange
    thumbnail: bytes
    # The textures and libraries that its file draws on, from that file's folder. None if some lie outside it.
    linked: list[str] | None = None


def mean_softness(surface: Surface, scores: Floats) -> float:
    """The mean of (V,) scores over the surface, in which each face counts by its area."""
    surface.check_has_area()
    return float(np.average(scores[surface.triangles].mean(axis=1), weights=surface.face_areas))

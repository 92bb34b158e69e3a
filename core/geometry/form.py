"""A surface as the measures see it: tidy, centred and of one size."""

import numpy as np

from ..arrays import Floats
from .nearest import Locator
from .sampling import sample_by_area
from .surface import Surface, SurfacePoints
from .tidy import tidy

_MEAN_RADIUS = 0.5


class Form:
    """The surface moved to its centre of area, and scaled to a mean distance of 0.5 from there."""

    def __init__(self, surface: Surface) -> None:
        surface = tidy(surface)
        self._centre = np.average(surface.face_centres, axis=0, weights=surface.face_areas)
        samples = sample_by_area(surface, 50_000)[0].interpolate(surface.vertices)
        self._scale = _MEAN_RADIUS / np.linalg.norm(samples - self._centre, axis=1).mean()
        self.surface = Surface((surface.vertices - self._centre) * self._scale, surface.triangles)
        self._locator = Locator(self.surface)

    def locate(self, positions: Floats) -> SurfacePoints:
        """The points of `self.surface` nearest to positions given in the original's space."""
        return self._locator.locate((positions - self._centre) * self._scale)

"""Points spread evenly by area."""

import numpy as np

from ..arrays import Floats, Ints
from .surface import Surface, SurfacePoints

# Steps of the R2 low-discrepancy sequence: evener than random numbers, and the same on every run.
_STEPS = np.array([0.7548776662466927, 0.5698402909980532])


def sample_by_area(surface: Surface, count: int, density: Floats | float = 1.0) -> tuple[SurfacePoints, Ints]:
    """Return `count` points and the triangle that each lies on. `density` favours some triangles."""
    area_so_far = np.cumsum(surface.face_areas * density)
    faces = np.searchsorted(area_so_far, (np.arange(count) + 0.5) / count * area_so_far[-1])
    square = (0.5 + np.arange(count)[:, None] * _STEPS) % 1
    folded = np.where(square.sum(axis=1, keepdims=True) > 1, 1 - square, square)
    return SurfacePoints(surface.triangles[faces], np.column_stack([1 - folded.sum(axis=1), folded])), faces

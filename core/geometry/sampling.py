"""Points spread evenly by area."""

import numpy as np

from ..arrays import Floats, Ints
from .connectivity import cell_keys
from .surface import Surface, SurfacePoints

# Steps of the R2 low-discrepancy sequence: evener than random numbers, and the same on every run.
_STEPS = np.array([0.7548776662466927, 0.5698402909980532])


def sample_by_area(surface: Surface, count: int, density: Floats | float = 1.0) -> tuple[SurfacePoints, Ints]:
    """Return `count` points and the triangle that each lies on. `density` favours some triangles."""
    return sample_by_areas(surface, count, surface.face_areas * density)


def sample_by_areas(surface: Surface, count: int, areas: Floats) -> tuple[SurfacePoints, Ints]:
    """`count` points spread in proportion to the (T,) `areas`, and the triangle that each lies on."""
    area_so_far = np.cumsum(areas, dtype=float)
    faces = np.searchsorted(area_so_far, (np.arange(count) + 0.5) / count * area_so_far[-1])
    square = 0.5 + _STEPS[:, None] * np.arange(count)
    square -= np.floor(square)
    u, v = np.abs((square[0] + square[1] > 1) - square)  # The far half is folded back.
    return SurfacePoints(surface.triangles.take(faces, axis=0), np.column_stack([1 - (u + v), u, v])), faces


def in_spatial_order(surface: Surface, groups: Ints) -> tuple[Surface, Ints]:
    """Triangles sorted by group and then along a space-filling curve, and where each came from.

    Samples of the result are evenly spread, and do not depend on how the mesh is numbered or wound.
    """
    keys = cell_keys(surface)[surface.triangles]
    triangles = np.take_along_axis(surface.triangles, np.argsort(keys, axis=1), axis=1)
    first, second, third = surface.vertices[triangles.T]
    cells = (((first + second + third) / 3 - surface.bounds[0]) * (1023.3 / surface.extents.max())).astype(np.intp)
    spread_bits = (np.arange(1024)[:, None] >> np.arange(10) & 1) @ 8 ** np.arange(10)
    order = np.lexsort((keys.sum(axis=1), groups.astype(np.int64) << 30 | spread_bits[cells] @ [1, 2, 4]))
    return Surface(surface.vertices, triangles[order]), order

"""Which vertices are one point, and which are one loose part."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ..arrays import Ints
from .surface import Surface

_WELD_STEPS = 2**20


def cell_keys(surface: Surface, steps: int = _WELD_STEPS) -> Ints:
    """A number for each vertex's cell, in a grid with `steps` cells along the longest side."""
    cells = np.rint((surface.vertices - surface.bounds[0]) * (steps / surface.extents.max())).clip(-1, steps + 1)
    x, y, z = cells.astype(np.int64).T + 1
    return (z * (steps + 3) + y) * (steps + 3) + x


def loose_parts(surface: Surface) -> Ints:
    """The part of each vertex. Seams do not divide a part."""
    points = np.unique(cell_keys(surface), return_inverse=True)[1].astype(np.int32)
    point_count, corners = int(points.max()) + 1, points[surface.triangles].ravel()
    # A node for each point and then one for each triangle, linked to its corners: a graph that needs no sorting.
    starts = np.r_[np.zeros(point_count, np.int32), np.arange(0, len(corners) + 1, 3, dtype=np.int32)]
    graph = csr_array((np.ones(len(corners)), corners, starts), shape=(len(starts) - 1,) * 2)
    return connected_components(graph, directed=False)[1][points]


def coarsened(surface: Surface, steps: int) -> tuple[Surface, Ints]:
    """Merge the vertices of a part that share a grid cell, at their mean. Also returns where each vertex went."""
    parts = loose_parts(surface)
    merged = np.unique(cell_keys(surface, steps) * (int(parts.max()) + 1) + parts, return_inverse=True)[1].astype(
        np.int32
    )
    vertices = (
        np.column_stack([np.bincount(merged, axis) for axis in surface.vertices.T]) / np.bincount(merged)[:, None]
    )
    first, second, third = (triangles := merged[surface.triangles]).T
    return Surface(vertices, triangles[(first != second) & (second != third) & (third != first)]), merged

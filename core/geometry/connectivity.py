"""How a mesh hangs together: welded vertices, loose parts, shared edges, and whether it is closed."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ..arrays import Bools, Ints
from .surface import CHUNK, Surface

_WELD_STEPS = 2**20


def cell_keys(surface: Surface, steps: int = _WELD_STEPS) -> Ints:
    """(V,): a number for each vertex's cell, in a grid with `steps` cells along the longest side."""
    cells = np.rint((surface.vertices - surface.bounds[0]) * (steps / surface.extents.max())).clip(-1, steps + 1)
    x, y, z = cells.astype(np.int64).T + 1
    return (z * (steps + 3) + y) * (steps + 3) + x


def loose_parts(surface: Surface) -> Ints:
    """(V,): the number of each vertex's loose part. Seams do not divide a part."""
    points = np.unique(cell_keys(surface), return_inverse=True)[1].astype(np.int32)
    point_count, corners = int(points.max()) + 1, points[surface.triangles].ravel()
    # A node for each point and then one for each triangle, linked to its corners: a graph that needs no sorting.
    starts = np.r_[np.zeros(point_count, np.int32), np.arange(0, len(corners) + 1, 3, dtype=np.int32)]
    graph = csr_array((np.ones(len(corners)), corners, starts), shape=(len(starts) - 1,) * 2)
    return connected_components(graph, directed=False)[1][points]


def coarsened(surface: Surface, steps: int) -> tuple[Surface, Ints, Ints]:
    """A lighter surface by vertex clustering, (V,) the vertex of it that each old one went to, and the triangles kept.

    The vertices of one part that share a cell are merged at their mean, with `steps` cells along the longest side.
    """
    parts = loose_parts(surface)
    keys = cell_keys(surface, steps) * (int(parts.max()) + 1) + parts
    merged = np.unique(keys, return_inverse=True)[1].astype(np.int32)
    sums = np.column_stack([np.bincount(merged, axis) for axis in surface.vertices.T])
    vertices, triangles = sums / np.bincount(merged)[:, None], merged[surface.triangles]
    first, second, third = triangles.T
    kept = np.flatnonzero((first != second) & (second != third) & (third != first))
    return Surface(vertices, triangles[kept]), merged, kept


@dataclass(frozen=True)
class SharedEdges:
    """The edges that have exactly two faces."""

    faces: Ints  # (E, 2)
    starts: Ints  # (E, 2): the vertex at which each face's side of the edge starts
    ends: Ints  # (E, 2)


def shared_edges(surface: Surface) -> SharedEdges:
    """The edges that lie between exactly two faces."""
    starts = surface.triangles.ravel().astype(np.int64)
    ends = np.roll(surface.triangles, -1, axis=1).ravel().astype(np.int64)
    keys = np.minimum(starts, ends) * len(surface.vertices) + np.maximum(starts, ends)
    order = np.argsort(keys, kind="stable")
    runs = np.flatnonzero(np.diff(keys[order], prepend=-1))
    twice = runs[np.diff(runs, append=len(keys)) == 2]
    sides = np.column_stack([order[twice], order[twice + 1]])
    return SharedEdges(sides // 3, starts[sides], ends[sides])


def is_closed(surface: Surface) -> bool:
    """Whether every edge is walked as often one way as the other. Quick enough for millions of faces."""
    return not _edge_sums(surface).sum()


def closed_parts(surface: Surface, part_of_face: Ints) -> Bools:
    """For each part, whether it is closed just as it is numbered and wound."""
    sums = np.zeros(part_of_face.max() + 1, np.uint64)
    np.add.at(sums, part_of_face, _edge_sums(surface))
    return np.asarray(sums == 0)


def joined_parts(surface: Surface) -> Ints:
    """(V,): the number of each vertex's part. Unlike in `loose_parts`, a seam divides."""
    triangles, count = surface.triangles, len(surface.vertices)
    # Hanging every vertex from a lower neighbour first leaves few faces that still join two trees.
    root = np.arange(count, dtype=np.int32)
    for start in range(0, len(triangles), CHUNK):
        first, second, third = triangles[start : start + CHUNK].T
        lowest = np.minimum(np.minimum(first, second), third)
        for corner in (first, second, third):
            root[corner] = np.minimum(root[corner], lowest)
    while not np.array_equal(higher := root[root], root):
        root = higher
    trees = np.cumsum(root == np.arange(count), dtype=np.int32)[root] - 1
    first, second, third = trees[triangles].T
    across = (first != second) | (first != third)
    links = np.tile(first[across], 2), np.r_[second[across], third[across]]
    graph = csr_array((np.ones(len(links[0]), bool), links), shape=(trees.max() + 1,) * 2)
    return np.asarray(connected_components(graph, directed=False)[1][trees])


def _edge_sums(surface: Surface) -> Ints:
    """For each face, the sum of a random number for each edge, which the same edge walked backwards cancels."""
    numbers = np.random.default_rng(0).integers(0, 2**64, (len(surface.vertices), 2), np.uint64)
    sums = np.empty(len(surface.triangles), np.uint64)
    for start in range(0, len(sums), CHUNK):
        (a, u), (b, v), (c, w) = numbers.take(surface.triangles[start : start + CHUNK].T, axis=0).transpose(0, 2, 1)
        sums[start : start + CHUNK] = (b - a) * (w - u) - (c - a) * (v - u)
    return sums

"""Whether a mesh is closed just as it is numbered and wound. Quick enough to ask of millions of faces."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ..arrays import Bools, Ints
from .surface import Surface

# Faces are taken this many at a time, which keeps the temporary arrays in the processor's cache.
CHUNK = 1 << 14


def is_closed(surface: Surface) -> bool:
    """Whether every edge is walked as often one way as the other."""
    return not _edge_sums(surface).sum()


def closed_parts(surface: Surface, part_of_face: Ints) -> Bools:
    sums = np.zeros(part_of_face.max() + 1, np.uint64)
    np.add.at(sums, part_of_face, _edge_sums(surface))
    return np.asarray(sums == 0)


def joined_parts(surface: Surface) -> Ints:
    """The part of each vertex. Unlike in `loose_parts`, a seam divides."""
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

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
    keys, scale = np.zeros(len(surface.vertices), np.int64), steps / surface.extents.max()
    for along, low in zip(surface.vertices.T[::-1], surface.bounds[0, ::-1], strict=True):
        keys *= steps + 3
        keys += np.rint((along - low) * scale).clip(-1, steps + 1).astype(np.int64) + 1
    return keys


def loose_parts(surface: Surface) -> Ints:
    """(V,): the number of each vertex's loose part. Seams do not divide a part."""
    joined, keys = joined_parts(surface), cell_keys(surface)
    along = joined[order := np.argsort(keys)]
    seams = np.flatnonzero(np.diff(keys[order]) == 0)
    parts = components(np.c_[along[seams], along[seams + 1]], joined.max() + 1)
    # Numbered by where they lie, so that the order of the vertices does not matter.
    firsts = np.empty(parts.max() + 1, np.intp)
    firsts[parts[along[::-1]]] = np.arange(len(along))[::-1]
    return np.argsort(np.argsort(firsts)).astype(np.int32)[parts][joined]


def coarsened(surface: Surface, steps: int) -> tuple[Surface, Ints, Ints]:
    """A lighter surface by vertex clustering, (V,) the vertex of it that each old one went to, and the triangles kept.

    The vertices of one part that share a cell are merged at their mean, with `steps` cells along the longest side.
    """
    parts = loose_parts(surface)
    keys = cell_keys(surface, steps) * (int(parts.max()) + 1) + parts
    merged = np.unique(keys, return_inverse=True)[1].astype(np.int32)
    sums = np.column_stack([np.bincount(merged, axis) for axis in surface.vertices.T])
    vertices, triangles = sums / np.bincount(merged)[:, None], merged.take(surface.triangles)
    first, second, third = triangles.T
    kept = np.flatnonzero((first != second) & (second != third) & (third != first))
    return Surface(vertices, triangles.take(kept, axis=0)), merged, kept


@dataclass(frozen=True)
class SharedEdges:
    """The edges that have exactly two faces."""

    faces: Ints  # (E, 2)
    starts: Ints  # (E, 2): the vertex at which each face's side of the edge starts
    ends: Ints  # (E, 2)


def shared_edges(surface: Surface) -> SharedEdges:
    """The edges that lie between exactly two faces."""
    starts, ends = surface.triangles.ravel(), surface.triangles.take([1, 2, 0], axis=1).ravel()
    keys = np.minimum(starts, ends).astype(np.int64) * len(surface.vertices) + np.maximum(starts, ends)
    keys = keys.take(order := np.argsort(keys))
    differs = np.r_[True, keys[1:] != keys[:-1], True]
    twice = np.flatnonzero(differs[:-2] & ~differs[1:-1] & differs[2:])
    one, other = order.take(twice), order.take(twice + 1)
    sides = np.column_stack([np.minimum(one, other), np.maximum(one, other)])
    return SharedEdges(sides // 3, starts.take(sides), ends.take(sides))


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
    return components(surface.triangles, len(surface.vertices))


def components(links: Ints, count: int) -> Ints:
    """(count,): each node's component, where each of the (L, K) rows joins its nodes. The lowest nodes' come first."""
    # Hanging every node from a lower neighbour first leaves few links that still join two trees, and scipy is slower.
    root = np.arange(count, dtype=np.int32)
    for start in range(0, len(links), CHUNK):
        columns = np.array(links[start : start + CHUNK].T, np.intp, order="C")
        lowest = root[columns].min(axis=0)
        for column in columns:
            root[column] = np.minimum(root[column], lowest)
    while not np.array_equal(higher := root.take(root), root):
        root = higher
    trees = np.cumsum(root == np.arange(count), dtype=np.int32).take(root) - 1
    first, *others = (trees[column] for column in links.T)
    ends = np.concatenate([np.array([first, other]).compress(first != other, axis=1) for other in others], axis=1)
    graph = csr_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(trees.max() + 1,) * 2)
    return np.asarray(connected_components(graph, directed=False)[1].take(trees))


def _edge_sums(surface: Surface) -> Ints:
    """For each face, the sum of a random number for each edge, which the same edge walked backwards cancels."""
    numbers = np.random.default_rng(0).integers(0, 2**64, (len(surface.vertices), 2), np.uint64)
    sums = np.empty(len(surface.triangles), np.uint64)
    for start in range(0, len(sums), CHUNK):
        (a, u), (b, v), (c, w) = numbers.take(surface.triangles[start : start + CHUNK].T, axis=0).transpose(0, 2, 1)
        sums[start : start + CHUNK] = (b - a) * (w - u) - (c - a) * (v - u)
    return sums

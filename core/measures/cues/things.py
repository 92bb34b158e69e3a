"""The separate things in one shape: a room is not a sofa."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ...arrays import Bools, Floats, Ints, members_of
from ...geometry.surface import Surface

MOST_THINGS = 64
_MOST_COMPARED = 400
# Extents along these bound a piece nearly as its convex hull does, at any heading.
_TURNS = np.arange(8) * np.pi / 8
_DIRECTIONS = np.r_[np.column_stack([np.cos(_TURNS), np.sin(_TURNS), 0 * _TURNS]), [[0, 0, 1]]]
_DOWN = len(_TURNS)  # the column of a bound that has its negated lowest height
# The gap that still joins two pieces, as a share of the smaller one's size: within an object, and between objects.
_WITHIN_OBJECT, _BETWEEN_OBJECTS = 0.25, 0.05
# A crumb is this much smaller than a piece, and belongs to it from this far, as shares of that one's size.
_CRUMB, _CRUMB_GAP = 0.1, 0.03


def things_of(surface: Surface, face_parts: Ints, face_objects: Ints) -> Ints:
    """(T,): the number of each triangle's thing, from its loose part and its object.

    Pieces that touch are one thing. A floor and walls are things of their own, and join nothing.
    """
    keys, firsts, face_pieces = np.unique(
        face_objects.astype(np.int64) << 32 | face_parts, return_index=True, return_inverse=True
    )
    if len(keys) == 1:
        return face_pieces
    vertex_pieces = np.full(len(surface.vertices), -1)
    vertex_pieces[surface.triangles] = face_pieces[:, None]
    used = np.flatnonzero(vertex_pieces >= 0)
    # Coarsening can weld all of one piece's vertices to another's, so each also brings a corner of its own.
    along = (surface.vertices[np.r_[used, surface.triangles[firsts, 0]]] - surface.bounds[0]) @ _DIRECTIONS.T
    bounds = _merged(np.c_[-along, along], np.r_[vertex_pieces[used], np.arange(len(keys))])
    areas = np.bincount(face_pieces, surface.face_areas).astype(float)

    things = _gathered(bounds, keys >> 32)
    tilts = np.abs(surface.face_normals[:, 2])
    is_boxy = np.bincount(face_pieces, surface.face_areas * ((tilts < 0.05) | (tilts > 0.998))) > 0.95 * areas
    for thing in np.unique(things[is_boxy]):
        own = np.flatnonzero(things == thing)
        inner = _without_surroundings(bounds[own], areas[own], keys[own] >> 32, is_boxy[own])
        things[own[inner > 0]] = things.max() + inner[inner > 0]
    things = np.unique(things, return_inverse=True)[1]
    kept = _largest_or_nearest(_merged(bounds, things), np.bincount(things, areas).astype(float), MOST_THINGS)[1]
    return np.unique(kept[things], return_inverse=True)[1][face_pieces]


def _without_surroundings(bounds: Floats, areas: Floats, objects: Ints, is_boxy: Bools) -> Ints:
    """For one thing's pieces: 0 for all, or where it is a floor or a room with things in it, their numbers from 1."""
    size, things = _sizes(bounds.max(axis=0)), np.zeros(len(bounds), int)
    inside = ~(is_boxy & (_sizes(bounds) > 0.45 * size))
    if inside.all() or not inside.any():
        return things
    inner = _gathered(bounds[inside], objects[inside])
    merged, inner_areas = _merged(bounds[inside], inner), np.bincount(inner, areas[inside])
    extents, depth = _extents(merged), bounds[~inside, _DOWN].max()
    # Legs, boards and handles are slender, and belong to the table or the cupboard that holds them.
    is_bulky = extents.min(axis=1) > 0.25 * extents.max(axis=1)
    is_furnished = is_bulky.sum() > 1 and inner_areas[is_bulky].sum() > max(0.5 * inner_areas.sum(), 0.05 * areas.sum())
    # Or most of it stands on a far wider floor, and does not reach below that as legs would.
    heights = (depth - merged[:, _DOWN]) / size
    stands = (heights > -0.002) & (heights < 0.04) & (extents[:, _DOWN] > 0)
    is_floor = _extents(bounds[~inside].max(axis=0))[:_DOWN].min() > 1.5 * extents[:, :_DOWN].max()
    if (is_furnished and extents.max() < 0.7 * size) or (
        is_floor and inner_areas[stands].sum() > 0.5 * inner_areas.sum()
    ):
        things[inside] = 1 + inner
    return things


def _gathered(bounds: Floats, objects: Ints) -> Ints:
    """Each piece's thing. An object is gathered first, so that what stands around it changes nothing within it."""
    groups = np.zeros(len(bounds), int)
    for own in members_of(objects):
        groups[own] = own[0] + _touching(bounds[own], _WITHIN_OBJECT)
    groups = np.unique(groups, return_inverse=True)[1]
    return _touching(_merged(bounds, groups), _BETWEEN_OBJECTS)[groups]


def _touching(bounds: Floats, reach: float) -> Ints:
    """Groups of pieces, merged until none is within reach of another."""
    if len(bounds) == 1:
        return np.zeros(1, int)
    compared, groups = _largest_or_nearest(bounds, _sizes(bounds), _MOST_COMPARED)
    merged = bounds[compared]
    while True:
        sizes, (below, above) = _sizes(merged), np.split(merged, 2, axis=1)
        gaps = (-below[:, None] - above).max(axis=2)
        smaller, larger = np.minimum.outer(sizes, sizes), np.maximum.outer(sizes, sizes)
        allowed = np.maximum(reach * smaller, _CRUMB_GAP * larger * (smaller < _CRUMB * larger))
        count, joined = connected_components(np.maximum(gaps, gaps.T) <= allowed, directed=False)
        if count == len(merged):
            return groups
        groups = joined[groups]
        merged = _merged(bounds, groups)


def _largest_or_nearest(bounds: Floats, weights: Floats, most: int) -> tuple[Ints, Ints]:
    """The `most` weightiest pieces, and for each piece its own place among those, or else the nearest one's."""
    kept = np.argsort(-weights, kind="stable")[:most]
    middles = bounds[:, len(_DIRECTIONS) :] - bounds[:, : len(_DIRECTIONS)]
    places = KDTree(middles[kept]).query(middles)[1]
    places[kept] = np.arange(len(kept))
    return kept, places


def _merged(bounds: Floats, groups: Ints) -> Floats:
    """Bounds are the negated lowest and then the highest extent along each direction, so the maximum joins them."""
    order = np.argsort(groups, kind="stable")
    return np.maximum.reduceat(bounds[order], np.flatnonzero(np.diff(groups[order], prepend=-1)))


def _extents(bounds: Floats) -> Floats:
    return bounds[..., : len(_DIRECTIONS)] + bounds[..., len(_DIRECTIONS) :]


def _sizes(bounds: Floats) -> Floats:
    return _extents(bounds).max(axis=-1)

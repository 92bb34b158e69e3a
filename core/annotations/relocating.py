"""Finding spots and values again on an edited mesh: by the vertices that it has kept, or else by position."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..geometry.origins import REACH
from ..geometry.surface import Surface, SurfacePoints
from ..labels.spots import SNAP, Anchor, Spot, as_position, points_of, spots_at
from .snapshot import Snapshot

# As shares of the diagonal: a new surface may lie one of its faces from the old, but always this far.
LEAST_REACH = 0.005
# Where it is not known which faces are new, only a surface this near is the same one.
TOUCHING = 2e-4


def keys_of(positions: Floats) -> Ints:
    """A number for each (N, 3) position, equal for those that are equal in single precision."""
    bits = (positions.astype(np.float32) + 0).view(np.int32).astype(np.int64)
    keys = bits @ np.random.default_rng(0).integers(1, 2**62, 3)
    return np.asarray(keys ^ keys >> 29)


def face_keys(vertex_keys: Ints, surface: Surface) -> Ints:
    """(T,): a number for each face, equal for faces whose vertices have the same keys."""
    first, second, third = vertex_keys[surface.triangles.T]
    return np.asarray(first + second + third)


def share_kept(before: Snapshot, old_keys: Ints, new_keys: Ints, after: Surface) -> float:
    """The share of `after`'s area that was there before. For a partial snapshot, the share of its faces left."""
    old, new = face_keys(old_keys, before.surface), face_keys(new_keys, after)
    if not len(old) or not after.face_areas.any():
        return 1.0
    return float(
        np.average(np.isin(new, old), weights=after.face_areas) if before.kept is None else np.isin(old, new).mean()
    )


def had_copies(vertices: Ints, keys: Ints, positions: Floats) -> Bools:
    """Whether each of the vertices shares its key with one elsewhere, as after Duplicate in Edit Mode."""
    alike = np.flatnonzero(np.isin(keys, keys[vertices]))
    distinct = np.unique(np.c_[keys[alike], keys_of(positions[alike])], axis=0)[:, 0]
    return np.isin(keys[vertices], distinct[1:][np.diff(distinct) == 0])


def on_vertices(vertices: Floats, spot: Spot, numbers: Sequence[int]) -> Spot:
    """The spot with the same weights, on the vertices of those numbers."""
    anchors = zip(spot.anchors, numbers, strict=True)
    return Spot(tuple(Anchor(number, each.share, as_position(vertices[number])) for each, number in anchors))


def on_kept_faces(
    spots: Sequence[Spot], expected: Floats, old_keys: Ints, new_keys: Ints, surface: Surface
) -> list[Spot | None]:
    """Each spot where its vertex, edge or face is still there, by its vertices' keys, or else None.

    Of copies, the one nearest to its (N, 3) `expected` position.
    """
    is_anchor = np.isin(new_keys, old_keys[points_of(spots).corners])
    around: dict[int, list[dict[int, int]]] = defaultdict(list)  # by key: vertices and faces, as key to number
    for group in (np.flatnonzero(is_anchor)[:, None], surface.triangles[is_anchor[surface.triangles].sum(axis=1) > 1]):
        for keys, numbers in zip(new_keys[group].tolist(), group.tolist(), strict=True):
            for key in keys:
                around[key].append(dict(zip(keys, numbers, strict=True)))
    carried = []
    for spot, position in zip(spots, expected, strict=True):
        keys = [int(old_keys[anchor.vertex]) for anchor in spot.anchors]
        choices = {tuple(each[key] for key in keys) for each in around[keys[0]] if each.keys() >= set(keys)}
        copies = [on_vertices(surface.vertices, spot, numbers) for numbers in sorted(choices)]
        if len(copies) > 1:
            copies.sort(key=lambda copy: (np.linalg.norm(copy.position - position), copy.vertex != spot.vertex))
        carried.append(copies[0] if copies else None)
    return carried


def seated(spots: Sequence[Spot], mesh: Snapshot) -> list[Spot]:
    """The spots, each moved onto one triangle. One inside a quad is on none, once that is split the other way."""
    surface, points = mesh.surface, points_of(spots)
    numbers, positions = np.arange(len(surface.vertices)), points.interpolate(surface.vertices)
    kept = on_kept_faces(spots, positions, numbers, numbers, surface)
    found = by_position(kept, positions, np.ones(len(surface.triangles), bool), mesh, 1)
    return [new or old for new, old in zip(found, spots, strict=True)]


def by_position(
    carried: list[Spot | None], expected: Floats, is_new: Bools, after: Snapshot, reach: float | None = None
) -> list[Spot | None]:
    """`carried`, with each missing spot put on the new face nearest to its `expected` position, if within reach.

    `reach` is a share of the diagonal.
    """
    if not (rows := [row for row, spot in enumerate(carried) if not spot]) or not is_new.any():
        return carried
    faces, numbers = after.surface.part(is_new)
    points = nearest_points(faces, expected[rows])
    if reach is None:
        # A remesh rounds off whatever is thinner than its faces.
        sides = np.sqrt(2 * faces.face_areas)
        usual = float(sides @ faces.face_areas / max(faces.face_areas.sum(), 1e-300)) / after.diagonal
        reach = float(np.clip(1.5 * usual, LEAST_REACH, 2 * REACH))
    is_there = gaps_to(points, faces.vertices, expected[rows]) <= reach * after.diagonal
    return with_found(carried, rows, is_there, SurfacePoints(numbers[points.corners], points.weights), after)


def at_vertices_in_place(carried: list[Spot | None], expected: Floats, after: Snapshot) -> list[Spot | None]:
    """`carried`, with each missing spot put on the vertex at its `expected` position, if there is one."""
    vertices = after.surface.vertices
    if not (rows := [row for row, spot in enumerate(carried) if not spot]) or not len(vertices):
        return carried
    points = nearest_points(Surface(vertices, np.empty((0, 3), int)), expected[rows])
    is_there = gaps_to(points, vertices, expected[rows]) < TOUCHING * after.diagonal / 10
    return with_found(carried, rows, is_there, points, after)


def with_found(
    carried: list[Spot | None], rows: list[int], is_there: Bools, points: SurfacePoints, after: Snapshot
) -> list[Spot | None]:
    """`carried`, with `points` as the spots of those rows, wherever `is_there`."""
    spots = spots_at(after.surface.vertices, points[is_there], SNAP * after.diagonal)
    found = dict(zip(np.array(rows)[is_there].tolist(), spots, strict=True))
    return [found.get(row, spot) for row, spot in enumerate(carried)]


def nearest_points(surface: Surface, positions: Floats) -> SurfacePoints:
    """The point of the surface that is nearest to each of (N, 3) positions."""
    from ..geometry.nearest import Locator

    return Locator(surface).locate(positions)


def gaps_to(points: SurfacePoints, vertices: Floats, positions: Floats) -> Floats:
    """(N,): the distance from each point, on a mesh with those vertices, to its position."""
    return np.asarray(np.linalg.norm(points.interpolate(vertices) - positions, axis=1))


def face_sizes(points: SurfacePoints, vertices: Floats) -> Floats:
    """(N,): the mean side of the face that each point lies on."""
    corners = vertices[points.corners]
    return np.asarray(np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).mean(axis=1))


def is_within_reach(points: SurfacePoints, vertices: Floats, positions: Floats, diagonal: float, reach: float) -> Bools:
    """Whether each point is within a face's size of its position, and within `reach` times the diagonal."""
    limits = np.minimum(np.maximum(face_sizes(points, vertices), LEAST_REACH * diagonal), reach * diagonal)
    return np.asarray(gaps_to(points, vertices, positions) <= limits)


def sampled(surface: Surface, values: Floats, positions: Floats, reach: float = 2 * REACH) -> tuple[Floats, Bools]:
    """A surface's (V, N) values at positions, or zeros at those that are not on it; and which are on it."""
    if not len(surface.triangles):
        return np.zeros((len(positions), values.shape[1]), np.float32), np.zeros(len(positions), bool)
    faces, numbers = surface.part(slice(None))
    points = nearest_points(faces, positions.astype(float))
    is_on = gaps_to(points, faces.vertices, positions) <= reach * faces.diagonal
    return (points.interpolate(values[numbers]) * is_on[:, None]).astype(np.float32), is_on

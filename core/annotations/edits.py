"""What an edit has done to a surface: where each of its points is now, if anywhere."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, transformed
from ..geometry.origins import REACH, Tracer, known_origins, origins_through
from ..geometry.shape import Part
from ..geometry.surface import Surface, SurfacePoints
from ..labels.spots import SNAP, Anchor, Spot, as_position, points_of, spots_at
from .snapshot import Snapshot, diagonal_of

# As shares of the diagonal: a new surface may lie one of its faces from the old, but always this far.
_LEAST_REACH = 0.005
# Where it is not known which faces are new, only a surface this near is the same one.
_TOUCHING = 2e-4


@dataclass(frozen=True, eq=False)
class Edit:
    """This one has left nothing of the surface."""

    before: Snapshot
    after: Snapshot

    # Whether the mesh's vertices, and so its tokens and attributes, are still those that it had.
    keeps_vertices = False
    # Whether `transfer` is better than whatever Blender has made of an attribute.
    resamples = False

    @property
    def linear(self) -> Floats:
        """(3, 3): how it has turned and stretched the mesh, if it has moved all of it alike."""
        return np.eye(3)

    def carry(self, spots: Sequence[Spot], hints: Sequence[Spot | None]) -> list[Spot | None]:
        """The same spots on the edited mesh. `hints` are where tokens say that they are."""
        return [None] * len(spots)

    def transfer(self, values: Floats) -> tuple[Floats, Bools]:
        """(V, N) values of the earlier vertices at the present ones, and which of these are on the earlier surface."""
        count = len(self.after.surface.vertices)
        return np.zeros((count, values.shape[1]), np.float32), np.zeros(count, bool)


class _Moved(Edit):
    """The same vertices and faces."""

    keeps_vertices = True

    @cached_property
    def linear(self) -> Floats:
        known = self.before.known
        return affine(self.before.surface.vertices[known], self.after.surface.vertices[known])[:3, :3]

    def carry(self, spots: Sequence[Spot], hints: Sequence[Spot | None]) -> list[Spot | None]:
        vertices = self.after.surface.vertices
        return [_on(vertices, spot, [anchor.vertex for anchor in spot.anchors]) for spot in spots]

    def transfer(self, values: Floats) -> tuple[Floats, Bools]:
        if self.before.kept is not None:
            values = _sampled(self.before.surface, values, self.after.surface.vertices)[0]
        return values, np.ones(len(values), bool)


class _Remodelled(Edit):
    """Some faces are new. Each vertex says where it came from, by its rest position or else by where it is."""

    keeps_vertices = True

    @cached_property
    def _origins(self) -> tuple[Floats, Floats]:
        """Of the earlier vertices and of the present ones, in one space."""
        before, after = self.before, self.after
        if before.rest is None or after.rest is None:
            return before.surface.vertices, after.surface.vertices
        return known_origins(before.rest, before.surface.vertices), known_origins(after.rest, after.surface.vertices)

    @cached_property
    def _matrix(self) -> Floats:
        unmoved_since_rest = np.array_equal(self._origins[0], self.before.surface.vertices)
        return affine(self._origins[1], self.after.surface.vertices) if unmoved_since_rest else np.eye(4)

    @property
    def linear(self) -> Floats:
        return self._matrix[:3, :3]

    def carry(self, spots: Sequence[Spot], hints: Sequence[Spot | None]) -> list[Spot | None]:
        (old, new), surface, points = self._origins, self.after.surface, points_of(spots)
        unmoved = transformed(points.interpolate(self.before.surface.vertices), self._matrix)
        expected = np.array([hint.position if hint else at for hint, at in zip(hints, unmoved, strict=True)])
        old_keys, new_keys = keys_of(old), keys_of(new)
        carried = _on_kept_faces(spots, expected, old_keys, new_keys, surface)
        had_copies = _had_copies(points.corners[:, 0], old_keys, self.before.surface.vertices)
        for row, (spot, hint) in enumerate(zip(carried, hints, strict=True)):
            if hint and len(hint.anchors) == 1:
                carried[row] = hint  # A label on one vertex is wherever its token is.
            elif spot and had_copies[row] and not np.allclose(spot.position, expected[row]):
                carried[row] = None
        if not (rows := [row for row, spot in enumerate(carried) if not spot]):
            return carried

        # A face that was there before did not replace a spot's own, however near it lies: it is the mattress under a
        # deleted blanket. One that met the spot's own may have, unless the edit has only deleted.
        is_new = ~np.isin(face_keys(new_keys, surface), face_keys(old_keys, self.before.surface))
        is_anchor = np.isin(new_keys, old_keys[points.corners[rows]])
        if only_deleted := not is_new.any():
            is_anchor &= ~np.isin(keys_of(surface.vertices), keys_of(self.before.surface.vertices))
        is_new |= is_anchor[surface.triangles].any(axis=1)
        if not is_new.any():
            return carried
        faces, numbers = surface.part(is_new)
        origins, sought = new[numbers].astype(float), points[np.array(rows)].interpolate(old)
        traced = Tracer(faces, origins).trace(sought, expected[rows])
        is_partly_known = self.before.kept is not None and _share_kept(self.before, old_keys, new_keys, surface) > 0.5
        reach = _TOUCHING if is_partly_known else REACH
        is_there = _is_within_reach(traced, origins, sought, diagonal_of(old[self.before.known]), reach)

        # Decimate and Weld slide vertices along a surface that stays where it is. There, position tells more.
        nearest = _nearest(faces, unmoved[rows])
        slide, gap = (_gaps(each, faces.vertices, unmoved[rows]) for each in (traced, nearest))
        stayed = _is_within_reach(nearest, faces.vertices, unmoved[rows], self.after.diagonal, reach)
        stayed &= _gaps(nearest, origins, sought) < _face_sizes(nearest, origins)
        stayed &= ~is_there | (gap < 0.7 * slide)
        is_there |= stayed
        traced.corners[stayed], traced.weights[stayed] = nearest.corners[stayed], nearest.weights[stayed]
        carried = _with_found(
            carried, rows, is_there, SurfacePoints(numbers[traced.corners], traced.weights), self.after
        )
        if only_deleted or self.before.is_from_file:
            return carried
        # Simplifying takes away seams and slivers, which lay on the surface that is left.
        return _by_position(carried, unmoved, np.ones(len(surface.triangles), bool), self.after, _LEAST_REACH)

    def transfer(self, values: Floats) -> tuple[Floats, Bools]:
        return _sampled(Surface(self._origins[0], self.before.surface.triangles), values, self._origins[1])


@dataclass(frozen=True, eq=False)
class _Replaced(Edit):
    """A new mesh of the surface, which lies where `matrix` puts the old one."""

    matrix: Floats
    reach: float | None = None

    resamples = True

    @property
    def linear(self) -> Floats:
        return self.matrix[:3, :3]

    def carry(self, spots: Sequence[Spot], hints: Sequence[Spot | None]) -> list[Spot | None]:
        old, surface = transformed(self.before.surface.vertices, self.matrix), self.after.surface
        expected, old_keys, new_keys = points_of(spots).interpolate(old), keys_of(old), keys_of(surface.vertices)
        carried = _on_kept_faces(spots, expected, old_keys, new_keys, surface)
        is_new = ~np.isin(face_keys(new_keys, surface), face_keys(old_keys, self.before.surface))
        return _by_position(carried, expected, is_new, self.after, self.reach)

    def transfer(self, values: Floats) -> tuple[Floats, Bools]:
        old = Surface(transformed(self.before.surface.vertices, self.matrix), self.before.surface.triangles)
        return _sampled(old, values, self.after.surface.vertices, 2 * (self.reach or REACH))


class _Applied(Edit):
    """The mesh is now what the object's modifiers showed."""

    @cached_property
    def _part(self) -> Part:
        mesh, stages = self.before.surface, self.before.stages
        return Part("", np.eye(4), mesh, stages[-1].surface, origins_through(mesh, stages))

    def carry(self, spots: Sequence[Spot], hints: Sequence[Spot | None]) -> list[Spot | None]:
        everywhere = np.ones(len(self.after.surface.triangles), bool)
        return _by_position([None] * len(spots), self._part.carry(points_of(spots)), everywhere, self.after)

    def transfer(self, values: Floats) -> tuple[Floats, Bools]:
        assert self._part.origins is not None
        shown = _sampled(self.before.surface, values, self._part.origins, np.inf)[0]
        return _sampled(self._part.shown, shown, self.after.surface.vertices)


def edit_between(before: Snapshot, after: Snapshot, kept_attributes: bool) -> Edit:
    """Works out what kind of edit it was."""
    same_faces = before.topology == after.topology
    if kept_attributes and same_faces and _same_rest(before, after):
        return _Moved(before, after)
    if before.stages and _is_same_mesh(before.stages[-1].surface, after.surface):
        return _Applied(before, after)
    copied = _copied_from(before, after) if kept_attributes else None
    if kept_attributes and copied is None:
        return _Remodelled(before, after)
    if (matrix := _placement(before, after, copied)) is not None:
        return _Replaced(before, after, matrix)
    # Loose triangles have the same vertex numbers in any order.
    if same_faces and after.surface.triangles.size > 2 * len(after.surface.vertices):
        return _Moved(before, after)
    # Copies that hardly ever coincide come from a finer mesh, and are near enough.
    if copied and _has_distinct_origins(after):
        return _Remodelled(before, after)
    return Edit(before, after)


def join_of(part: Snapshot, whole: Snapshot) -> Edit:
    """For an object that has gone, and a mesh that it may have been joined into."""
    return _Replaced(part, whole, np.linalg.pinv(whole.matrix) @ part.matrix, _LEAST_REACH / 2)


def keys_of(positions: Floats) -> Ints:
    """A number for each (N, 3) position, equal for those that are equal in single precision."""
    bits = (positions.astype(np.float32) + 0).view(np.int32).astype(np.int64)
    keys = bits @ np.random.default_rng(0).integers(1, 2**62, 3)
    return np.asarray(keys ^ keys >> 29)


def face_keys(vertex_keys: Ints, surface: Surface) -> Ints:
    first, second, third = vertex_keys[surface.triangles.T]
    return np.asarray(first + second + third)


def _same_rest(before: Snapshot, after: Snapshot) -> bool:
    if before.rest is None or after.rest is None:
        return True
    return np.array_equal(before.rest[before.known], after.rest[before.known])


def _is_same_mesh(first: Surface, second: Surface) -> bool:
    """In any order of the vertices."""
    if first.vertices.shape != second.vertices.shape or not len(first.vertices):
        return False
    ordered = np.sort(first.vertices, axis=0), np.sort(second.vertices, axis=0)
    return bool(np.allclose(*ordered, rtol=0, atol=_TOUCHING * diagonal_of(first.vertices)))


def _share_kept(before: Snapshot, old_keys: Ints, new_keys: Ints, after: Surface) -> float:
    """Of the present surface, by area, what was there before. Of a partial snapshot's faces, those still there."""
    old, new = face_keys(old_keys, before.surface), face_keys(new_keys, after)
    if not len(old) or not after.face_areas.any():
        return 1.0
    return float(
        np.average(np.isin(new, old), weights=after.face_areas) if before.kept is None else np.isin(old, new).mean()
    )


def _has_distinct_origins(snapshot: Snapshot) -> bool:
    """Whether nearly all of its faces came from three different points."""
    assert snapshot.rest is not None
    return bool(np.mean(Surface(snapshot.rest, snapshot.surface.triangles).face_areas > 0) > 0.9)


def _had_copies(vertices: Ints, keys: Ints, positions: Floats) -> Bools:
    """Whether each shares its key with a vertex elsewhere, as after Duplicate in Edit Mode."""
    alike = np.flatnonzero(np.isin(keys, keys[vertices]))
    distinct = np.unique(np.c_[keys[alike], keys_of(positions[alike])], axis=0)[:, 0]
    return np.isin(keys[vertices], distinct[1:][np.diff(distinct) == 0])


def _copied_from(before: Snapshot, after: Snapshot) -> tuple[Floats, Floats] | None:
    """Voxel Remesh gives each new vertex the attributes of the nearest old one, which say only roughly where it is.

    If that may be what has happened: the positions of some old vertices, and those of their copies.
    """
    if before.rest is None or after.rest is None or not len(before.rest) or not len(after.rest):
        return None
    old_keys, new_keys = keys_of(before.rest), keys_of(after.rest)
    order = np.argsort(old_keys)
    sources = order[np.searchsorted(old_keys, new_keys, sorter=order).clip(max=len(order) - 1)]
    is_copy = old_keys[sources] == new_keys
    if not (is_copy.all() if before.kept is None else is_copy.any()):
        return None
    old, new = before.surface.vertices[sources[is_copy]], after.surface.vertices[is_copy]
    if (old == new).all(axis=1).mean() > 0.1:
        return None
    if _share_kept(before, old_keys, new_keys, after.surface) > 0.5 and (
        before.kept is None or _has_distinct_origins(after)
    ):
        return None
    return old.astype(float), new.astype(float)


def _placement(before: Snapshot, after: Snapshot, copied: tuple[Floats, Floats] | None) -> Floats | None:
    from ..geometry.alignment import alignment, similarity  # scipy: Blender imports this module at start-up.

    if not len(before.surface.triangles) or not len(after.surface.triangles):
        return None
    # The surface has stayed where it was in the object, or else in the world.
    likely = [np.eye(4)]
    if not np.array_equal(before.matrix, after.matrix):
        likely.append(np.linalg.pinv(after.matrix) @ before.matrix)
    if copied:
        likely.append(similarity(*copied))
        misses = [np.linalg.norm(transformed(copied[0], each) - copied[1], axis=1).mean() for each in likely]
        likely = [each for each, miss in zip(likely, misses, strict=True) if miss <= 1.5 * min(misses)]
    return alignment(before.surface.part(slice(None))[0], after.surface.part(slice(None))[0], likely)


def affine(before: Floats, after: Floats) -> Floats:
    """The (4, 4) matrix that has moved all (N, 3) points, as applying a transform does. The identity if none has."""
    every = slice(None, None, len(before) // 2000 + 1)
    before, after = before[every].astype(float), after[every].astype(float)
    if np.array_equal(before, after):
        return np.eye(4)
    start, end = before.mean(axis=0), after.mean(axis=0)
    sizes, axes = np.linalg.eigh((before - start).T @ (before - start))
    images = (after - end).T @ (before - start) @ axes / np.maximum(sizes, 1e-300)
    if sizes[1] <= 1e-9 * sizes[2]:
        return np.eye(4)
    if sizes[0] <= 1e-9 * sizes[2]:  # A flat mesh's third direction turns with the other two.
        axes[:, 0], across = np.cross(axes[:, 1], axes[:, 2]), np.cross(images[:, 1], images[:, 2])
        images[:, 0] = across / np.sqrt(max(float(np.linalg.norm(across)), 1e-300))
    matrix = np.eye(4)
    matrix[:3, :3] = images @ axes.T
    matrix[:3, 3] = end - matrix[:3, :3] @ start
    is_exact = np.allclose(transformed(before, matrix), after, rtol=1e-6, atol=1e-4 * diagonal_of(after))
    return matrix if is_exact and np.linalg.matrix_rank(matrix[:3, :3]) == 3 else np.eye(4)


def _on(vertices: Floats, spot: Spot, numbers: Sequence[int]) -> Spot:
    """The same blend of other vertices."""
    anchors = zip(spot.anchors, numbers, strict=True)
    return Spot(tuple(Anchor(number, each.share, as_position(vertices[number])) for each, number in anchors))


def _on_kept_faces(
    spots: Sequence[Spot], expected: Floats, old_keys: Ints, new_keys: Ints, surface: Surface
) -> list[Spot | None]:
    """The spots whose vertex, edge or face is still there, by its vertices' keys. Of copies, the nearest."""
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
        copies = [_on(surface.vertices, spot, numbers) for numbers in sorted(choices)]
        if len(copies) > 1:
            copies.sort(key=lambda copy: (np.linalg.norm(copy.position - position), copy.vertex != spot.vertex))
        carried.append(copies[0] if copies else None)
    return carried


def _by_position(
    carried: list[Spot | None], expected: Floats, is_new: Bools, after: Snapshot, reach: float | None = None
) -> list[Spot | None]:
    """Fills in those that are missing, from the new faces. `reach` is a share of the diagonal."""
    if not (rows := [row for row, spot in enumerate(carried) if not spot]) or not is_new.any():
        return carried
    faces, numbers = after.surface.part(is_new)
    points = _nearest(faces, expected[rows])
    if reach is None:
        # A remesh rounds off whatever is thinner than its faces.
        sides = np.sqrt(2 * faces.face_areas)
        usual = float(sides @ faces.face_areas / max(faces.face_areas.sum(), 1e-300)) / after.diagonal
        reach = float(np.clip(1.5 * usual, _LEAST_REACH, 2 * REACH))
    is_there = _gaps(points, faces.vertices, expected[rows]) <= reach * after.diagonal
    return _with_found(carried, rows, is_there, SurfacePoints(numbers[points.corners], points.weights), after)


def _with_found(
    carried: list[Spot | None], rows: list[int], is_there: Bools, points: SurfacePoints, after: Snapshot
) -> list[Spot | None]:
    spots = spots_at(after.surface.vertices, points[is_there], SNAP * after.diagonal)
    found = dict(zip(np.array(rows)[is_there].tolist(), spots, strict=True))
    return [found.get(row, spot) for row, spot in enumerate(carried)]


def _nearest(surface: Surface, positions: Floats) -> SurfacePoints:
    from ..geometry.nearest import Locator

    return Locator(surface).locate(positions)


def _gaps(points: SurfacePoints, vertices: Floats, positions: Floats) -> Floats:
    return np.asarray(np.linalg.norm(points.interpolate(vertices) - positions, axis=1))


def _face_sizes(points: SurfacePoints, vertices: Floats) -> Floats:
    corners = vertices[points.corners]
    return np.asarray(np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).mean(axis=1))


def _is_within_reach(
    points: SurfacePoints, vertices: Floats, positions: Floats, diagonal: float, reach: float
) -> Bools:
    limits = np.minimum(np.maximum(_face_sizes(points, vertices), _LEAST_REACH * diagonal), reach * diagonal)
    return np.asarray(_gaps(points, vertices, positions) <= limits)


def _sampled(surface: Surface, values: Floats, positions: Floats, reach: float = 2 * REACH) -> tuple[Floats, Bools]:
    """A surface's (V, N) values at positions, or zeros at those that are not on it; and which are on it."""
    if not len(surface.triangles):
        return np.zeros((len(positions), values.shape[1]), np.float32), np.zeros(len(positions), bool)
    faces, numbers = surface.part(slice(None))
    points = _nearest(faces, positions.astype(float))
    is_on = _gaps(points, faces.vertices, positions) <= reach * faces.diagonal
    return (points.interpolate(values[numbers]) * is_on[:, None]).astype(np.float32), is_on

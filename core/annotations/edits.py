"""What an edit has done to a surface: where each of its points is now, if anywhere."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, matrix_taking, transformed
from ..geometry.origins import REACH, Stage, Tracer, known_origins, origins_through
from ..geometry.shape import Part
from ..geometry.surface import Surface, SurfacePoints
from ..labels.spots import Spot, points_of
from .relocating import (
    LEAST_REACH,
    TOUCHING,
    at_vertices_in_place,
    by_position,
    face_keys,
    face_sizes,
    gaps_to,
    had_copies,
    is_within_reach,
    keys_of,
    nearest_points,
    on_kept_faces,
    on_vertices,
    sampled,
    share_kept,
    with_found,
)
from .snapshot import Snapshot, diagonal_of


@dataclass(frozen=True, eq=False)
class Edit:
    """Carries spots and values from a mesh before an edit to the mesh after. This base class loses them all."""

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
        """Each spot on the edited mesh, or None if it is lost. `hints` are where tokens say that they are."""
        return [None] * len(spots)

    def transfer(self, values: Floats) -> tuple[Floats, Bools]:
        """(V, N) values of the earlier vertices at the present ones, and which of these are on the earlier surface."""
        count = len(self.after.surface.vertices)
        return np.zeros((count, values.shape[1]), np.float32), np.zeros(count, bool)


class Moved(Edit):
    """An edit that kept the same vertices and faces, and at most moved them."""

    keeps_vertices = True

    @cached_property
    def linear(self) -> Floats:
        known = self.before.known
        return affine(self.before.surface.vertices[known], self.after.surface.vertices[known])[:3, :3]

    def carry(self, spots: Sequence[Spot], hints: Sequence[Spot | None]) -> list[Spot | None]:
        vertices = self.after.surface.vertices
        return [on_vertices(vertices, spot, [anchor.vertex for anchor in spot.anchors]) for spot in spots]

    def transfer(self, values: Floats) -> tuple[Floats, Bools]:
        if self.before.kept is not None:
            values = sampled(self.before.surface, values, self.after.surface.vertices)[0]
        return values, np.ones(len(values), bool)


class Remodelled(Edit):
    """An edit that made new faces. Each vertex says where it came from, by its rest position or else its place."""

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
        (old, new), vertices = self._origins, self.after.surface.vertices
        if not np.array_equal(old, self.before.surface.vertices):
            return np.eye(4)
        if not self.before.is_from_file:
            return affine(new, vertices)
        # Without the add-on it may have been simplified as well, which slides some vertices.
        is_old = np.isin(self._keys[1], self._keys[0])
        matrix = affine(new[is_old], vertices[is_old], 0.7)
        return affine(new, vertices) if np.array_equal(matrix, np.eye(4)) else matrix  # Too few may be left.

    @property
    def linear(self) -> Floats:
        return self._matrix[:3, :3]

    def carry(self, spots: Sequence[Spot], hints: Sequence[Spot | None]) -> list[Spot | None]:
        points, (old_keys, new_keys) = points_of(spots), self._keys
        unmoved = transformed(points.interpolate(self.before.surface.vertices), self._matrix)
        expected = np.array([hint.position if hint else at for hint, at in zip(hints, unmoved, strict=True)])
        # A label on one vertex is wherever its token is.
        tokens = [hint if hint and len(hint.anchors) == 1 else None for hint in hints]
        kept = on_kept_faces(spots, expected, old_keys, new_keys, self.after.surface)
        may_be_copies = had_copies(points.corners[:, 0], old_keys, self.before.surface.vertices)
        carried = []
        for token, spot, position, may_be_copy in zip(tokens, kept, unmoved, may_be_copies, strict=True):
            found, is_doubtful = token or spot, self._is_simplified or (may_be_copy and not token)
            carried.append(None if found and is_doubtful and not np.allclose(found.position, position) else found)
        if rows := [row for row, spot in enumerate(carried) if not spot]:
            carried = self._traced(carried, rows, points[np.array(rows)], unmoved, expected[rows])
        carried = [spot or token for spot, token in zip(carried, tokens, strict=True)]
        return at_vertices_in_place(carried, unmoved, self.after)  # Rounding gives a seam's vertices different keys.

    @cached_property
    def _keys(self) -> tuple[Ints, Ints]:
        return keys_of(self._origins[0]), keys_of(self._origins[1])

    @cached_property
    def _is_unmoved(self) -> Bools:
        """Of each vertex, except as all have been moved alike."""
        vertices = self.after.surface.vertices
        if np.array_equal(self._matrix, np.eye(4)):
            return np.isin(keys_of(vertices), keys_of(self.before.surface.vertices))
        misses = np.linalg.norm(transformed(self._origins[1], self._matrix) - vertices, axis=1)
        return np.asarray(misses < TOUCHING * self.after.diagonal)

    @cached_property
    def _is_simplified(self) -> bool:
        """Decimate and Weld slide vertices along a surface that stays where it is."""
        old, new = self._origins
        if not 0 < len(new) < len(old) or self._is_unmoved.mean() > 0.1:
            return len(new) < len(old)
        # All have moved. If they are still the old vertices, that is a deformation.
        some = new[:: len(new) // 500 + 1].astype(float)
        gaps = gaps_to(nearest_points(Surface(old, np.empty((0, 3), int)), some), old, some)
        return bool(np.mean(gaps < TOUCHING * diagonal_of(old)) < 0.8)

    def _traced(
        self, carried: list[Spot | None], rows: list[int], points: SurfacePoints, unmoved: Floats, expected: Floats
    ) -> list[Spot | None]:
        """Fills in those rows, which are the spots whose own faces have changed."""
        (old, new), (old_keys, new_keys), surface = self._origins, self._keys, self.after.surface
        # A face that was there before did not replace a spot's own, however near it lies: it is the mattress under a
        # deleted blanket. One that met the spot's own may have.
        is_new = ~np.isin(face_keys(new_keys, surface), face_keys(old_keys, self.before.surface))
        only_deleted = not is_new.any()
        # A copy that was made earlier in Edit Mode has the same origins, but stood elsewhere.
        is_anchor = np.isin(new_keys, old_keys[points.corners])
        if np.array_equal(self._matrix, np.eye(4)):
            at_anchors = np.isin(
                keys_of(surface.vertices), keys_of(self.before.surface.vertices[points.corners.ravel()])
            )
            is_anchor &= at_anchors | ~self._is_unmoved
        is_anchor |= self._is_simplified & ~self._is_unmoved
        if not (is_candidate := is_new | is_anchor[surface.triangles].any(axis=1)).any():
            return carried
        faces, numbers = surface.part(is_candidate)
        origins, sought = new[numbers].astype(float), points.interpolate(old)
        traced = Tracer(faces, origins).trace_on_faces(points, old, expected)
        is_partly_known = self.before.kept is not None and share_kept(self.before, old_keys, new_keys, surface) > 0.5
        reach = TOUCHING if is_partly_known else LEAST_REACH if only_deleted else REACH
        is_there = is_within_reach(traced, origins, sought, diagonal := diagonal_of(old[self.before.known]), reach)

        # Where vertices have slid, the old position tells more than the origins do.
        nearest = nearest_points(faces, unmoved[rows])
        slide, gap = (gaps_to(each, faces.vertices, unmoved[rows]) for each in (traced, nearest))
        stayed = is_within_reach(nearest, faces.vertices, unmoved[rows], self.after.diagonal, reach)
        stayed &= gaps_to(nearest, origins, sought) < np.maximum(face_sizes(nearest, origins), REACH * diagonal)
        stayed &= ~is_there | (self._is_simplified & (gap < 0.7 * slide))
        traced.corners[stayed], traced.weights[stayed] = nearest.corners[stayed], nearest.weights[stayed]
        found = SurfacePoints(numbers[traced.corners], traced.weights)
        carried = with_found(carried, rows, is_there | stayed, found, self.after)
        if only_deleted or is_partly_known or not self._is_simplified or self._is_unmoved.mean() < 0.1:
            return carried
        # Simplifying takes away seams and slivers, which lay on the surface that is left.
        strays = {
            row
            for row in rows
            if not (spot := carried[row]) or math.dist(spot.position, unmoved[row]) > LEAST_REACH * self.after.diagonal
        }
        sought_again = [None if row in strays else spot for row, spot in enumerate(carried)]
        in_place = by_position(sought_again, unmoved, np.ones(len(surface.triangles), bool), self.after, LEAST_REACH)
        return [new or old for new, old in zip(in_place, carried, strict=True)]

    def transfer(self, values: Floats) -> tuple[Floats, Bools]:
        return sampled(Surface(self._origins[0], self.before.surface.triangles), values, self._origins[1])


@dataclass(frozen=True, eq=False)
class Replaced(Edit):
    """An edit that made a new mesh of the surface, which lies where the (4, 4) `matrix` puts the old one."""

    matrix: Floats
    reach: float | None = None

    resamples = True

    @property
    def linear(self) -> Floats:
        return self.matrix[:3, :3]

    def carry(self, spots: Sequence[Spot], hints: Sequence[Spot | None]) -> list[Spot | None]:
        old, surface = transformed(self.before.surface.vertices, self.matrix), self.after.surface
        expected, old_keys, new_keys = points_of(spots).interpolate(old), keys_of(old), keys_of(surface.vertices)
        carried = on_kept_faces(spots, expected, old_keys, new_keys, surface)
        is_new = ~np.isin(face_keys(new_keys, surface), face_keys(old_keys, self.before.surface))
        carried = by_position(carried, expected, is_new, self.after, self.reach)
        carried = at_vertices_in_place(carried, expected, self.after)  # A vertex may have no face.
        if self.reach is not None or all(carried):
            return carried
        # Exporters drop such a vertex. No face has gone with it, so any that is near will do.
        had_face = np.isin(points_of(spots).corners[:, 0], self.before.surface.triangles)
        others = [spot or (old if faced else None) for spot, old, faced in zip(carried, spots, had_face, strict=True)]
        nearby = by_position(others, expected, np.ones(len(surface.triangles), bool), self.after, LEAST_REACH)
        return [spot if faced else near for spot, near, faced in zip(carried, nearby, had_face, strict=True)]

    def transfer(self, values: Floats) -> tuple[Floats, Bools]:
        old = Surface(transformed(self.before.surface.vertices, self.matrix), self.before.surface.triangles)
        return sampled(old, values, self.after.surface.vertices, 2 * (self.reach or REACH))


class Applied(Edit):
    """An edit that applied the modifiers: the mesh is now what they showed."""

    def carry(self, spots: Sequence[Spot], hints: Sequence[Spot | None]) -> list[Spot | None]:
        everywhere = np.ones(len(self.after.surface.triangles), bool)
        return by_position(
            [None] * len(spots),
            carried_through(self.before.surface, self.before.stages, points_of(spots)),
            everywhere,
            self.after,
        )

    def transfer(self, values: Floats) -> tuple[Floats, Bools]:
        mesh, stages = self.before.surface, self.before.stages
        shown = sampled(mesh, values, origins_through(mesh, stages), np.inf)[0]
        return sampled(stages[-1].surface, shown, self.after.surface.vertices)


def carried_through(mesh: Surface, stages: Sequence[Stage], points: SurfacePoints) -> Floats:
    """(N, 3): where points of the mesh end up after the last stage of its modifiers."""
    before, positions = mesh, points.interpolate(mesh.vertices)
    for surface, origins in stages:
        if origins is not None:
            is_only_moved = origins.shape == mesh.vertices.shape and np.array_equal(origins, mesh.vertices)
            positions = Part("", np.eye(4), mesh, surface, None if is_only_moved else origins).carry(points)
        elif len(surface.vertices) == len(before.vertices) and len(before.vertices):
            positions = positions + nearest_points(before, positions).interpolate(surface.vertices - before.vertices)
        before = surface
    return positions


def affine(before: Floats, after: Floats, share: float = 1.0) -> Floats:
    """The (4, 4) matrix that has moved that share of (N, 3) points, as applying a transform does. Else the identity."""
    every = slice(None, None, len(before) // 2000 + 1)
    before, after = before[every].astype(float), after[every].astype(float)
    if np.array_equal(before, after):
        return np.eye(4)
    chosen = np.arange(len(before))
    for _ in range(1 if share == 1 else 8):
        matrix = _fitted(before[chosen], after[chosen])
        misses = np.linalg.norm(transformed(before, matrix) - after, axis=1)
        chosen = np.flatnonzero(misses <= np.quantile(misses, share))
    is_exact = misses[chosen].max() <= 2e-4 * diagonal_of(after) + 2e-6 * np.abs(after).max()
    return matrix if is_exact and np.linalg.matrix_rank(matrix[:3, :3]) == 3 else np.eye(4)


def _fitted(before: Floats, after: Floats) -> Floats:
    start, end = before.mean(axis=0), after.mean(axis=0)
    sizes, axes = np.linalg.eigh((before - start).T @ (before - start))
    if sizes[1] <= 1e-9 * sizes[2]:
        return np.eye(4)
    images = (after - end).T @ (before - start) @ axes / np.maximum(sizes, 1e-9 * sizes[2])
    if sizes[0] <= 1e-9 * sizes[2]:  # A flat mesh's third direction turns with the other two.
        axes[:, 0], across = np.cross(axes[:, 1], axes[:, 2]), np.cross(images[:, 1], images[:, 2])
        images[:, 0] = across / np.sqrt(max(float(np.linalg.norm(across)), 1e-300))
    return matrix_taking(start, end, images @ axes.T)

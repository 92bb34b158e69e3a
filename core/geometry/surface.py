"""The one geometry type, and points on it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, dot, unit
from ..errors import SoftnessError
from .appearance import Appearance

# Faces are taken this many at a time, which keeps the temporary arrays in the processor's cache.
CHUNK = 1 << 14


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles as their author made them: loose parts, holes and flipped faces are ordinary."""

    vertices: Floats  # (V, 3)
    triangles: Ints  # (T, 3)
    appearance: Appearance | None = None  # only of a whole shape that is to be measured

    @classmethod
    def joined(cls, parts: Sequence["Surface"]) -> "Surface":
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
        return cls(
            np.concatenate([part.vertices for part in parts]),
            np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=False)]),
        )

    @cached_property
    def area_vectors(self) -> Floats:
        """(T, 3): each face's normal times its area."""
        vectors = np.empty((len(self.triangles), 3), np.result_type(self.vertices, np.float32))
        for faces, (first, second, third) in self._corners():
            (x, y, z), (u, v, w) = (second - first).T, (third - first).T
            vectors[faces, 0], vectors[faces, 1], vectors[faces, 2] = y * w - z * v, z * u - x * w, x * v - y * u
        vectors /= 2
        return vectors

    @cached_property
    def face_areas(self) -> Floats:
        return np.sqrt(dot(self.area_vectors, self.area_vectors))

    @cached_property
    def face_normals(self) -> Floats:
        return unit(self.area_vectors)

    @cached_property
    def face_centres(self) -> Floats:
        centres = np.empty((len(self.triangles), 3), np.result_type(self.vertices, np.float32))
        for faces, (first, second, third) in self._corners():
            centres[faces] = (first + second + third) / 3
        return centres

    @cached_property
    def corner_angles(self) -> Floats:
        """(T, 3): the angle at each corner, in radians."""
        corners = self.vertices.take(self.triangles, axis=0)
        sides = np.roll(corners, -1, axis=1) - corners
        return np.arctan2(2 * self.face_areas[:, None], -dot(sides, np.roll(sides, 1, axis=1)))

    @cached_property
    def vertex_normals(self) -> Floats:
        """(V, 3): the angle-weighted sum of the normals around each vertex."""
        sums = [self.sum_at_vertices(self.corner_angles * axis[:, None]) for axis in self.face_normals.T]
        return unit(np.stack(sums, axis=1))

    @cached_property
    def bounds(self) -> Floats:
        """(2, 3): the lowest and highest coordinates. Vertices without a face do not count."""
        used = np.zeros(len(self.vertices), bool)
        used[self.triangles] = True
        return np.array([(values.min(), values.max()) for values in (axis[used] for axis in self.vertices.T)]).T

    @property
    def extents(self) -> Floats:
        """(3,): the sides of the bounding box."""
        return self.bounds[1] - self.bounds[0]

    @property
    def diagonal(self) -> float:
        return float(np.linalg.norm(self.extents))

    @cached_property
    def digest(self) -> str:
        """A hash of the vertices, in single precision, and of the triangles."""
        digest = hashlib.sha256(np.ascontiguousarray(self.vertices, np.float32).data)
        digest.update(np.ascontiguousarray(self.triangles, np.int32).data)
        return digest.hexdigest()[:32]

    @property
    def invariants(self) -> list[float]:
        """Two numbers that moving, turning, scaling and renumbering leave alone."""
        shares = self.face_areas / self.face_areas.sum()
        offsets = self.face_centres - shares @ self.face_centres
        return [float(np.sqrt(shares).sum()), float(shares @ (offsets**2).sum(axis=1) / self.face_areas.sum())]

    def part(self, faces: Bools | Ints | slice) -> tuple["Surface", Ints]:
        """Those faces with only their own vertices, and the number that each of these has here."""
        triangles, is_used = self.triangles[faces], np.zeros(len(self.vertices), bool)
        is_used[triangles] = True
        if is_used.all():
            return Surface(np.array(self.vertices, float), triangles), np.arange(len(is_used))
        used, renumbered = np.flatnonzero(is_used), np.empty(len(is_used), np.intp)
        renumbered[used] = np.arange(len(used))
        return Surface(self.vertices.take(used, axis=0).astype(float), renumbered.take(triangles)), used

    def check_has_area(self) -> None:
        if not self.face_areas.any():
            raise SoftnessError("The mesh has no faces with any area")

    def sum_at_vertices(self, by_corner: Floats) -> Floats:
        """Add up (T, 3) values at the vertex of each corner."""
        return np.bincount(self.triangles.ravel(), by_corner.ravel(), len(self.vertices)).astype(float)

    def _corners(self) -> Iterator[tuple[slice, Floats]]:
        """Some faces at a time, with their (3, F, 3) first, second and third corners."""
        for start in range(0, len(self.triangles), CHUNK):
            yield (faces := slice(start, start + CHUNK)), self.vertices.take(self.triangles[faces].T, axis=0)


@dataclass(frozen=True, eq=False)
class SurfacePoints:
    """Points anywhere on a surface, in barycentric coordinates: each is a blend of three of its vertices."""

    corners: Ints  # (N, 3)
    weights: Floats  # (N, 3), rows add up to 1

    @classmethod
    def at_vertices(cls, indices: Ints) -> "SurfacePoints":
        return cls(np.repeat(indices[:, None], 3, axis=1), np.tile([1.0, 0.0, 0.0], (len(indices), 1)))

    def __len__(self) -> int:
        return len(self.corners)

    def __getitem__(self, chosen: slice | Ints | Bools) -> "SurfacePoints":
        return SurfacePoints(self.corners[chosen], self.weights[chosen])

    def interpolate(self, by_vertex: Floats) -> Floats:
        """The value of a (V, ...) array at each point."""
        return np.einsum("nc,nc...->n...", self.weights, by_vertex.take(self.corners, axis=0))

"""Finding the point of a surface that is nearest to a position."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Ints, dot
from .sampling import sample_by_area
from .surface import Surface, SurfacePoints

_SAMPLES = 100_000
_CANDIDATES = 16
_CHUNK = 20_000
# Nearer than this share of the diagonal, a position is the vertex itself.
_SAME_PLACE = 2e-6


def workers_for(positions: Floats) -> int:
    """The `workers` for a KDTree's search of these positions. Starting threads takes longer than a small one."""
    return -1 if len(positions) > 5000 else 1


class Locator:
    """Finds the nearest points of a surface.

    It searches the faces around the nearest samples, so the answer is exact to within their spacing. `extra` gives the
    vertices further coordinates, (V, N), which the positions that are sought then have too.
    """

    def __init__(self, surface: Surface, extra: Floats | None = None) -> None:
        self._surface = surface
        self._vertices = surface.vertices if extra is None else np.c_[surface.vertices, extra]
        self._vertex_tree = _tree_of(self._vertices)

    def locate(self, positions: Floats) -> SurfacePoints:
        """The point of the surface nearest to each of (N, 3) positions."""
        distances, vertices = self._vertex_tree.query(positions, workers=workers_for(positions))
        points = SurfacePoints.at_vertices(vertices)
        if not self._surface.face_areas.any():
            return points
        between = np.flatnonzero(distances > _SAME_PLACE * self._surface.diagonal)
        for start in range(0, len(between), _CHUNK):
            chunk = between[start : start + _CHUNK]
            points.corners[chunk], points.weights[chunk] = self._on_faces(positions[chunk])
        return points

    def prepare(self) -> None:
        """Do now what the first search between vertices would wait for."""
        if self._surface.face_areas.any():
            _ = self._face_index

    @cached_property
    def _face_index(self) -> tuple[KDTree, Ints]:
        surface = self._surface
        samples, faces = sample_by_area(surface, _SAMPLES)
        positions = np.r_[samples.interpolate(self._vertices), self._vertices[surface.triangles].mean(axis=1)]
        return _tree_of(positions), np.r_[faces, np.arange(len(surface.triangles))]

    def _on_faces(self, positions: Floats) -> tuple[Ints, Floats]:
        tree, faces = self._face_index
        candidates = faces[tree.query(positions, _CANDIDATES, workers=workers_for(positions))[1]]
        # On a coarse mesh most of the samples lie on the same few faces, and each is tried once.
        rows, face_count = np.arange(len(positions), dtype=np.int64), len(self._surface.triangles)
        pairs, slots = np.unique((rows[:, None] * face_count + candidates).ravel(), return_inverse=True)
        corners = self._surface.triangles[pairs % face_count]
        weights, squared_distances = _nearest_to_origin(self._vertices[corners] - positions[pairs // face_count, None])
        slots = slots.reshape(candidates.shape)
        best = slots[rows, squared_distances[slots].argmin(axis=1)]
        return corners[best], weights[best]


def _tree_of(points: Floats) -> KDTree:
    # With compact nodes, a search from far off a flat surface takes many times as long.
    return KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)


def _nearest_to_origin(triangles: Floats) -> tuple[Floats, Floats]:
    """For (..., 3, D) triangles, the weights of the point nearest to the origin, and its squared distance."""
    sides = np.roll(triangles, -1, axis=-2) - triangles
    along = np.clip(-dot(triangles, sides) / np.maximum(dot(sides, sides), 1e-300), 0, 1)[..., None]
    on_sides = (1 - along) * np.eye(3) + along * np.roll(np.eye(3), -1, axis=0)

    start, u, v = triangles[..., 0, :], sides[..., 0, :], -sides[..., 2, :]
    uu, uv, vv, along_u, along_v = dot(u, u), dot(u, v), dot(v, v), -dot(start, u), -dot(start, v)
    second, third = vv * along_u - uv * along_v, uu * along_v - uv * along_u
    areas = np.maximum(np.stack([uu * vv - uv * uv - second - third, second, third], axis=-1), 0) + 1e-300
    # Clamping keeps this candidate on the triangle; where it had to, a side is nearer.
    inside = areas / areas.sum(axis=-1, keepdims=True)

    candidates = np.concatenate([on_sides, inside[..., None, :]], axis=-2)
    points = candidates @ triangles
    squared_distances = dot(points, points)
    best = squared_distances.argmin(axis=-1)[..., None, None]
    return np.take_along_axis(candidates, best, axis=-2)[..., 0, :], squared_distances.min(axis=-1)

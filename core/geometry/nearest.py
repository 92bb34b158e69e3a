"""Finding the point of a surface that is nearest to a position."""

from functools import cached_property
from operator import attrgetter

import fcpw
import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Ints, dot, fitted
from ..parallel import cores
from .surface import Surface, SurfacePoints

_CHUNK = 20_000
# As shares of the diagonal: nearer than this, a position is the vertex itself; and what single precision cannot tell.
_SAME_PLACE, _ROUNDING = 2e-6, 3e-7
_QUERIES = 1 << 18  # at a time, as fcpw's answer to each takes 80 bytes


def workers_for(positions: Floats) -> int:
    """The `workers` for a KDTree's search of these positions. Starting threads takes longer than a small one."""
    return cores.get() if len(positions) > 5000 else 1


class Locator:
    """Finds the nearest points of a surface, with fcpw's tree of boxes. It is exact to single precision."""

    def __init__(self, surface: Surface) -> None:
        self._surface, self._vertices = surface, surface.vertices

    def locate(self, positions: Floats) -> SurfacePoints:
        """The point of the surface nearest to each of (N, 3) positions. One at a vertex is that, even a loose one."""
        distances, vertices = self._vertex_tree.query(positions, workers=workers_for(positions))
        points, surface = SurfacePoints.at_vertices(vertices), self._surface
        if not len(positions) or not surface.face_areas.any():
            return points
        between = np.flatnonzero(distances > _SAME_PLACE * surface.diagonal)
        for start in range(0, len(between), _CHUNK):
            chunk = between[start : start + _CHUNK]
            points.corners[chunk] = corners = surface.triangles[self.faces(positions[chunk])]
            points.weights[chunk] = nearest_to_origin(self._vertices[corners] - positions[chunk, None])[0]
        return points

    def faces(self, positions: Floats) -> Ints:
        """(N,): the nearest triangle that has any area."""
        return self._scene[1][self._search(positions, "primitive_index").astype(np.intp)]

    def distances(self, positions: Floats) -> Floats:
        """(N,): how far each position is from the nearest triangle."""
        distances = self._search(positions, "d")
        return distances * (distances > _ROUNDING) * self._surface.diagonal

    def prepare(self) -> None:
        """Do now what the first search would wait for."""
        _ = self._vertex_tree, self._surface.face_areas.any() and self._scene

    @cached_property
    def _vertex_tree(self) -> KDTree:
        return tree_of(self._vertices)

    @cached_property
    def _scene(self) -> tuple[fcpw.scene_3D, Ints]:
        """With the surface's triangle for each of its own."""
        self._surface.check_has_area()
        scene, (searched, faces) = fcpw.scene_3D(), _squared_up(self._surface)
        scene.set_object_count(1)
        scene.set_object_vertices(self._fitted(searched.vertices), 0)
        scene.set_object_triangles(np.asfortranarray(searched.triangles, np.int32), 0)
        scene.build(fcpw.aggregate_type.bvh_overlap_surface_area, vectorize=False, reduce_memory_footprint=True)
        return scene, faces

    def _search(self, positions: Floats, field: str) -> Floats:
        scene, found = self._scene[0], np.empty(len(positions))
        for start in range(0, len(positions), _QUERIES):
            some, answers = self._fitted(positions[start : start + _QUERIES]), fcpw.interaction_3D_list()
            scene.find_closest_points(some, np.full(len(some), np.inf, np.float32), answers)
            found[start : start + _QUERIES] = np.fromiter(map(attrgetter(field), answers), float, len(some))
        return found

    def _fitted(self, positions: Floats) -> Floats:
        # fcpw works in single precision, so huge and far-off shapes are brought to the origin.
        return fitted(positions, self._surface.bounds.mean(axis=0, dtype=float), self._surface.diagonal, "F")


def _squared_up(surface: Surface) -> tuple[Surface, Ints]:
    """The same surface, with about a right angle at each triangle's first corner, and where each came from.

    fcpw measures from that corner. From a sliver's tip it is off by up to a thousandth of the diagonal.
    """
    faces = np.flatnonzero(surface.face_areas)
    triangles = surface.triangles[faces]
    a, b, c = (surface.vertices.take(corner, axis=0).astype(float) for corner in triangles.T)
    squares = np.column_stack([dot(side, side) for side in (b - c, c - a, a - b)])
    triangles = np.take_along_axis(triangles, (squares.argmax(axis=1)[:, None] + np.arange(3)) % 3, axis=1)
    # One whose widest angle is over 150 degrees is cut in two, at the foot of its height.
    cut = 16 * surface.face_areas[faces] ** 2 * squares.max(axis=1) < squares.prod(axis=1)
    cut &= 2 * squares.max(axis=1) > squares.sum(axis=1)
    top, start, end = surface.vertices[triangles[cut].T].astype(float)
    feet = start + (end - start) * (dot(top - start, end - start) / dot(end - start, end - start))[:, None]
    halves = [np.c_[len(surface.vertices) + np.arange(len(feet)), triangles[cut][:, [0, side]]] for side in (1, 2)]
    whole = Surface(np.r_[surface.vertices, feet], np.concatenate([triangles[~cut], *halves]))
    return whole, np.r_[faces[~cut], faces[cut], faces[cut]]


def tree_of(points: Floats) -> KDTree:
    # With compact nodes, a search from far off a flat surface takes many times as long.
    return KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)


def nearest_to_origin(triangles: Floats) -> tuple[Floats, Floats]:
    """For (N, 3, D) triangles, the weights of the point nearest to the origin, and its squared distance."""
    a, b, c = np.ascontiguousarray(triangles.transpose(1, 2, 0), float)
    u, v, w = b - a, c - a, c - b

    def inner(first: Floats, second: Floats) -> Floats:
        return np.einsum("dn,dn->n", first, second)

    uu, uv, vv, along_u, along_v = inner(u, u), inner(u, v), inner(v, v), -inner(a, u), -inner(a, v)
    on_u, on_v, on_w = (
        (along / np.maximum(square, 1e-300)).clip(0, 1)
        for along, square in ((along_u, uu), (along_v, vv), (-inner(b, w), inner(w, w)))
    )
    second, third = vv * along_u - uv * along_v, uu * along_v - uv * along_u
    areas = np.maximum([uu * vv - uv * uv - second - third, second, third], 0) + 1e-300
    # Clamping keeps the last candidate on the triangle; where it had to, a side is nearer.
    none = np.zeros(len(triangles))
    candidates = np.array([(on_u, none), (1 - on_w, on_w), (none, on_v), areas[1:] / areas.sum(axis=0)])
    squared_distances = np.array([inner(*[a + to_b * u + to_c * v] * 2) for to_b, to_c in candidates])
    best = candidates[squared_distances.argmin(axis=0), :, np.arange(len(triangles))]
    return np.c_[(1 - best[:, 0] - best[:, 1]).clip(min=0), best], squared_distances.min(axis=0)

"""Origins: for each vertex that an edit or a modifier has made, the point of the earlier mesh that it came from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .surface import Surface, SurfacePoints

# The furthest that a surface may be from another and still stand for it, as a share of the diagonal.
REACH = 0.04
# Enough to tell a face from its copies, and too little to pull a point along it.
_POSITION_WEIGHT = 0.1
_TIE_WEIGHT = 1e-4  # only between vertices of one origin
_MOST_ROUNDS, _SETTLED = 40, 1e-5


class Stage(NamedTuple):
    """What the first few of an object's modifiers make."""

    surface: Surface
    origins: Floats | None  # None from the first modifier on that drops or blurs them


class Tracer:
    """Finds on a surface the point that came from a given point of the earlier mesh."""

    def __init__(self, surface: Surface, origins: Floats) -> None:
        from .lifted import LiftedLocator  # scipy: Blender imports this module at start-up.

        self._vertices, self._origins, self._settled = surface.vertices, origins, _SETTLED * surface.diagonal
        self._locator = LiftedLocator(Surface(origins, surface.triangles), _POSITION_WEIGHT * surface.vertices)

    def trace(self, origins: Floats, expected: Floats) -> SurfacePoints:
        """The point that came from each of (N, 3) origins: of a Mirror's or Array's copies, that nearest `expected`."""
        # Each round undoes more of the pull towards `expected`. A strongly stretched surface takes many.
        points, rows = self._locator.locate(np.c_[origins, _POSITION_WEIGHT * expected]), np.arange(len(origins))
        for _ in range(_MOST_ROUNDS):
            found = points[rows].interpolate(self._vertices)
            unsettled = np.linalg.norm(found - expected, axis=1) > self._settled
            if not unsettled.any():
                break
            rows, expected = rows[unsettled], found[unsettled]
            again = self._locator.locate(np.c_[origins[rows], _POSITION_WEIGHT * expected])
            points.corners[rows], points.weights[rows] = again.corners, again.weights
        return points

    def trace_on_faces(self, points: SurfacePoints, vertices: Floats, expected: Floats) -> SurfacePoints:
        """The point that came from each of `points`, on faces of an earlier mesh with those (V, 3) vertices."""
        from scipy.spatial import KDTree

        sought = points.interpolate(vertices)
        traced = self.trace(sought, expected)
        # A long face that has been bent cuts across the curve that its neighbours follow. Its corners show the way.
        wanted = np.c_[vertices[points.corners.ravel()], _TIE_WEIGHT * np.repeat(expected, 3, axis=0)]
        corners = KDTree(np.c_[self._origins, _TIE_WEIGHT * self._vertices], balanced_tree=False).query(wanted)[1]
        other = self.trace(sought, SurfacePoints(corners.reshape(-1, 3), points.weights).interpolate(self._vertices))
        miss, other_miss = (
            np.linalg.norm(each.interpolate(self._origins) - sought, axis=1) for each in (traced, other)
        )
        better = other_miss < 0.1 * miss - self._settled
        traced.corners[better], traced.weights[better] = other.corners[better], other.weights[better]
        return traced


def known_origins(origins: Floats, vertices: Floats) -> Floats:
    """The (V, 3) origins, with a vertex's own position in place of zeros: it was added from elsewhere."""
    return np.where(origins.any(axis=1, keepdims=True), origins, vertices)


def origins_through(mesh: Surface, stages: Sequence[Stage]) -> Floats:
    """(V, 3): the origin of each of the last stage's vertices.

    A modifier that makes new vertices is taken to leave the surface where it was.
    """
    from .nearest import Locator

    before, origins = mesh, mesh.vertices
    for surface, carried in stages:
        if carried is not None:
            origins = carried
        elif origins is before.vertices or not len(before.vertices):
            # Nothing has moved yet, unless this modifier only moves vertices.
            origins = before.vertices if len(surface.vertices) == len(before.vertices) else surface.vertices
        elif len(surface.vertices) != len(before.vertices):
            shifts = Locator(before).locate(surface.vertices).interpolate(origins - before.vertices)
            origins = surface.vertices + shifts
        before = surface
    return origins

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


class Stage(NamedTuple):
    """What the first few of an object's modifiers make."""

    surface: Surface
    origins: Floats | None  # None from the first modifier on that drops or blurs them


class Tracer:
    """Finds on a surface the point that came from a given point of the earlier mesh."""

    def __init__(self, surface: Surface, origins: Floats) -> None:
        from .nearest import Locator  # scipy: Blender imports this module at start-up.

        self._vertices = surface.vertices
        self._locator = Locator(Surface(origins, surface.triangles), _POSITION_WEIGHT * surface.vertices)

    def trace(self, origins: Floats, expected: Floats) -> SurfacePoints:
        """The point that came from each of (N, 3) origins. Mirror, Array and Extrude give several points one origin.

        Of those, it is the one nearest to `expected`.
        """
        for _ in range(3):
            points = self._locator.locate(np.c_[origins, _POSITION_WEIGHT * expected])
            expected = points.interpolate(self._vertices)
        return points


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

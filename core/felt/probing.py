"""Sampling a shape's softness: on the grid from above, and all over its outside."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, dot, fill_nearest, transformed
from ..geometry.rays import RayCaster
from ..geometry.sampling import sample_by_area
from ..geometry.surface import Surface
from ..geometry.views import sphere_directions
from .grid import Grid

# For positions in the shape's space: their softness from 0 to 1, and the least difference that is not noise.
SoftnessAt = Callable[[Floats], tuple[Floats, float]]

DOWN = np.array([0.0, 0.0, -1.0])
_CELLS_ALONG, _SAMPLES = 200, 8000
_LOOKS = np.r_[sphere_directions(12), [-DOWN]]


@dataclass(frozen=True, eq=False)
class ProbedShape:
    """A shape with its softness sampled from above and all over, in the grid's space."""

    grid: Grid
    # Points that can be seen from outside.
    points: Floats
    normals: Floats  # towards the open side
    softness: Floats


def probe(surface: Surface, from_shape: Floats, softness_at: SoftnessAt) -> ProbedShape:
    """Sample a surface's softness. The (4, 4) `from_shape` takes it to the grid's space, which is stacked along Z."""
    return probe_by(rays_in(surface, from_shape), from_shape, softness_at)


def rays_in(surface: Surface, from_shape: Floats) -> RayCaster:
    """At the surface in the grid's space."""
    (moved := Surface(transformed(surface.vertices, from_shape), surface.triangles)).check_has_area()
    return RayCaster(moved)


def probe_by(rays: RayCaster, from_shape: Floats, softness_at: SoftnessAt) -> ProbedShape:
    """As `probe`, with what `rays_in` gives."""
    surface = rays.surface
    cell = float(surface.extents[:2].max()) / _CELLS_ALONG
    corner = surface.bounds[0, :2] - 4 * cell
    shape = tuple(np.ceil(surface.extents[:2] / cell - 1e-6).astype(int) + 8)
    centres = corner + (np.indices(shape).reshape(2, -1).T + 0.5) * cell
    hits = rays.cast(np.insert(centres, 2, surface.bounds[1, 2] + cell, axis=1), DOWN)
    tops = hits.points.interpolate(surface.vertices)

    samples, faces = sample_by_area(surface, _SAMPLES)
    points = samples.interpolate(surface.vertices)
    open_to = np.column_stack([rays.escapes(points, look) for look in _LOOKS])
    seen, normals = open_to.any(axis=1), surface.face_normals[faces]
    normals = normals * np.where(dot(normals, open_to @ _LOOKS) < 0, -1, 1)[:, None]
    # A single sheet, such as a shoe's sole, can be open above as well as below.
    both = open_to[:, -1] & (normals[:, 2] < -0.8)
    points, normals = np.r_[points[seen], points[both]], np.r_[normals[seen], -normals[both]]
    values, least_step = softness_at(transformed(np.concatenate([tops, points]), np.linalg.inv(from_shape)))

    # An upright sheet has no top, and one softness.
    heights, softness = np.full(shape, np.nan), np.full(shape, np.median(values))
    heights.flat[hits.found], softness.flat[hits.found] = tops[:, 2], values[: len(tops)]
    grid = Grid(from_shape, corner, cell, heights, fill_nearest(softness, np.isfinite(heights)), least_step)
    return ProbedShape(grid, points, normals, values[len(tops) :])

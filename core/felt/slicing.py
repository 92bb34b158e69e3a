"""Cutting a surface by planes, into the solid that a person sees."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import shapely
from shapely import MultiPolygon

from ..arrays import Bools, Floats, Ints, dot, ranges
from ..geometry.closure import is_closed, joined_parts
from ..geometry.directions import sphere_directions
from ..geometry.rays import RayCaster
from ..geometry.surface import Surface
from ..geometry.tidy import tidy
from .loops import bridges, cells_of, chained, merged, winding
from .regions import NOTHING

# Planes lie this far below their heights, so that a flat face at a round height is not cut by rounding errors.
_OFFSET = 1e-3
# A loop with a greater share of its length bridged may be a strap or a sheet, and not an outline.
_DOUBTFUL_SHARE = 0.1
_LOOKS = sphere_directions(200)


@dataclass(frozen=True)
class _Crossings:
    points: Floats  # (P, 2): where an edge meets a plane
    planes: Ints  # (P,)
    segments: Ints  # (S, 2): where a face does, with its back on the left
    faces: Ints  # (S,)

    def count_at_points(self, end: int) -> Ints:
        return np.bincount(self.segments[:, end], minlength=len(self.points))


def slice_solid(surface: Surface, heights: Floats) -> tuple[list[MultiPolygon], Surface]:
    """A section at each of the rising heights, and the surface as it was tidied for that, if it needed to be.

    Overlaps merge, sealed cavities are filled, and open outlines are closed unless they are a sheet's.
    """
    if is_closed(surface):
        crossings = _crossings(surface, heights)
        if (crossings.count_at_points(0) == 1).all():  # Doubled faces pass for closed too.
            return _sections(surface, _anticlockwise(surface, crossings), heights), surface
    surface = tidy(surface)
    return slice_tidy(surface, heights), surface


def slice_tidy(surface: Surface, heights: Floats) -> list[MultiPolygon]:
    return _sections(surface, _crossings(surface, heights), heights)


def _crossings(surface: Surface, heights: Floats) -> _Crossings:
    heights = heights - _OFFSET
    planes_below = np.searchsorted(heights, surface.vertices[:, 2]).astype(np.int16)
    first, second, third = planes_below[surface.triangles].T
    lowest, highest = np.minimum(np.minimum(first, second), third), np.maximum(np.maximum(first, second), third)
    crossed = np.flatnonzero(lowest < highest)
    counts = (highest - lowest)[crossed].astype(np.int64)
    faces, planes = np.repeat(crossed, counts), ranges(lowest[crossed].astype(np.int64), counts)

    starts = surface.triangles[faces].astype(np.int64)
    starts_above = planes_below[starts] > planes[:, None]
    ends, ends_above = np.roll(starts, -1, axis=1), np.roll(starts_above, -1, axis=1)
    down, up = starts_above & ~ends_above, ~starts_above & ends_above
    count = len(surface.vertices)
    keys = np.column_stack([ends[down] * count + starts[down], starts[up] * count + ends[up]])
    edges, segments = np.unique((planes[:, None] * count**2 + keys).ravel(), return_inverse=True)
    planes, edges = np.divmod(edges, count**2)
    lower, upper = surface.vertices[edges // count], surface.vertices[edges % count]
    along = (heights[planes, None] - lower[:, 2:]) / (upper[:, 2:] - lower[:, 2:])
    return _Crossings((lower + along * (upper - lower))[:, :2], planes, segments.reshape(-1, 2), faces)


def _anticlockwise(closed: Surface, crossings: _Crossings) -> _Crossings:
    """Turn the parts that are inside out, which are those whose sections add up to a negative area."""
    parts = joined_parts(closed)[closed.triangles[crossings.faces, 0]]
    (x0, y0), (x1, y1) = crossings.points[crossings.segments].transpose(1, 2, 0)
    inside_out = np.bincount(parts, x0 * y1 - x1 * y0)[parts] < 0
    segments = np.where(inside_out[:, None], crossings.segments[:, ::-1], crossings.segments)
    return _Crossings(crossings.points, crossings.planes, segments, crossings.faces)


def _sections(surface: Surface, crossings: _Crossings, heights: Floats) -> list[MultiPolygon]:
    points, planes = crossings.points, crossings.planes
    surplus = crossings.count_at_points(1) - crossings.count_at_points(0)
    ends, starts = (np.repeat(np.arange(len(points)), (sign * surplus).clip(min=0)) for sign in (1, -1))
    added = [
        bridges(points, ends[planes[ends] == plane], starts[planes[starts] == plane])
        for plane in np.unique(planes[ends])
    ]
    segments = np.concatenate([crossings.segments, *added])
    loops, loop_of = chained(points, segments)
    plane_of = np.zeros(len(loops), int)
    plane_of[loop_of] = planes[segments[:, 0]]

    real = len(crossings.segments)
    spans = np.linalg.norm(points[segments[real:, 1]] - points[segments[real:, 0]], axis=1)
    doubtful = np.bincount(loop_of[real:], spans, len(loops)) > _DOUBTFUL_SHARE * shapely.length(loops)
    rays = cache(lambda: RayCaster(surface))
    return [
        _section(loops[plane_of == plane], doubtful[plane_of == plane], height, surface, rays)
        for plane, height in enumerate(heights)
    ]


def _section(
    loops: np.ndarray, doubtful: Bools, height: float, surface: Surface, rays: Callable[[], RayCaster]
) -> MultiPolygon:
    if not len(cells := cells_of(loops)):
        return NOTHING
    turns = winding(loops, cells)
    solid = turns != 0
    if doubtful.any():
        unsure = solid != (winding(loops[~doubtful], cells) != 0)
        if unsure.any():
            middles = shapely.get_coordinates(shapely.point_on_surface(cells[unsure]))
            origins = np.repeat(np.insert(middles, 2, height, axis=1)[:, None], len(_LOOKS), axis=1)
            faces = rays().first_faces(origins, _LOOKS)[1]
            # From inside a solid one sees the backs of its faces, and little sky.
            backs = ((faces >= 0) & (dot(surface.face_normals[faces], _LOOKS) > 0)).mean(axis=1)
            sky = (faces < 0).mean(axis=1)
            solid[unsure] = (backs > 0.52) | (sky <= np.where(turns[unsure] > 0, 0.15, 0))
    return merged(cells, solid)

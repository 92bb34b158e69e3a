"""Cutting a surface into flat layers."""

import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ..arrays import Floats, Ints
from ..geometry.surface import Surface

# Outlines are snapped to this grid, so that parts that touch become one piece.
_GRID = 1e-3


def section(surface: Surface, height: float) -> shapely.MultiPolygon:
    """The solid that a tidy surface encloses at one height. Overlaps merge, and open outlines are closed."""
    points, segments = _crossings(surface, height)
    lines = np.round(points / _GRID)[np.concatenate([segments, _bridges(points, segments)])] * _GRID
    lines = lines[(lines[:, 0] != lines[:, 1]).any(axis=1)]
    if not len(lines):
        return shapely.MultiPolygon()
    noded = shapely.union_all(shapely.linestrings(lines), grid_size=_GRID)
    cells = shapely.get_parts(shapely.polygonize(shapely.get_parts(noded)))
    inside = [_winding(lines, point) != 0 for point in shapely.get_coordinates(shapely.point_on_surface(cells))]
    return polygons_of(shapely.union_all(cells[np.array(inside, bool)]).simplify(10 * _GRID))


def polygons_of(geometry: shapely.Geometry) -> shapely.MultiPolygon:
    """The parts that have area."""
    return shapely.MultiPolygon([part for part in shapely.get_parts(shapely.get_parts(geometry)) if part.area > 0])


def _crossings(surface: Surface, height: float) -> tuple[Floats, Ints]:
    """A point for each edge that crosses the plane, and a segment for each face, with the solid on its left."""
    above = (surface.vertices[:, 2] > height)[surface.triangles]
    crossed = above.any(axis=1) & ~above.all(axis=1)
    starts, starts_above = surface.triangles[crossed].astype(np.int64), above[crossed]
    ends, ends_above = np.roll(starts, -1, axis=1), np.roll(starts_above, -1, axis=1)
    down, up = starts_above & ~ends_above, ~starts_above & ends_above
    count = len(surface.vertices)
    keys = np.column_stack([ends[down] * count + starts[down], starts[up] * count + ends[up]])
    edges, segments = np.unique(keys.ravel(), return_inverse=True)
    lower, upper = surface.vertices[edges // count], surface.vertices[edges % count]
    along = (height - lower[:, 2:]) / (upper[:, 2:] - lower[:, 2:])
    return (lower + along * (upper - lower))[:, :2], segments.reshape(-1, 2)


def _bridges(points: Floats, segments: Ints) -> Ints:
    """Segments that join every loose end to a loose start, as short as they can be together."""
    surplus = np.bincount(segments[:, 1], minlength=len(points)) - np.bincount(segments[:, 0], minlength=len(points))
    ends, starts = (np.repeat(np.arange(len(points)), (sign * surplus).clip(min=0)) for sign in (1, -1))
    from_end, to_start = linear_sum_assignment(cdist(points[ends], points[starts]))
    return np.column_stack([ends[from_end], starts[to_start]])


def _winding(lines: Floats, point: Floats) -> int:
    (x0, y0), (x1, y1) = (lines - point).transpose(1, 2, 0)
    turn = x0 * y1 - x1 * y0
    return int(np.sum((y0 <= 0) & (y1 > 0) & (turn > 0)) - np.sum((y1 <= 0) & (y0 > 0) & (turn < 0)))

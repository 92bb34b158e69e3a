"""Cutting a surface by planes, into the solid that a person sees."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from shapely import MultiPolygon

from ..arrays import Bools, Floats, Ints, dot, ranges
from ..geometry.connectivity import is_closed, joined_parts
from ..geometry.rays import RayCaster
from ..geometry.surface import Surface
from ..geometry.tidy import tidy
from ..geometry.views import sphere_directions
from ..parallel import in_parallel
from .regions import NOTHING, TOLERANCE, polygons_of

# Planes lie this far below their heights, so that a flat face at a round height is not cut by rounding errors.
_OFFSET = 1e-3
# A loop with a greater share of its length bridged may be a strap or a sheet, and not an outline.
_DOUBTFUL_SHARE = 0.1
_LOOKS = sphere_directions(200)

# Loops are snapped to this grid, so that parts that touch become one piece.
_GRID = 1e-3
_MOST_ENDS_AT_ONCE = 1000


@dataclass(frozen=True)
class _Crossings:
    points: Floats  # (P, 2): where an edge meets a plane
    planes: Ints  # (P,)
    segments: Ints  # (S, 2): where a face does, with its back on the left
    faces: Ints  # (S,)

    def count_at_points(self, end: int) -> Ints:
        return np.bincount(self.segments[:, end], minlength=len(self.points))


def slice_solid(surface: Surface, heights: Floats, rays: RayCaster | None = None) -> tuple[list[MultiPolygon], Surface]:
    """A section at each of the rising heights, and the surface as it was tidied for that, if it needed to be.

    Overlaps merge, sealed cavities are filled, and open outlines are closed unless they are a sheet's.
    """
    if is_closed(surface):
        crossings = _crossings(surface, heights)
        if (crossings.count_at_points(0) == 1).all():  # Doubled faces pass for closed too.
            return _sections(surface, _anticlockwise(surface, crossings), heights), surface
    surface = tidy(surface, rays)
    return slice_tidy(surface, heights), surface


def slice_tidy(surface: Surface, heights: Floats) -> list[MultiPolygon]:
    """The section at each of the rising heights, of a surface that is already welded and turned outward."""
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
        closing_segments(points, ends[planes[ends] == plane], starts[planes[starts] == plane])
        for plane in np.unique(planes[ends])
    ]
    segments = np.concatenate([crossings.segments, *added])
    loops, loop_of = closed_loops(points, segments)
    plane_of = np.zeros(len(loops), int)
    plane_of[loop_of] = planes[segments[:, 0]]

    real = len(crossings.segments)
    spans = np.linalg.norm(points[segments[real:, 1]] - points[segments[real:, 0]], axis=1)
    doubtful = np.bincount(loop_of[real:], spans, len(loops)) > _DOUBTFUL_SHARE * shapely.length(loops)
    rays = cache(lambda: RayCaster(surface))
    return in_parallel(
        lambda plane: _section(loops[plane_of == plane], doubtful[plane_of == plane], heights[plane], surface, rays),
        range(len(heights)),
    )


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
            backs = ((faces >= 0) & (dot(surface.area_vectors[faces], _LOOKS) > 0)).mean(axis=1)
            sky = (faces < 0).mean(axis=1)
            solid[unsure] = (backs > 0.52) | (sky <= np.where(turns[unsure] > 0, 0.15, 0))
    return merged(cells, solid)


def closing_segments(points: Floats, ends: Ints, starts: Ints) -> Ints:
    """(N, 2) segments that join every loose end to a loose start, as short as they can be together."""
    joined = []
    while len(ends) > _MOST_ENDS_AT_ONCE:
        # Assignment takes cubic time, so a mesh that is all cracks has its nearest ends joined first.
        distances, nearest = KDTree(points[starts]).query(points[ends])
        shortest = np.argsort(distances)[: len(ends) // 2]
        taken, first = np.unique(nearest[shortest], return_index=True)
        joined.append(np.column_stack([ends[shortest[first]], starts[taken]]))
        ends, starts = np.delete(ends, shortest[first]), np.delete(starts, taken)
    from_end, to_start = linear_sum_assignment(cdist(points[ends], points[starts]))
    return np.concatenate([*joined, np.column_stack([ends[from_end], starts[to_start]])])


def closed_loops(points: Floats, segments: Ints) -> tuple[np.ndarray, Ints]:
    """Chain (S, 2) directed segments into closed lines. Returns the lines, and (S,) the line of each segment.

    As many segments must leave each point as reach it.
    """
    count = len(segments)
    if not count:
        return np.empty(0, object), np.empty(0, int)
    following = np.empty(count, np.int64)
    following[np.argsort(segments[:, 1], kind="stable")] = np.argsort(segments[:, 0], kind="stable")
    loop_of = connected_components(csr_array((np.ones(count), following, np.arange(count + 1))), directed=False)[1]
    # Each loop is opened at one segment, and the steps from every other to that one are counted by doubling.
    last = np.unique(loop_of, return_index=True)[1]
    steps = np.ones(count, np.int64)
    following[last], steps[last] = last, 0
    for _ in range(int(np.bincount(loop_of).max()).bit_length()):
        steps, following = steps + steps[following], following[following]
    order = np.argsort(loop_of.astype(np.int64) * count - steps)
    ends = np.cumsum(np.bincount(loop_of))
    corners = np.insert(segments[order, 0], ends, segments[last, 1])
    loops = shapely.linestrings(points[corners], indices=np.insert(loop_of[order], ends, np.arange(len(ends))))
    return shapely.simplify(loops, TOLERANCE / 2, preserve_topology=False), loop_of


def cells_of(loops: np.ndarray) -> np.ndarray:
    """The polygons that the loops divide the plane into."""
    return shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.union_all(loops, grid_size=_GRID))))


def winding(loops: np.ndarray, cells: np.ndarray) -> Ints:
    """How many times the loops go anticlockwise around each cell."""
    points = shapely.get_coordinates(shapely.point_on_surface(cells))
    corners, loop_of = shapely.get_coordinates(loops, return_index=True)
    within = loop_of[1:] == loop_of[:-1]
    starts, ends = corners[:-1][within], corners[1:][within]
    by_height = np.argsort(points[:, 1])
    from_start, to_end = (np.searchsorted(points[by_height, 1], side[:, 1]) for side in (starts, ends))
    passed = np.abs(to_end - from_start)
    point = by_height[ranges(np.minimum(from_start, to_end), passed)]
    (x0, y0), (x1, y1) = ((np.repeat(side, passed, axis=0) - points[point]).T for side in (starts, ends))
    rising = np.sign(y1 - y0)
    return np.bincount(point, rising * (rising * (x0 * y1 - x1 * y0) > 0), len(cells)).astype(int)


def merged(cells: np.ndarray, chosen: Bools) -> MultiPolygon:
    """The union of the chosen cells."""
    if not chosen.any():
        return NOTHING
    return polygons_of(shapely.union_all(cells[chosen]).simplify(TOLERANCE / 2))

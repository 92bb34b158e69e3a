"""From directed segments to closed loops, and from loops to the regions that they wind around."""

import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from shapely import MultiPolygon

from ..arrays import Bools, Floats, Ints, ranges
from .regions import NOTHING, TOLERANCE, polygons_of

# Loops are snapped to this grid, so that parts that touch become one piece.
_GRID = 1e-3
_MOST_ENDS_AT_ONCE = 1000


def bridges(points: Floats, ends: Ints, starts: Ints) -> Ints:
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


def chained(points: Floats, segments: Ints) -> tuple[np.ndarray, Ints]:
    """Closed lines, and the line of each segment. As many segments must leave each point as reach it."""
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
    if not chosen.any():
        return NOTHING
    return polygons_of(shapely.union_all(cells[chosen]).simplify(TOLERANCE / 2))

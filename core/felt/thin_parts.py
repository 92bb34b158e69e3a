"""Parts too thin for the slicing planes to catch, or for felt to hold: straps, sheets, wires and walls."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely import Geometry, MultiPolygon, Polygon

from ..arrays import Bools, Floats, Ints
from ..geometry.connectivity import closed_parts, joined_parts
from ..geometry.sampling import sample_by_areas
from ..geometry.surface import Surface
from ..geometry.tidy import tidy
from ..parallel import in_parallel
from .regions import NOTHING, TOLERANCE, covers, grown, mitred, polygons_of, wider_than
from .slicing import cells_of, closed_loops, merged, slice_tidy, winding

_SAMPLES = 60_000
_ON_OUTLINE = 5 * TOLERANCE


def with_walls(
    surface: Surface, filled: list[MultiPolygon], heights: Floats, thickness: float, wall: float
) -> list[MultiPolygon]:
    """The `filled` sections with the open shells hollowed, to a wall on their inside. Closed parts stay solid."""
    surface = tidy(surface)
    parts = joined_parts(surface)[surface.triangles[:, 0]]
    closed = closed_parts(surface, parts)[parts]
    if closed.all():
        return filled
    shells = Surface(surface.vertices, surface.triangles[~closed])
    solids = slice_tidy(Surface(surface.vertices, surface.triangles[closed]), heights)
    hollowed = []
    for section, solid, height in zip(filled, solids, heights, strict=True):
        beside = shadow(shells, height - thickness / 2, height + thickness / 2)
        floor = shadow(shells, height - wall, height + wall).region
        kept = shapely.union_all([solid, floor, beside.region, grown(beside.lines, wall)])
        hollowed.append(polygons_of((section & kept).simplify(TOLERANCE)))
    return hollowed


def thin_parts(
    surface: Surface, sections: list[MultiPolygon], heights: Floats, thickness: float, width: float
) -> list[MultiPolygon]:
    """What each layer needs beyond its section for no thin part to be lost: their shadows, made `width` wide."""
    cores = in_parallel(lambda section: _without_hairs(section, width / 2), sections)
    reach = max(thickness, width)
    samples, sample_faces = _samples(surface)
    lost = _missed(samples, cores, heights)
    lost[lost] = _out_of_reach(samples[lost], cores, heights, reach)
    if not lost.any():
        return [NOTHING] * len(sections)

    # The samples only find the thin parts. Their faces are all those nearby that the sections miss.
    nearby = 1.5 * reach + 2 * np.sqrt(surface.face_areas.sum() / _SAMPLES)
    tree = KDTree(samples[lost])
    near = np.flatnonzero(tree.query(surface.vertices, distance_upper_bound=nearby)[0] <= nearby)
    missed = np.zeros(len(surface.vertices), bool)
    missed[near] = _missed(surface.vertices[near], cores, heights)
    chosen = missed[surface.triangles].any(axis=1)
    near = np.flatnonzero(tree.query(samples, distance_upper_bound=nearby)[0] <= nearby)
    chosen[sample_faces[near[_missed(samples[near], cores, heights)]]] = True
    thin = Surface(surface.vertices, surface.triangles[chosen])

    borders = [-np.inf, *(heights[:-1] + heights[1:]) / 2 + _ON_OUTLINE / 10, np.inf]
    added = in_parallel(lambda layer: _widened(thin, *layer, width), zip(pairwise(borders), cores, strict=True))
    ledges = [_ledges(*pair, core, width) for pair, core in zip(pairwise(added), cores, strict=False)]
    return [polygons_of(region | ledge) for region, ledge in zip(added, [*ledges, NOTHING], strict=True)]


def _without_hairs(section: MultiPolygon, width: float) -> MultiPolygon:
    """The section where it is that wide, with its corners, and grown enough to cover points on its outline."""
    return mitred(section.simplify(_ON_OUTLINE / 2), -width / 2, width / 2 + _ON_OUTLINE)


def _samples(surface: Surface) -> tuple[Floats, Ints]:
    areas = surface.face_areas
    points, faces = sample_by_areas(surface, _SAMPLES, areas)
    # A speck has too little area to be sampled, but it has faces.
    extra = np.arange(0, len(areas), 1 + 3 * len(areas) // _SAMPLES)
    extra = extra[areas[extra] > 0]
    centres = surface.vertices[surface.triangles[extra]].mean(axis=1)
    return np.concatenate([points.interpolate(surface.vertices), centres]), np.r_[faces, extra]


def _between_planes(
    points: Floats, cores: list[MultiPolygon], heights: Floats
) -> list[tuple[Ints, MultiPolygon, MultiPolygon]]:
    """For each space between planes that has points: those, and the cores below and above."""
    space = np.searchsorted(heights, points[:, 2])
    padded = [NOTHING, *cores, NOTHING]
    return [(np.flatnonzero(space == index), padded[index], padded[index + 1]) for index in np.unique(space)]


def _missed(points: Floats, cores: list[MultiPolygon], heights: Floats) -> Bools:
    """Whether each point is over and under nothing on the planes next to it."""
    missed = np.zeros(len(points), bool)
    for chosen, below, above in _between_planes(points, cores, heights):
        outside = chosen[~covers(below, points[chosen])]
        missed[outside] = ~covers(above, points[outside])
    return missed


def _out_of_reach(missed: Floats, cores: list[MultiPolygon], heights: Floats, reach: float) -> Bools:
    """A ridge between two planes is missed too. A thin part goes farther, or is all that joins two layers."""
    lost = np.zeros(len(missed), bool)
    for chosen, below, above in _between_planes(missed, cores, heights):
        points = shapely.points(missed[chosen, :2])
        near_below, near_above = shapely.dwithin(below, points, reach), shapely.dwithin(above, points, reach)
        shapely.prepare(glued := below & above)
        unjoined = near_below & near_above & ~shapely.dwithin(glued, points, 2 * reach)
        lost[chosen] = unjoined | ~(near_below | near_above)
    return lost


def _widened(thin: Surface, slab: tuple[float, float], core: MultiPolygon, width: float) -> MultiPolygon:
    if (cast := shadow(thin, *slab)).lines.is_empty:
        return NOTHING
    narrow = shapely.line_merge(cast.lines - grown(wider_than(cast.region | core, width), 0.75 * width))
    strips = polygons_of(shapely.union_all(shapely.buffer(shapely.get_parts(narrow), width / 2, quad_segs=3))).geoms
    # A speck would become a dot of felt that stands for nothing. It stays as small as it is, to be reported.
    kept = [each for each in strips if each.length > 6 * width or _height_in(each, thin, slab, width) > width]
    return polygons_of(shapely.union_all([cast.region, *kept]).simplify(TOLERANCE))


def _height_in(dot: Polygon, thin: Surface, slab: tuple[float, float], reach: float) -> float:
    """An upright wire casts the same shadow as a speck, but goes on."""
    heights = thin.vertices[thin.triangles[covers(dot, thin.face_centres)], 2]
    near = heights[(heights.max(axis=1) > slab[0] - reach) & (heights.min(axis=1) < slab[1] + reach)]
    return float(np.ptp(near)) if len(near) else 0


def _ledges(lower: MultiPolygon, upper: MultiPolygon, lower_core: MultiPolygon, width: float) -> MultiPolygon:
    """A sloping sheet passes from layer to layer along a line. The lower one is drawn out to give the glue a hold."""
    if lower.is_empty or upper.is_empty:
        return NOTHING
    held = wider_than(upper & (lower | lower_core), width / 2)
    unheld = MultiPolygon([part for part in upper.geoms if not part.intersects(held)])
    return MultiPolygon(
        [part for part in polygons_of(unheld & grown(lower, width)).geoms if part.dwithin(lower, TOLERANCE)]
    )


@dataclass(frozen=True)
class Shadow:
    region: MultiPolygon
    lines: Geometry  # its edges and folds, which are all that an upright wall leaves


def shadow(surface: Surface, low: float, high: float) -> Shadow:
    """What the part of a surface between two heights covers, seen from above."""
    heights = surface.vertices[surface.triangles, 2]
    faces = np.flatnonzero((heights.max(axis=1) >= low) & (heights.min(axis=1) < high))
    triangles = surface.triangles[faces]
    # With every face wound anticlockwise from above, the edges between faces cancel and only a few loops are left.
    triangles = np.where(surface.area_vectors[faces, 2:] < 0, triangles[:, ::-1], triangles)
    points, segments = _uncancelled(_clipped(surface.vertices[triangles], low, high))
    loops = closed_loops(points[:, :2], segments)[0]
    cells = cells_of(loops)
    region = merged(cells, winding(loops, cells) != 0) if len(cells) else NOTHING
    return Shadow(region, shapely.multilinestrings(loops) if len(loops) else NOTHING)


def _clipped(corners: Floats, low: float, high: float) -> Floats:
    """(T, 6, 3): each triangle's corners between the heights, some repeated."""
    ends = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2)
    # Measuring from an edge's lower end gives both of its faces the very same point.
    falls = ends[:, :, :1, 2:] > ends[:, :, 1:, 2:]
    lower, upper = np.where(falls, ends[:, :, ::-1], ends).transpose(2, 0, 1, 3)[..., None, :]
    wanted = ends[..., 2:].clip(low, high)
    along = (wanted - lower[..., 2:]) / np.maximum(upper[..., 2:] - lower[..., 2:], 1e-30)
    points = np.where(wanted == ends[..., 2:], ends, lower + along.clip(0, 1) * (upper - lower)).reshape(-1, 6, 3)
    kept = np.repeat((upper[..., 0, 2] >= low) & (lower[..., 0, 2] <= high), 2, axis=1)
    latest = np.maximum.accumulate(np.where(kept, np.arange(6), -1), axis=1)
    return np.take_along_axis(points, np.where(latest < 0, latest[:, -1:], latest)[..., None], axis=1)


def _uncancelled(polygons: Floats) -> tuple[Floats, Ints]:
    corners = polygons.reshape(-1, 3)
    keys = (corners + 0.0).view(np.uint64) * np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B1], np.uint64)
    _, first, starts = np.unique((keys ^ (keys >> np.uint64(29))).sum(axis=1), return_index=True, return_inverse=True)
    ends = np.roll(starts.reshape(-1, 6), -1, axis=1).ravel()
    edges, edge_of = np.unique(np.minimum(starts, ends) * len(first) + np.maximum(starts, ends), return_inverse=True)
    balance = np.bincount(edge_of, np.sign(ends - starts)).astype(int)
    segments = np.column_stack(np.divmod(edges, max(len(first), 1)))
    return corners[first], np.repeat(np.where(balance[:, None] > 0, segments, segments[:, ::-1]), abs(balance), axis=0)

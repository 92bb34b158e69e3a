"""What the part of a surface between two heights covers, seen from above."""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely import Geometry, MultiPolygon

from ..arrays import Floats, Ints
from ..geometry.surface import Surface
from .loops import cells_of, chained, merged, winding
from .regions import NOTHING


@dataclass(frozen=True)
class Shadow:
    region: MultiPolygon
    lines: Geometry  # its edges and folds, which are all that an upright wall leaves


def shadow(surface: Surface, low: float, high: float) -> Shadow:
    heights = surface.vertices[surface.triangles, 2]
    faces = np.flatnonzero((heights.max(axis=1) >= low) & (heights.min(axis=1) < high))
    triangles = surface.triangles[faces]
    # With every face wound anticlockwise from above, the edges between faces cancel and only a few loops are left.
    triangles = np.where(surface.area_vectors[faces, 2:] < 0, triangles[:, ::-1], triangles)
    points, segments = _uncancelled(_clipped(surface.vertices[triangles], low, high))
    loops = chained(points[:, :2], segments)[0]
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

"""How far the points of one surface lie from another, as Metro measures it."""

import igl
import numpy as np

from ..arrays import Floats
from ..geometry.sampling import sample_by_area
from ..geometry.surface import Surface

_ALONG_EDGES = np.array([0.25, 0.5, 0.75])[:, None, None]


class Gauge:
    """Exact distances to a surface."""

    def __init__(self, surface: Surface) -> None:
        surface.check_has_area()
        self._mesh = surface.vertices.astype(float), surface.triangles[surface.face_areas > 0].astype(np.int64)
        self._tree = igl.AABB()
        self._tree.init(*self._mesh)

    def distances(self, positions: Floats) -> Floats:
        return np.sqrt(self._tree.squared_distance(*self._mesh, np.ascontiguousarray(positions, float))[0])


class Samples:
    """Points spread by area for the means. The greatest distance also takes the corners, and a coarse mesh's edges."""

    def __init__(self, surface: Surface, count: int) -> None:
        triangles = surface.triangles[surface.face_areas > 0]
        self._count = count
        points = [
            sample_by_area(surface, count)[0].interpolate(surface.vertices),
            surface.vertices[np.flatnonzero(np.bincount(triangles.ravel()))],
        ]
        if 50 * len(triangles) < count:
            starts, ends = surface.vertices[triangles.ravel()], surface.vertices[np.roll(triangles, 1, 1).ravel()]
            points.append((starts + _ALONG_EDGES * (ends - starts)).reshape(-1, 3))
        self._points = np.concatenate(points)

    def gaps_to(self, gauge: Gauge) -> dict[str, float]:
        gaps = gauge.distances(self._points)
        by_area = gaps[: self._count]
        return {"mmn": float(by_area.mean()), "mrms": float(np.sqrt(np.mean(by_area**2))), "mhaus": float(gaps.max())}

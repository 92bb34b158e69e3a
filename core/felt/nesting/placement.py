"""Where a piece lies, and the turns at which it fits a sheet."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import Geometry, Polygon

from ...arrays import Floats


@dataclass(frozen=True)
class Placement:
    """A turn about the origin, then a shift. Never a flip. Y is up, as in the scene."""

    sheet: int  # from 0
    angle: float
    x: float
    y: float

    def apply(self, geometry: Geometry) -> Geometry:
        return shapely.transform(geometry, lambda points: turned(points, self.angle) + np.array([self.x, self.y]))


def turned(points: Floats, angle: float) -> Floats:
    cosine, sine = math.cos(angle), math.sin(angle)
    return points @ np.array([[cosine, sine], [-sine, cosine]])


def boxes(shape: Polygon) -> tuple[Floats, Floats]:
    """Turns worth trying, and the (N, 2) width and height of the shape at each."""
    hull = shapely.get_coordinates(shape.convex_hull)
    x, y = np.diff(shapely.get_coordinates(shapely.oriented_envelope(shape))[:2], axis=0)[0]
    angles = np.r_[0, np.pi / 2, -np.arctan2(y, x) + np.radians(np.arange(180))]
    cosines, sines = np.cos(angles), np.sin(angles)
    sides = [np.ptp(hull @ np.array(axis), axis=0) for axis in ([cosines, -sines], [sines, cosines])]
    return angles, np.column_stack(sides)


def tightest_turn(shape: Polygon, room: Floats) -> float | None:
    """The turn that gives the least box within the room, if any does."""
    angles, sizes = boxes(shape)
    areas = np.where((sizes <= room + 1e-6).all(axis=1), sizes.prod(axis=1).round(3), np.inf)
    return float(angles[areas.argmin()]) if np.isfinite(areas.min()) else None

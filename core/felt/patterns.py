"""Lattices of holes and slots."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from ..arrays import Floats
from .regions import covers
from .settings import FeltSettings, Filling

_DENSEST_HOLES = math.pi / math.sqrt(12)
# The least, so that they are few. A fingertip still bridges it.
_WIDTH = 6.0
_LEAST_SLOT = 30.0  # square mm, where the border clips one
_SLOT_LENGTH = 60.0  # A longer rib would flop about before it is glued.


@dataclass(frozen=True)
class Pattern:
    """Holes or slots that are a bridge apart, so that none can cut a piece in two."""

    kind: str  # one of PERFORATIONS
    width: float  # of a hole or a slot
    pitch: float  # from one to the next beside it
    bridge: float
    least_width: float
    length: float  # of a slot

    @classmethod
    def of(cls, filling: Filling, settings: FeltSettings, enlarged: float = 1.0) -> "Pattern":
        """The pattern that takes the filling's share of the felt and keeps its bridges."""
        least_width = settings.kerf + 1.5
        filled = math.sqrt(filling.share / _DENSEST_HOLES) if filling.kind == "holes" else filling.share / 0.96
        width = enlarged * max(settings.bridge * filled / (1 - filled), _WIDTH, least_width + 1.5)
        return cls(filling.kind, width, width / filled, settings.bridge, least_width, enlarged * _SLOT_LENGTH)

    @property
    def area_each(self) -> float:
        """The felt that goes to one hole or slot, with what lies around it, in square mm."""
        return self.pitch * (self.pitch * math.sqrt(0.75) if self.kind == "holes" else self._step)

    def cut(self, region: MultiPolygon, layer: int) -> list[Polygon]:
        """The holes or slots in a region. Neighbouring layers are out of step, so that felt lies on felt."""
        if region.is_empty:
            return []
        return self._holes(region, layer) if self.kind == "holes" else self._stripes(region, layer)

    @property
    def _step(self) -> float:
        return self.length + self.bridge

    def _holes(self, region: MultiPolygon, layer: int) -> list[Polygon]:
        steps = self.pitch * np.array([1, math.sqrt(0.75)])
        centres = _lattice(np.array(region.bounds), steps, layer % 2 * steps * [0.5, 1 / 3])
        points = shapely.points(centres[covers(region, centres)])
        # Holes shrink towards the border, so that a small zone is as open as a large one.
        radii = np.minimum(self.width / 2, shapely.distance(region.boundary, points))
        kept = radii >= self.least_width
        return list(shapely.buffer(points[kept], radii[kept], quad_segs=6))

    def _stripes(self, region: MultiPolygon, layer: int) -> list[Polygon]:
        axes = [1, 0] if layer % 2 else [0, 1]
        bounds = np.reshape(region.bounds, (2, 2))[:, axes].ravel()
        middles = _lattice(bounds, np.array([self._step, self.pitch]), np.zeros(2))
        half = np.array([self.length, self.width]) / 2
        slots = shapely.box(*(middles - half)[:, axes].T, *(middles + half)[:, axes].T)
        shapely.prepare(region)
        slots = slots[shapely.intersects(region, slots)]
        whole = shapely.contains(region, slots)
        # What the border leaves of a slot is cut only where it is wide enough.
        cores = shapely.buffer(shapely.intersection(slots[~whole], region), -self.least_width / 2, quad_segs=2)
        cores = shapely.get_parts(cores)
        cores = cores[shapely.area(cores) > 2]
        # Out too far and back, which blunts the spikes of felt at a waist.
        parts = shapely.buffer(cores, (self.least_width + self.bridge) / 2, quad_segs=4)
        parts = shapely.get_parts(shapely.buffer(parts, -self.bridge / 2, quad_segs=4))
        first, second = shapely.STRtree(parts).query(parts, "dwithin", 0.99 * self.bridge)
        crowded = np.isin(np.arange(len(parts)), second[first < second])
        is_sound = ~crowded & (shapely.get_num_interior_rings(parts) == 0)
        return [*slots[whole], *parts[is_sound & (shapely.area(parts) >= _LEAST_SLOT)]]


def _lattice(bounds: Floats, steps: Floats, shift: Floats) -> Floats:
    """(N, 2) points that cover the bounds, with every other row moved by half a step."""
    low, high = np.floor(bounds[:2] / steps) - 2, np.ceil(bounds[2:] / steps) + 1
    columns, rows = np.mgrid[low[0] : high[0], low[1] : high[1]].reshape(2, -1)
    return np.column_stack([columns + rows % 2 / 2, rows]) * steps + shift

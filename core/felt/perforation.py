"""Holes and stripes. Each is convex and a bridge from the next, so no pattern can cut a piece apart."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from ..arrays import Floats
from .regions import covers, grown
from .settings import FeltSettings

_DENSEST_HOLES = math.pi / math.sqrt(12)
_SLOT_LENGTH = 7  # in widths


@dataclass(frozen=True)
class Pattern:
    kind: str  # one of PERFORATIONS
    width: float  # of a hole or a slot
    pitch: float  # from one to the next beside it
    bridge: float
    least_width: float

    @classmethod
    def removing(cls, share: float, kind: str, settings: FeltSettings, enlarged: float = 1.0) -> "Pattern":
        """The finest pattern that takes that share of the felt and keeps its bridges."""
        least_width = settings.kerf + 1.5
        filled = math.sqrt(share / _DENSEST_HOLES) if kind == "holes" else share / 0.87  # Slots have ties and ends.
        width = enlarged * max(settings.bridge * filled / (1 - filled), least_width + (1.5 if kind == "holes" else 0.5))
        return cls(kind, width, width / filled, settings.bridge, least_width)

    @property
    def area_each(self) -> float:
        return self.pitch * (self.pitch * math.sqrt(0.75) if self.kind == "holes" else self._step)

    def cut(self, region: MultiPolygon, layer: int) -> list[Polygon]:
        """Neighbouring layers are out of step, so that felt always lies on felt."""
        if region.is_empty:
            return []
        return self._holes(region, layer) if self.kind == "holes" else self._stripes(region, layer)

    @property
    def _step(self) -> float:
        return _SLOT_LENGTH * self.width + self.bridge

    def _holes(self, region: MultiPolygon, layer: int) -> list[Polygon]:
        steps = self.pitch * np.array([1, math.sqrt(0.75)])
        centres = _lattice(np.array(region.bounds), steps, layer % 2 * steps * [0.5, 1 / 3])
        centres = centres[covers(region, centres)]
        # Holes shrink towards the border, so that a small zone is as open as a large one.
        radii, near = np.full(len(centres), self.width / 2), ~covers(grown(region, -0.51 * self.width), centres)
        radii[near] = np.minimum(radii[near], shapely.distance(region.boundary, shapely.points(centres[near])))
        kept = radii >= self.least_width / 2
        return list(shapely.buffer(shapely.points(centres[kept]), radii[kept], quad_segs=6))

    def _stripes(self, region: MultiPolygon, layer: int) -> list[Polygon]:
        if (inner := grown(region, -0.51 * self.width)).is_empty:
            return []
        axes = [1, 0] if layer % 2 else [0, 1]
        bounds = np.reshape(inner.bounds, (2, 2))[:, axes].ravel()
        middles = _lattice(bounds, np.array([self._step, self.pitch]), np.zeros(2))
        half = np.array([[-0.5, 0], [0.5, 0]]) * (_SLOT_LENGTH - 1) * self.width
        lines = shapely.linestrings((middles[:, None] + half)[..., axes])
        shapely.prepare(inner)
        lines = lines[shapely.intersects(inner, lines)]
        crossing = ~shapely.contains(inner, lines)
        lines[crossing] = shapely.intersection(lines[crossing], inner)
        # Of a slot that the border cuts in two, only the longer part is kept: they might be too close.
        parts, line_of = shapely.get_parts(lines, return_index=True)
        longest_first = np.argsort(-shapely.length(parts), kind="stable")
        kept = parts[longest_first[np.unique(line_of[longest_first], return_index=True)[1]]]
        return list(shapely.buffer(kept, self.width / 2, quad_segs=5))


def _lattice(bounds: Floats, steps: Floats, shift: Floats) -> Floats:
    """(N, 2) points that cover the bounds, with every other row moved by half a step."""
    low, high = np.floor(bounds[:2] / steps) - 2, np.ceil(bounds[2:] / steps) + 1
    columns, rows = np.mgrid[low[0] : high[0], low[1] : high[1]].reshape(2, -1)
    return np.column_stack([columns + rows % 2 / 2, rows]) * steps + shift

"""Each class's columns in a stack."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from scipy import ndimage
from shapely import MultiPolygon

from ..arrays import Floats, Ints
from .depth import soft_floor
from .grid import Dabs, Grid
from .probing import DOWN, Probe
from .regions import covers, polygons_of, region_of_cells
from .settings import FeltSettings
from .stack import Stack


@dataclass(frozen=True, eq=False)
class Zones:
    grid: Grid
    limits: tuple[float, ...]
    classes: Ints  # (X, Y)
    regions: list[MultiPolygon]  # by class; they cover the grid and do not overlap
    # (X, Y) heights: where the stack's felt begins from above, and where it or the soft part first ends.
    top: Floats
    floor: Floats
    exact_floor: Floats  # not rounded to the layers

    def reaching(self, low: float, high: float) -> MultiPolygon:
        """Where a treatment may fill the heights between."""
        cells = ndimage.binary_erosion((self.floor <= low + 0.01) & (self.top >= high - 0.01))
        return region_of_cells(cells, self.grid.corner, self.grid.cell)

    def with_treatment(self, names: set[str], settings: FeltSettings) -> MultiPolygon:
        chosen = [each for each, name in zip(self.regions, settings.class_treatments, strict=True) if name in names]
        return polygons_of(shapely.union_all(chosen))


def zones_of(probe: Probe, dabs: Dabs, stack: Stack, settings: FeltSettings) -> Zones:
    grid = probe.grid
    limits = tuple(settings.limits) or grid.automatic_limits(settings.classes)
    classes = grid.classes(limits, dabs)
    at_least = [region_of_cells(classes >= 0, grid.corner, grid.cell)]
    for number in range(1, settings.classes + 1):
        at_least.append(polygons_of(region_of_cells(classes >= number, grid.corner, grid.cell) & at_least[-1]))
    regions = [polygons_of(wider - narrower) for wider, narrower in pairwise(at_least)]

    top, bottom = _first_run(grid.centres, stack)
    floor = soft_floor(probe, classes)
    from_below = np.dstack([grid.centres, bottom - stack.thickness / 2 - 0.01])
    underside = from_below[..., 2] + probe.rays.first_faces(from_below, -DOWN)[0].clip(max=1.5 * stack.thickness)
    return Zones(grid, limits, classes, regions, top, np.maximum(floor, bottom), np.maximum(floor, underside))


def _first_run(centres: Floats, stack: Stack) -> tuple[Floats, Floats]:
    """Where felt first begins from above, and where it first ends. Both are 0 beside the stack."""
    top, bottom = np.zeros((2, *centres.shape[:2]))
    going = np.ones(top.shape, bool)
    for layer in reversed(range(len(stack.outlines))):
        felt = np.zeros_like(going)
        felt[going] = covers(stack.outlines[layer], centres[going])
        top[felt & (top == 0)] = (layer + 1) * stack.thickness
        bottom[felt] = layer * stack.thickness
        going &= felt | (top == 0)
    return top, bottom

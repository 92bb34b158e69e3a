"""Each class's columns in a stack: where they lie, and how deep the soft part under the finger goes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from scipy import ndimage
from shapely import MultiPolygon

from ..arrays import Bools, Floats, Ints, fill_nearest
from ..geometry.rays import RayCaster
from ..geometry.surface import Surface
from .grid import Dabs, Grid
from .probing import DOWN, ProbedShape
from .regions import covers, polygons_of, region_of_cells
from .settings import FeltSettings
from .stack import Stack

# Within one skin the map drifts from top to side, so a firmer side must differ by this much.
_LEAST_STEP_IN_A_SKIN = 0.1
_MOST_OWN_SURFACES = 8
_CLIFF_CELLS, _AROUND_CELLS, _FEWEST_CELLS = 5, 3, 30


@dataclass(frozen=True, eq=False)
class Zones:
    """Where each class lies in a stack, seen from above, and how deep it goes."""

    grid: Grid
    limits: tuple[float, ...]
    classes: Ints  # (X, Y)
    regions: list[MultiPolygon]  # by class; they cover the grid and do not overlap
    # (X, Y) heights: where the stack's felt begins from above, and where it or the soft part first ends.
    top: Floats
    floor: Floats
    exact_floor: Floats  # not rounded to the layers

    def reaching(self, low: float, high: float) -> MultiPolygon:
        """The region in which a treatment may fill the heights from `low` to `high`."""
        cells = ndimage.binary_erosion((self.floor <= low + 0.01) & (self.top >= high - 0.01))
        return region_of_cells(cells, self.grid.corner, self.grid.cell)

    def with_treatment(self, names: set[str], settings: FeltSettings) -> MultiPolygon:
        """The region of all classes that have one of the named treatments."""
        chosen = [each for each, name in zip(self.regions, settings.class_treatments, strict=True) if name in names]
        return polygons_of(shapely.union_all(chosen))


def zones_of(probe: ProbedShape, dabs: Dabs, stack: Stack, settings: FeltSettings) -> Zones:
    """Sort the probed grid into classes, with the maker's dabs on top, and find how deep each column goes."""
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


def soft_floor(probe: ProbedShape, classes: Ints) -> Floats:
    """(X, Y): the height in mm at which something firmer begins under each cell; 0 if nothing does."""
    floor = np.zeros(classes.shape)
    for number in np.unique(classes[probe.grid.on_shape]):
        cells = (classes == number) & probe.grid.on_shape
        floor[cells] = np.maximum(floor[cells], _firmer_part(probe, cells))
        floor = np.maximum(floor, _firmer_skin(probe, cells))
    return floor


def _firmer_part(probe: ProbedShape, cells: Bools) -> Floats:
    """For each of the cells, the height of the first other loose part below that looks firmer."""
    grid, floor = probe.grid, np.zeros(cells.sum())
    seen = np.unique(probe.parts)
    usual = np.array(ndimage.median(probe.softness, probe.parts + 1, seen + 1))
    firm = np.isin(probe.part_of_face, seen[usual < np.median(grid.softness[cells]) - grid.least_step])
    bases = Surface(probe.surface.vertices, probe.surface.triangles[firm])
    if not bases.face_areas.any():
        return floor
    rays, going = RayCaster(bases), np.arange(len(floor))
    origins = np.column_stack([grid.centres[cells], grid.heights[cells] + grid.cell])
    for _ in range(_MOST_OWN_SURFACES):
        hits = rays.cast(origins[going], DOWN)
        going = going[hits.found]
        origins[going, 2] -= hits.distances
        other = probe.part_of_face[firm][hits.faces] != probe.top_parts[cells][going]
        floor[going[other]] = origins[going[other], 2]
        if not len(going := going[~other]):
            break
        origins[going, 2] -= 0.01 * grid.cell
    return floor


def _firmer_skin(probe: ProbedShape, cells: Bools) -> Floats:
    """(X, Y). A scan has no surface between a cushion and its base, but its sides turn firm at that height."""
    grid = probe.grid
    heights = fill_nearest(grid.heights, grid.on_shape)
    cliffs = ndimage.morphological_gradient(heights, 3) > _CLIFF_CELLS * grid.cell
    patches = ndimage.label(cells & ~cliffs)[0]
    patches[np.bincount(patches.ravel())[patches] < _FEWEST_CELLS] = 0
    patches = np.where(cells, fill_nearest(patches, patches > 0), 0)

    floor, under = np.zeros(cells.shape), grid.cells_of(probe.points)
    for number in np.unique(patches[patches > 0]):
        patch = patches == number
        ceiling = ndimage.maximum_filter(np.where(patch, heights, -np.inf), 2 * _AROUND_CELLS + 1)
        beneath = np.flatnonzero(probe.points[:, 2] <= ceiling[under] + grid.cell)
        beneath = beneath[np.argsort(-probe.points[beneath, 2])]
        least = np.median(grid.softness[patch]) - max(grid.least_step, _LEAST_STEP_IN_A_SKIN)
        soft = probe.softness[beneath] >= least
        if soft.any():
            # The height that has the most soft points above it, for the fewest firm ones.
            lowest_soft = probe.points[beneath[np.cumsum(2 * soft - 1).argmax()], 2]
            # Softness that lies on top like paint has no sides to tell its depth by.
            if np.median(heights[patch]) - lowest_soft > 2 * grid.cell:
                floor[patch] = lowest_soft
    return floor

"""A stack's space as voxels, each one layer high."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely import Geometry, MultiPolygon

from ...arrays import Bools, Floats, Ints
from ...geometry.nearest import workers_for
from ...geometry.surface import Surface
from ..regions import covers, region_of_cells

_FINEST, _MOST_VOXELS = 1.5, 300_000


@dataclass(frozen=True, eq=False)
class Voxels:
    """Its arrays are (layer, X, Y). Their last place along each axis is empty, and stands for all that is outside."""

    corner: Floats  # (2,)
    cell: float
    thickness: float
    shape: tuple[int, int, int]

    @classmethod
    def around(cls, outlines: list[MultiPolygon], thickness: float) -> "Voxels":
        """With a layer to spare, for a cover."""
        low, high = shapely.total_bounds(outlines).reshape(2, 2)
        cell = max(_FINEST, math.sqrt((high - low).prod() * len(outlines) / _MOST_VOXELS))
        x, y = ((high - low) // cell).astype(int) + 2
        return cls(low, cell, thickness, (len(outlines) + 2, int(x), int(y)))

    @cached_property
    def _columns(self) -> Floats:
        return self.corner + (np.moveaxis(np.indices(self.shape[1:]), 0, -1) + 0.5) * self.cell

    def covered(self, region: Geometry) -> Bools:
        """(X, Y): the cells whose middles lie in the region."""
        cells = np.zeros(self.shape[1:], bool)
        if not region.is_empty:
            low, high = ((np.reshape(region.bounds, (2, 2)) - self.corner) // self.cell).astype(int).clip(min=0)
            window = slice(low[0], high[0] + 1), slice(low[1], high[1] + 1)
            cells[window] = covers(region, self._columns[window])
        return cells

    def filled(self, regions: list[MultiPolygon]) -> Bools:
        """The voxels in each layer's region."""
        return np.array([self.covered(each) for each in [*regions, *[MultiPolygon()] * (self.shape[0] - len(regions))]])

    def region(self, cells: Bools) -> MultiPolygon:
        return region_of_cells(cells, self.corner, self.cell)

    def centres(self, chosen: Bools) -> Floats:
        """(N, 3)"""
        layer, x, y = np.nonzero(chosen)
        return np.column_stack([self._columns[x, y], (layer + 0.5) * self.thickness])

    def skin(self, chosen: Bools) -> Surface:
        """The chosen voxels' outside, as a closed mesh."""
        cells, quads = np.pad(chosen.transpose(1, 2, 0), 1).astype(np.int8), []
        for axis in range(3):
            steps = np.diff(cells, axis=axis)
            first, second = np.eye(3, dtype=int)[[(axis + 1) % 3, (axis + 2) % 3]]
            corners = np.argwhere(steps)[:, None] - np.array([first + second, second, 0 * first, first])
            quads.append(np.where(steps[steps != 0][:, None, None] < 0, corners, corners[:, ::-1]))
        used, numbers = np.unique(
            np.ravel_multi_index(np.concatenate(quads).T, cells.shape).T.ravel(), return_inverse=True
        )
        vertices = np.transpose(np.unravel_index(used, cells.shape)) * [self.cell, self.cell, self.thickness]
        return Surface(vertices + np.r_[self.corner, 0], numbers.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))

    def at(self, x: Floats, y: Floats, z: Floats) -> Ints:
        """The flat index of the voxel at each position."""
        index = np.zeros(np.shape(x), np.int32)
        steps = self.thickness, self.cell, self.cell
        for along, start, step, count in zip((z, x, y), (0, *self.corner.tolist()), steps, self.shape, strict=True):
            # Below zero wraps to a huge number, and so ends in the last place too.
            index = index * count + np.floor((along - start) / step).astype(np.int32).view(np.uint32).clip(
                max=count - 1
            ).view(np.int32)
        return index


def nearest_among(chosen: Bools, points: Floats, places: Floats, slack: float) -> tuple[Floats, Ints]:
    """For each place, its distance from the nearest chosen point, within that share, and that point's index.

    With none chosen, all distances are infinite.
    """
    if not chosen.any():
        return np.full(len(places), np.inf), np.zeros(len(places), int)
    distances, found = KDTree(points[chosen], balanced_tree=False).query(places, eps=slack, workers=workers_for(places))
    return distances, np.flatnonzero(chosen)[found]

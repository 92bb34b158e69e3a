"""The softness classes that a finger meets when it presses straight down."""

from collections.abc import Callable

import numpy as np
import shapely
from scipy import ndimage

from ..arrays import Bools, Floats
from ..geometry.rays import RayCaster
from ..geometry.surface import Surface
from ..maps import classes_of
from .slicing import polygons_of

_CELLS_ALONG = 200
_BLUR_CELLS = 3


def top_down_zones(
    surface: Surface, softness_at: Callable[[Floats], Floats], classes: int
) -> list[shapely.MultiPolygon]:
    """One region for each class, hardest first. Together they cover the surface as seen from above."""
    cell = float(surface.extents[:2].max()) / _CELLS_ALONG
    corner = surface.bounds[0, :2] - 2 * cell
    shape = np.ceil(surface.extents[:2] / cell).astype(int) + 4
    centres = corner + (np.indices(tuple(shape)).reshape(2, -1).T + 0.5) * cell
    origins = np.column_stack([centres, np.full(len(centres), surface.bounds[1, 2] + cell)])
    hits = RayCaster(surface).cast(origins, np.array([0.0, 0.0, -1.0]))
    if not hits.found.any():
        return []

    softness = np.zeros(shape)
    softness.flat[hits.found] = softness_at(hits.points.interpolate(surface.vertices))
    # Cells that miss the shape copy the nearest that hits, so zones reach right to each outline.
    nearest = ndimage.distance_transform_edt(~hits.found.reshape(shape), return_distances=False, return_indices=True)
    # Each cell takes the commonest class around it. Blurring the softness would put a middle class on every border.
    found = classes_of(softness[tuple(nearest)], classes)
    grid = np.argmax([ndimage.gaussian_filter(1.0 * (found == number), _BLUR_CELLS) for number in range(classes)], 0)

    at_least = [_region(grid >= number, corner, cell) for number in range(classes + 1)]
    return [polygons_of(at_least[number] - at_least[number + 1]) for number in range(classes)]


def _region(cells: Bools, corner: Floats, cell: float) -> shapely.Geometry:
    steps = np.diff(cells.astype(int), axis=1, prepend=0, append=0)
    (columns, starts), (_, ends) = np.nonzero(steps > 0), np.nonzero(steps < 0)
    # Simplifying by a cell turns the grid's staircase into straight runs.
    region = shapely.union_all(shapely.box(columns, starts, columns + 1, ends)).simplify(1.0)
    return shapely.transform(region, lambda points: corner + points * cell)

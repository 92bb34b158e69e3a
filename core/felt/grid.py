"""The softness that a finger meets when it presses along the stacking axis, and its classes.

Blender's own process sorts a grid into classes while the maker moves a limit, so this needs only numpy and ndimage.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np

from ..arrays import Bools, Floats, Ints, transformed

_BINS = 200
# A class with less of the grid than this is a stray edge or a button, and is no reason for a limit.
_LEAST_SHARE = 0.01
_BLUR_CELLS = 1.5


@dataclass(frozen=True, eq=False)
class Dabs:
    """Discs that the maker drew, in the shape's space. A later one covers an earlier."""

    centres: Floats = field(default_factory=lambda: np.empty((0, 3)))
    radii: Floats = field(default_factory=lambda: np.empty(0))
    levels: Floats = field(default_factory=lambda: np.empty(0))  # from 0, the hardest class, to 1; negative to erase

    def __add__(self, later: "Dabs") -> "Dabs":
        return Dabs(
            np.r_[self.centres, later.centres], np.r_[self.radii, later.radii], np.r_[self.levels, later.levels]
        )


@dataclass(frozen=True, eq=False)
class Grid:
    """A shape's height and softness in square cells, seen along the stacking axis."""

    from_shape: Floats  # (4, 4): to the grid's space, in which the stacking axis is Z
    corner: Floats  # (2,)
    cell: float
    heights: Floats  # (X, Y): of the surface; NaN beside the shape
    softness: Floats  # (X, Y): 0 to 1. A cell beside the shape has its nearest neighbour's
    least_step: float  # a smaller difference in softness is noise

    @cached_property
    def on_shape(self) -> Bools:
        return np.isfinite(self.heights)

    @cached_property
    def centres(self) -> Floats:
        """(X, Y, 2): the middle of each cell."""
        return self.corner + (np.moveaxis(np.indices(self.heights.shape), 0, -1) + 0.5) * self.cell

    def cells_of(self, points: Floats) -> tuple[Ints, Ints]:
        """The X and Y index of the cell under each of (N, 2 or 3) points, or of the nearest cell."""
        x, y = ((points[:, :2] - self.corner) // self.cell).astype(int).clip(0, np.array(self.heights.shape) - 1).T
        return x, y

    def automatic_limits(self, count: int) -> tuple[float, ...]:
        """The `count - 1` limits between classes, at the map's natural breaks.

        Where it has fewer groups than classes, each takes the class of its level.
        """
        values = self.softness[self.on_shape] if self.on_shape.any() else self.softness.ravel()
        for groups in range(count, 0, -1):
            breaks = _natural_breaks(values, groups)
            group_of = np.searchsorted(breaks, values, "right")
            sizes = np.bincount(group_of, minlength=groups)
            means = np.bincount(group_of, values, groups) / np.maximum(sizes, 1)
            if sizes.min() >= _LEAST_SHARE * len(values) and (np.diff(means) >= self.least_step).all():
                break
        levels = (np.arange(count) + 0.5) / count
        taken = min(combinations(range(count), groups), key=lambda each: np.abs(levels[list(each)] - means).sum())
        groups_below = np.searchsorted(taken, np.arange(count - 1), "right")
        # A class that is not seen from above still takes the sides and the underside that are of its level.
        usual, (low, high) = np.arange(1, count) / count, np.percentile(values, [0.5, 99.5])
        limits = np.r_[0, (means[1:] + means[:-1]) / 2, 1][groups_below]
        limits = np.where(groups_below == 0, np.minimum(usual, low - self.least_step), limits)
        limits = np.where(groups_below == groups, np.maximum(usual, high + self.least_step), limits)
        return tuple(limits.clip(0, 1).round(3).tolist())

    def classes(self, limits: tuple[float, ...], drawn: Floats) -> Ints:
        """(X, Y): each cell's class, with 0 the hardest. What is `drawn` overrules the limits."""
        from scipy import ndimage  # Blender imports this module at start-up.

        found = np.searchsorted(limits, self.softness.clip(0, 1 - 1e-9), "right")
        # Each cell takes the commonest class around it. Blurring the softness would put a middle class on every border.
        shares = [ndimage.gaussian_filter(1.0 * (found == each), _BLUR_CELLS) for each in range(len(limits) + 1)]
        return np.where(drawn < 0, np.argmax(shares, axis=0), np.rint(drawn * len(limits)).astype(int))

    def drawn(self, dabs: Dabs) -> Floats:
        """(X, Y): the level of the last dab on each cell; negative where there is none."""
        levels = np.full(self.heights.shape, -1.0)
        centres = transformed(dabs.centres, self.from_shape)[:, :2]
        radii = dabs.radii * np.linalg.norm(self.from_shape[0, :3])
        (left, bottom), (right, top) = self.cells_of(centres - radii[:, None]), self.cells_of(centres + radii[:, None])
        for index, (centre, radius, level) in enumerate(zip(centres, radii, dabs.levels, strict=True)):
            around = slice(left[index], right[index] + 1), slice(bottom[index], top[index] + 1)
            levels[around][np.square(self.centres[around] - centre).sum(axis=2) <= radius**2] = level
        return levels


def _natural_breaks(values: Floats, groups: int) -> Floats:
    """The limits that leave the least variance within the groups (Fisher's method, on a histogram)."""
    counts, edges = np.histogram(values, _BINS)
    sums = np.r_[0, np.cumsum(counts * (edges[1:] + edges[:-1]) / 2)]
    sizes = np.r_[0, np.cumsum(counts)]
    between = sizes - sizes[:, None]
    gains = np.where(between > 0, (sums - sums[:, None]) ** 2 / np.maximum(between, 1), -np.inf)
    best, starts = gains[0], []
    for _ in range(groups - 1):
        starts.append((best[:, None] + gains).argmax(axis=0))
        best = (best[:, None] + gains).max(axis=0)
    ends = [_BINS]
    for start in reversed(starts):
        ends.append(start[ends[-1]])
    return np.sort(edges[ends[1:]])

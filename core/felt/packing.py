"""Two ways to pack pieces on sheets: their bounding boxes exactly, or their true shapes on a grid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import shapely
from shapely import Geometry, Polygon

from ..arrays import Floats, Ints, ranges
from ..jobs.progress import Progress
from .regions import turned

_FIRST_TESTS = 5


@dataclass(frozen=True)
class Placement:
    """Where a piece lies: a turn about the origin, then a shift. Never a flip. Y is up, as in the scene."""

    sheet: int  # from 0
    angle: float
    x: float
    y: float

    def apply(self, geometry: Geometry) -> Geometry:
        return shapely.transform(geometry, lambda points: turned(points, self.angle) + np.array([self.x, self.y]))


def pack_boxes(shapes: list[Polygon], angles: list[float], sheet: Floats, gap: float, snug: bool) -> list[Placement]:
    """A placement for each shape, by packing its bounding box at its angle or square to it (maximal rectangles).

    This is exact, so it wins where boxy pieces only just fit. Each box goes where it leaves least beside it if `snug`,
    or else where it ends nearest the sheet's start.
    """
    corners = [shapely.get_coordinates(shape.exterior) for shape in shapes]
    sizes = np.array([np.ptp(turned(*each), axis=0) for each in zip(corners, angles, strict=True)]) + gap
    free: list[Floats] = []  # by sheet: (N, 2, 2) lower and upper corners
    placements = {}
    for index in np.argsort(-sizes.prod(axis=1), kind="stable"):
        both_ways = np.array([sizes[index], sizes[index, ::-1]])
        for number in range(len(free) + 1):
            if number == len(free):
                free.append(np.array([[[gap, gap], sheet]]))
            slack = (np.diff(free[number], axis=1) - both_ways).min(axis=2)
            if (slack > -1e-5).any():
                break
        cost = slack if snug else free[number][:, :1, 0] + both_ways[:, 0] + 1e-6 * free[number][:, :1, 1]
        space, quarter_turns = np.unravel_index(np.where(slack > -1e-5, cost, np.inf).argmin(), slack.shape)
        low, angle = free[number][space, 0], angles[index] + quarter_turns * np.pi / 2
        placements[index] = Placement(number, angle, *(low - turned(corners[index], angle).min(axis=0)))
        free[number] = _without(free[number], low, low + both_ways[quarter_turns])
    return [placements[index] for index in range(len(shapes))]


def _without(free: Floats, low: Floats, high: Floats) -> Floats:
    hit = ((free[:, 0] < high - 1e-9) & (free[:, 1] > low + 1e-9)).all(axis=1)
    around = np.tile(free[hit], (4, 1, 1, 1))
    around[0, :, 1, 0], around[1, :, 1, 1] = low
    around[2, :, 0, 0], around[3, :, 0, 1] = high
    around = np.unique(around.reshape(-1, 2, 2), axis=0)
    around = around[(around[:, 1] > around[:, 0]).all(axis=1)]
    every = np.concatenate([free[~hit], around])
    within = ((around[:, None, 0] >= every[:, 0]) & (around[:, None, 1] <= every[:, 1])).all(axis=2)
    return np.concatenate([free[~hit], around[within.sum(axis=1) == 1]])


@dataclass(frozen=True, eq=False)
class Stamp:
    """The cells that a piece takes at one turn, as runs across the sheet."""

    angle: float
    corner: Floats  # of its first cell, in the turned piece's space
    rows: Ints  # along the sheet
    starts: Ints
    lengths: Ints
    size: tuple[int, int]
    cells: int
    middle: float  # the mean row of its cells
    # By sheet, the row before which it is known not to fit. Sheets only fill up.
    tried: dict[int, int] = field(default_factory=dict)


def stamps_of(shape: Polygon, angles: Sequence[float], gap: float, cell: float) -> list[Stamp]:
    """The shape, grown by half the gap, rasterised at each angle on a grid of `cell` mm."""
    # If two shapes grown by this much share no cell's centre, they are a gap apart.
    slack = 0.1 * cell
    grown = shape.simplify(slack / 2).buffer(1.02 * (gap / 2 + cell / math.sqrt(2)) + slack, quad_segs=5)
    corners, ring_of = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(grown)), return_index=True)
    edges = np.flatnonzero(ring_of[1:] == ring_of[:-1])
    stamps = []
    for angle in angles:
        points = turned(corners, angle) / cell
        low = points.min(axis=0) - 0.001  # So the first row of centres is just missed.
        (x0, y0), (x1, y1) = (points[edges] - low).T, (points[edges + 1] - low).T
        first, last = np.ceil(np.minimum(x0, x1)).astype(int), np.ceil(np.maximum(x0, x1)).astype(int)
        rows, edge = ranges(first, last - first), np.repeat(np.arange(len(edges)), last - first)
        across = y0[edge] + (rows - x0[edge]) * (y1 - y0)[edge] / (x1 - x0)[edge]
        order = np.lexsort((across, rows))
        starts, ends = np.ceil(across[order]).astype(int).reshape(-1, 2).T
        rows, starts, lengths = np.array([rows[order][::2] - 1, starts - 1, ends - starts])[:, ends > starts]
        # Runs that are long and far apart rule out most places, so they are tested first.
        spread = np.argsort(np.arange(len(rows)) * 0.618 % 1)
        order = np.r_[lengths.argmax(), 0, len(rows) - 1, spread]
        size = int(rows.max()) + 1, int((starts + lengths).max())
        middle = float(np.average(rows, weights=lengths))
        runs = rows[order], starts[order], lengths[order]
        stamps.append(Stamp(angle, (low + 0.5) * cell, *runs, size, int(lengths.sum()), middle))
    return stamps


class _Sheet:
    def __init__(self, rows: int, columns: int) -> None:
        # For each cell, how many free ones run across from it.
        self._runs = np.tile(np.arange(columns, 0, -1, dtype=np.int16), (rows, 1))
        self.used = 0
        self.free = rows * columns

    def first_fit(self, stamp: Stamp, start: int, stop: int) -> tuple[int, int] | None:
        """The first row from `start` and before `stop` that the stamp fits at, and the first column there."""
        rows, columns = self._runs.shape
        stop, width = min(stop, self.used + 1, rows - stamp.size[0] + 1), columns - stamp.size[1] + 1
        if stop <= start or width <= 0:
            return None
        possible = np.ones((stop - start, width), bool)
        for row, column, length in zip(*(each[:_FIRST_TESTS].tolist() for each in _runs_of(stamp)), strict=True):
            possible &= self._runs[start + row : stop + row, column : column + width] >= length
        candidates, runs, offsets = np.flatnonzero(possible), self._runs.ravel(), stamp.rows * columns + stamp.starts
        taken = 64
        while len(candidates):
            batch, candidates, taken = candidates[:taken], candidates[taken:], min(4 * taken, 16384)
            places, first = batch + batch // width * (columns - width) + start * columns, _FIRST_TESTS
            while len(places) and first < len(offsets):
                tests = slice(first, 2 * first)
                first *= 2
                places = places[(runs[offsets[tests, None] + places] >= stamp.lengths[tests, None]).all(axis=0)]
            if len(places):
                return divmod(int(places[0]), columns)
        return None

    def put(self, stamp: Stamp, row: int, column: int) -> None:
        band = self._runs[row : row + stamp.size[0]]
        band[np.repeat(stamp.rows, stamp.lengths), column + ranges(stamp.starts, stamp.lengths)] = 0
        columns = np.arange(band.shape[1], dtype=np.int16)
        next_taken = np.minimum.accumulate(np.where(band == 0, columns, len(columns))[:, ::-1], axis=1)[:, ::-1]
        band[:] = next_taken - columns
        self.used, self.free = max(self.used, row + stamp.size[0]), self.free - stamp.cells


def _runs_of(stamp: Stamp) -> tuple[Ints, Ints, Ints]:
    return stamp.rows, stamp.starts, stamp.lengths


def nest_stamps(
    stamps: list[list[Stamp]], order: Ints, reach: float, sheet: Floats, gap: float, cell: float, progress: Progress
) -> list[Placement] | None:
    """A placement for each piece, as near the start as it fits, holes included. None if one fits no sheet.

    `stamps` has each piece's turns, and pieces are placed in `order`. Each takes the turn that keeps it nearest the
    start: its middle if `reach` is 0, its far end if 1.
    """
    border = gap / 2 + 0.21 * cell  # A stamp can miss that much of its shape.
    rows, columns = ((sheet - 2 * border) // cell).astype(int)
    sheets: list[_Sheet] = []
    placements = {}
    for stamp in (stamp for turns in stamps for stamp in turns):
        stamp.tried.clear()
    for index, _ in progress.each(order.tolist()):
        for number in range(len(sheets) + 1):
            if number == len(sheets):
                sheets.append(_Sheet(rows, columns))
            if found := _best_fit(sheets[number], number, stamps[index], reach):
                break
        else:
            return None
        stamp, row, column = found
        sheets[number].put(stamp, row, column)
        placements[index] = Placement(number, stamp.angle, *(border + cell * np.array([row, column]) - stamp.corner))
    return [placements[index] for index in range(len(stamps))]


def _best_fit(sheet: _Sheet, number: int, turns: list[Stamp], reach: float) -> tuple[Stamp, int, int] | None:
    best, least = None, 1e9
    for stamp in turns:
        lead = (1 - reach) * stamp.middle + reach * stamp.size[0]
        start, stop = stamp.tried.get(number, 0), math.ceil(least - lead)
        if stamp.cells > sheet.free or stop <= start:
            continue
        found = sheet.first_fit(stamp, start, stop)
        stamp.tried[number] = found[0] if found else stop
        if found:
            best, least = (stamp, *found), found[0] + lead
    return best

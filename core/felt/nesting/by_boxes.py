"""Packing bounding boxes, by maximal rectangles. Exact, so it wins where boxy pieces only just fit."""

import numpy as np
import shapely
from shapely import Polygon

from ...arrays import Floats
from .placement import Placement, turned


def pack_boxes(shapes: list[Polygon], angles: list[float], sheet: Floats, gap: float, snug: bool) -> list[Placement]:
    """Each box goes where it leaves least beside it if `snug`, or else where it ends nearest the sheet's start."""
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

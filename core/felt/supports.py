"""Thin rigid legs and posts, as dowels or upright card in place of towers of small pieces."""

import math
from dataclasses import replace

import numpy as np
import shapely
import shapely.affinity
from scipy.spatial import KDTree
from shapely import MultiPolygon, Polygon

from ..arrays import Bools, Floats, Ints
from ..errors import count_of
from .nesting import fits
from .probing import ProbedShape
from .regions import LEAST_AREA, contacts
from .settings import FeltSettings
from .stack import Stack, Support

_DOWELS = np.array([2, 3, 4, 5, 6, 8, 10, 12.0])  # that shops sell
_LARGEST_SECTION, _THICKEST_CARD, _NARROWEST_CARD = 130.0, 7.0, 3.0
_FEWEST_LAYERS, _RIGID, _MOST_STRETCH = 3, 0.3, 1.5


def with_supports(stack: Stack, probed: ProbedShape, softness: Floats, settings: FeltSettings) -> Stack:
    """The stack with supports in place of its slender rigid towers. `softness` is that of the probed points."""
    if "card" not in settings.materials:
        return stack
    pieces, layers = shapely.get_parts(stack.outlines, return_index=True)
    lower, upper = contacts(pieces, pieces, layers, layers)
    is_felt, tree, supports = np.ones(len(pieces), bool), KDTree(probed.points), list[Support]()
    is_cored = shapely.intersects(pieces, np.array(stack.cored)[layers]) if stack.cored else ~is_felt
    for tower in _towers((shapely.area(pieces) <= _LARGEST_SECTION) & ~is_cored, lower, upper):
        span = range(layers[tower[0]], layers[tower[-1]] + 1)
        middles = np.c_[shapely.get_coordinates(shapely.centroid(pieces[tower])), stack.heights[span]]
        below, above = pieces[lower[upper == tower[0]]], pieces[upper[lower == tower[-1]]]
        if np.median(softness[tree.query(middles)[1]]) >= _RIGID or not len(below) + len(above):
            continue
        name = f"S{len(supports) + 1}"
        others = np.isin(layers, span) & is_felt & ~np.isin(np.arange(len(pieces)), tower)
        for support in _dowel(name, pieces[tower], span, stack.thickness), _card(name, pieces[tower], span, settings):
            if (
                support
                and _holds(support, below, above)
                and _is_clear(support, pieces[others], layers[others], supports)
            ):
                supports.append(support)
                is_felt[tower] = False
                break
    outlines = [MultiPolygon(pieces[is_felt & (layers == layer)].tolist()) for layer in range(len(stack.outlines))]
    notes = [f"Dowels or upright card stand in for {count_of(len(supports), 'thin rigid part')}"] * bool(supports)
    return replace(stack, outlines=outlines, supports=supports, notes=[*stack.notes, *notes])


def with_sockets(stack: Stack, settings: FeltSettings) -> Stack:
    """Each dowel's ends go one layer into the felt, where that has room and the next layer covers the hole."""
    supports, taken, wall = list[Support](), list[tuple[int, Polygon]](), 1.02 * settings.bridge
    for each in stack.supports:
        sockets, (first, second, *_, before, last) = {}, each.sections
        ends = (each.layers.start - 1, -1, first, second), (each.layers.stop, 1, last, before)
        for layer, way, end, inner in ends if each.material == "dowel" else ():
            beyond = shapely.polygons(2 * np.array(end.exterior.coords) - np.array(inner.exterior.coords))
            hole = (end | beyond).convex_hull
            room = stack.away_from_joints(stack.outline(layer), layer, 0.01) & stack.outline(layer + way)
            is_apart = not any(hole.dwithin(other, wall) for at, other in taken if at == layer)
            if is_apart and each.width > settings.kerf + 1 and room.contains(hole.buffer(wall)):
                sockets[layer] = hole
        taken += sockets.items()
        supports.append(replace(each, sockets=sockets))
    return replace(stack, supports=supports)


def _towers(is_small: Bools, lower: Ints, upper: Ints) -> list[list[int]]:
    """Runs of small pieces, each on the one before, without forks."""
    above, below = (np.bincount(each, minlength=len(is_small)) for each in (lower, upper))
    slender = is_small & (above <= 1) & (below <= 1)
    linked = slender[lower] & slender[upper]
    following, towers = dict(zip(lower[linked].tolist(), upper[linked].tolist(), strict=True)), []
    for first in np.setdiff1d(lower[linked], upper[linked]).tolist():
        tower = [first]
        while tower[-1] in following:
            tower.append(following[tower[-1]])
        towers.append(tower)
    return [each for each in towers if len(each) >= _FEWEST_LAYERS]


def _dowel(name: str, tower: np.ndarray, layers: range, thickness: float) -> Support | None:
    """If the tower is straight, about round and of about one width."""
    middles, levels = shapely.get_coordinates(shapely.centroid(tower)), np.arange(len(tower)) + 0.5
    lean, foot = np.polyfit(levels, middles, 1)
    stretch = math.hypot(1, np.linalg.norm(lean) / thickness)  # of a slanted dowel's section
    widths = 2 * np.sqrt(shapely.area(tower) / stretch / np.pi)
    width = float(_DOWELS[np.abs(_DOWELS - np.median(widths)).argmin()])
    is_straight = np.linalg.norm(middles - foot - levels[:, None] * lean, axis=1).max() <= 0.5 + 0.2 * width
    is_round = np.median(shapely.minimum_bounding_radius(tower)) <= 0.75 * stretch * np.median(widths)
    if not (is_straight and is_round and widths.max() <= 2 * width + 1 and len(tower) * thickness >= 1.5 * width):
        return None
    section = shapely.affinity.scale(shapely.Point(0, 0).buffer(width / 2, quad_segs=4), stretch, 1)
    section = shapely.affinity.rotate(section, math.atan2(lean[1], lean[0]), use_radians=True)
    sections = [shapely.affinity.translate(section, *foot + level * lean) for level in range(len(tower) + 1)]
    return Support(name, layers, sections, width)


def _card(name: str, tower: np.ndarray, layers: range, settings: FeltSettings) -> Support | None:
    """If the tower lies in one plane: its outline there, in as many plies as make up its thickness."""
    corners, level = shapely.get_coordinates(tower, return_index=True)
    heights = settings.thickness * np.arange(len(tower) + 1)
    # Of upright planes and those that lean, the one that it keeps nearest to.
    turns = np.radians(np.arange(0, 180, 3))
    normals, middles = np.c_[np.cos(turns), np.sin(turns)], (level + 0.5) * settings.thickness
    leans, feet = np.polyfit(middles, corners @ normals.T, 1)
    depths = np.ptp(corners @ normals.T - np.outer(middles, leans), axis=0)
    best = int(np.argmin(depths + np.abs(leans)))
    across, along, stretch = normals[best], normals[best] @ [[0, 1], [-1, 0]], math.hypot(1, leans[best])
    if depths[best] > _THICKEST_CARD or stretch > _MOST_STRETCH:
        return None
    spans = np.array([np.sort(corners[level == each] @ along)[[0, -1]] for each in range(len(tower))])
    spans = (np.r_[spans[:1], spans] + np.r_[spans, spans[-1:]]) / 2
    spans += (_NARROWEST_CARD - np.diff(spans)).clip(min=0) / 2 * [-1, 1]
    profile = Polygon([*np.c_[spans[:, 1], stretch * heights], *np.c_[spans[:, 0], stretch * heights][::-1]]).simplify(
        0.01
    )
    if profile.area < 1.02 * LEAST_AREA or not fits(profile, settings.sheet_of("card"), settings.gap + settings.kerf):
        return None
    plies = max(1, round(np.median(shapely.area(tower) / np.diff(spans)[1:, 0]) / stretch / settings.card_thickness))
    sides = (
        feet[best]
        + leans[best] * heights[:, None]
        + stretch * plies * settings.card_thickness * np.array([-0.5, -0.5, 0.5, 0.5])
    )
    sections = [
        Polygon(np.outer(span[[0, 1, 1, 0]], along) + np.outer(side, across))
        for span, side in zip(spans, sides, strict=True)
    ]
    return Support(name, layers, sections, plies * settings.card_thickness, profile, plies)


def _holds(support: Support, below: np.ndarray, above: np.ndarray) -> bool:
    """Whether its ends meet the pieces that the tower's did."""
    ends = (support.sections[0], below), (support.sections[-1], above)
    return all((end & piece).area > min(end.area, piece.area) / 5 for end, pieces in ends for piece in pieces)


def _is_clear(support: Support, pieces: np.ndarray, layers: Ints, others: list[Support]) -> bool:
    room = np.array([support.room_in(layer) for layer in support.layers])
    crossed = (
        room[layer - support.layers.start].intersects(each.room_in(layer))
        for each in others
        for layer in support.layers
        if layer in each.layers
    )
    return not shapely.intersects(room[layers - support.layers.start], pieces).any() and not any(crossed)

"""Pieces that are too small to pick up and glue."""

import math
from dataclasses import replace

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from ..errors import SoftnessError, count_of
from .regions import LEAST_AREA, contacts, grown, polygons_of
from .settings import FeltSettings
from .stack import Stack, layer_list, mended

_ENOUGH = 1.05 * LEAST_AREA


def without_crumbs(stack: Stack, settings: FeltSettings) -> Stack:
    """A crumb that is only a tip or a speck is left out. One that carries or joins others is made large enough."""
    pieces, layers = shapely.get_parts(stack.outlines, return_index=True)
    small = shapely.area(pieces) < _ENOUGH
    if not small.any():
        return stack
    lower, upper = contacts(pieces, pieces, layers, layers)
    needed = np.isin(
        np.arange(len(pieces)), [*lower[small[upper]], *upper[small[lower]], *np.intersect1d(lower, upper)]
    )
    needed[lower[layers[lower] == 0]] = True  # a foot
    beside = np.array(
        [stack.supports_in(each - 1) | stack.supports_in(each + 1) for each in range(len(stack.outlines))]
    )
    needed |= shapely.intersects(pieces, beside[layers])
    needed &= small
    outlines, dropped = list(stack.outlines), (layers[small & ~needed] + 1).tolist()
    for layer in np.unique(layers[small]).tolist():
        taken = grown(stack.supports_in(layer), 0.2)
        thickened = [_thickened(each) - taken for each in pieces[needed & (layers == layer)]]
        kept = polygons_of(shapely.union_all([*pieces[~small & (layers == layer)], *thickened]))
        parts = shapely.get_parts(mended(kept, settings.bridge, settings.kerf)[0] - taken if thickened else kept)
        outlines[layer] = MultiPolygon(parts[shapely.area(parts) >= 1.01 * LEAST_AREA].tolist())
    if all(each.is_empty for each in outlines):
        raise SoftnessError(f"Every piece would be under {LEAST_AREA:g} square mm. Set a greater length")
    notes = {
        f"Too small to handle, and left out: {count_of(len(dropped), 'piece')} under {LEAST_AREA:g} square mm": dropped,
        f"Too small to handle, and enlarged to {LEAST_AREA:g} square mm: {count_of(int(needed.sum()), 'piece')}": (
            layers[needed] + 1
        ).tolist(),
    }
    said = [f"{note}, in {layer_list(numbers)}" for note, numbers in notes.items() if numbers]
    return replace(stack, outlines=outlines, notes=[*stack.notes, *said])


def _thickened(piece: Polygon) -> Polygon:
    """A convex piece's area grows by its perimeter times the offset, plus a disc."""
    hull = piece.convex_hull
    offset = (math.sqrt(hull.length**2 + 4 * math.pi * max(1.03 * _ENOUGH - hull.area, 0)) - hull.length) / (
        2 * math.pi
    )
    return hull.buffer(offset, quad_segs=4)

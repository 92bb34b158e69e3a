"""Telling the maker what a plan could not do, and what would."""

import math
from dataclasses import replace

import numpy as np
import shapely
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..arrays import Bools
from ..errors import count_of
from .pins import Pin
from .settings import MOST_LAYERS, FeltSettings
from .stack import Stack, layer_list
from .treatments import NARROWEST_CARD, Treated
from .zones import Zones

_USUAL_THICKNESSES = (20, 15, 10, 8, 6, 5, 4, 3, 2.5, 2, 1.5, 1, 0.8, 0.5, 0.3, 0.2, 0.1)
_FEWEST_CELLS = 30  # A smaller patch is a crumb of the map, and no zone.


def on_treatments(treated: Treated, zones: Zones, stack: Stack, settings: FeltSettings) -> list[str]:
    """Notes on each class that got little or none of its treatment, with the cause and a remedy."""
    notes = []
    present = np.unique(zones.classes[zones.grid.on_shape]).tolist()
    if len(present) == 1:
        name = settings.class_treatments[present[0]]
        what = "plain felt" if name == "felt" else name
        notes.append(f"The shape is all of class {present[0] + 1} ({what}). Draw zones to vary its feel")
    cutouts = shapely.STRtree([each for layer in treated.cutouts for each in layer])
    for number in present:
        outcome, cells = treated.classes[number], (zones.classes == number) & zones.grid.on_shape
        width = outcome.pattern.pitch + outcome.pattern.width if outcome.pattern else None
        if outcome.treatment == "felt":
            if len(present) == 1 and len(stack.outlines) < 3:
                notes.append(f"The stack {_obstacle(cells, None, zones, stack, settings)}")
        elif not outcome.removed_area:
            notes.append(
                f"Class {number + 1} gets no {outcome.treatment}: it {_obstacle(cells, width, zones, stack, settings)}"
            )
        elif (neglected := _neglected(cells, zones, cutouts, max(settings.margin, settings.bridge))).any():
            where = count_of(ndimage.label(neglected)[1], "zone")
            cause = _obstacle(neglected, width, zones, stack, settings)
            notes.append(f"Class {number + 1} gets little or no {outcome.treatment} in {where}, where it {cause}")
    depth = settings.pocket_layers * settings.thickness
    if treated.pockets and (air := depth - settings.cards_in_a_pocket * settings.card_thickness) > 0.25:
        notes.append(
            f"Pockets are {air:.2g} mm deeper than their card. Pad them, or use card that makes up {depth:g} mm"
        )
    return notes


def on_pins(pins: list[Pin], stack: Stack, settings: FeltSettings) -> list[str]:
    """A note if pins were wanted and none fits."""
    if pins or settings.alignment == "none" or len(stack.outlines) < 2:
        return []
    remedy = (
        "Pins through every layer, or thinner ones, may fit" if settings.alignment == "hidden" else "Try thinner ones"
    )
    return [f"No two layers have room to share a pin hole. {remedy}"]


def on_loose_pieces(stack: Stack) -> list[str]:
    """A note if the layers, once glued, would not make one body."""
    pieces, layers = shapely.get_parts(stack.outlines, return_index=True)
    lower, upper = shapely.STRtree(pieces).query(pieces)
    lower, upper = np.array([lower, upper])[:, layers[upper] == layers[lower] + 1]
    glued = shapely.intersects(pieces[lower], pieces[upper])
    graph = coo_array((glued[glued], (lower[glued], upper[glued])), shape=(len(pieces),) * 2)
    count, groups = connected_components(graph, directed=False)
    if count == 1:
        return []
    apart = groups != np.bincount(groups, shapely.area(pieces)).argmax()
    where = layer_list((layers[apart] + 1).tolist())
    return [f"No other layer joins {count_of(count - 1, 'part')} to the rest of the stack, in {where}"]


def _neglected(cells: Bools, zones: Zones, cutouts: shapely.STRtree, edge: float) -> Bools:
    """The patches of a class that have a cutout beneath less than a third of them."""
    patches = ndimage.label(cells)[0]
    served = np.zeros(cells.sum())
    points = shapely.points(zones.grid.centres[cells])
    served[cutouts.query_nearest(points, max_distance=edge, all_matches=False)[0]] = 1
    sizes = np.bincount(patches[cells])
    is_neglected = (sizes >= _FEWEST_CELLS) & (np.bincount(patches[cells], served) < sizes / 3)
    return np.asarray(is_neglected[patches] & cells)


def _obstacle(cells: Bools, pattern_width: float | None, zones: Zones, stack: Stack, settings: FeltSettings) -> str:
    """Why the cells hold no treatment. Without a pattern's width, that is card."""
    least = (pattern_width or NARROWEST_CARD) + settings.bridge
    edge = max(settings.margin, settings.bridge)
    own, around = (2 * math.ceil(radius / zones.grid.cell) + 1 for radius in (least / 2, least / 2 + edge))
    top = ndimage.minimum_filter(np.nan_to_num(zones.grid.heights), around, mode="constant")
    depths = top - ndimage.maximum_filter(zones.exact_floor, around)
    depths = depths[ndimage.minimum_filter(cells, own, mode="constant") & (depths > 0)]
    depth = np.median(depths) if len(depths) else 0
    thinner = [each for each in _USUAL_THICKNESSES if stack.size[2] / MOST_LAYERS <= each < stack.thickness]
    for thickness in thinner:
        hidden = 1 if pattern_width else replace(settings, thickness=thickness).pocket_layers
        if depth >= (hidden + 2) * thickness - 1e-3:
            return f"is too thin to hide a treatment between two layers. Felt of {thickness:g} mm would do"
    return f"is too narrow or too thin to hide a treatment inside a margin of {edge:g} mm"

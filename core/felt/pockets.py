"""Pockets in the hidden layers, for inserts of card or foam."""

from typing import NamedTuple

import shapely
from shapely import MultiPolygon, Polygon

from .regions import LEAST_AREA, grown, polygons_of, wider_than, with_room_for
from .settings import FeltSettings, Filling

NARROWEST_INSERT = 3.0
_CLEARANCE = 0.25  # on each side of an insert
_LEAST_FOAM = 100.0  # square mm. Under less the felt bridges the pocket, so it may as well stay empty
_MENDS = 4


class Pocket(NamedTuple):
    filling: Filling
    outline: Polygon
    layers: range
    copies: int  # of each insert, one on the other
    inserts: list[Polygon]  # one, or more where the pocket has a waist


def pockets_in(
    regions: list[MultiPolygon], filling: Filling, settings: FeltSettings
) -> tuple[list[Pocket], list[MultiPolygon]]:
    """Pockets that fill the regions from the top down, and what is left of each layer's, a bridge from them."""
    pockets, left = [], list(regions)
    for depth, copies in settings.pockets_for(filling.kind):
        for layer in reversed(range(len(left) - depth + 1)):
            layers = range(layer, layer + depth)
            if any(left[each].area < LEAST_AREA for each in layers):
                continue
            room = polygons_of(shapely.intersection_all(left[layer : layer + depth]))
            found = [
                Pocket(filling, each, layers, copies, inserts)
                for each in sound_pockets(room, settings.bridge)
                if each.area >= _LEAST_FOAM * (filling.kind == "foam") and (inserts := inserts_for(each))
            ]
            pockets += found
            taken = grown(MultiPolygon([each.outline for each in found]), 1.02 * settings.bridge)
            left[layer : layer + depth] = [polygons_of(left[each] - taken) for each in layers]
    return pockets, left


def inserts_for(pocket: Polygon) -> list[Polygon]:
    """What fits a pocket, with clearance."""
    return [
        each
        for each in with_room_for(grown(pocket, -_CLEARANCE), NARROWEST_INSERT / 2)[0]
        if each.area >= 1.02 * LEAST_AREA
    ]


def sound_pockets(room: MultiPolygon, bridge: float) -> list[Polygon]:
    """Pockets within the room that have no island and leave a bridge between them, so the felt stays in one piece."""
    reach = 0.51 * bridge
    pockets = grown(wider_than(room, NARROWEST_INSERT + 0.1 * bridge), -0.02 * bridge)
    for _ in range(_MENDS):
        if not (weak := [*_ties(pockets), *_slivers(pockets, bridge)]):
            break
        pockets = wider_than(pockets - grown(shapely.union_all(weak), reach), NARROWEST_INSERT)
    weak = shapely.union_all(_slivers(pockets, bridge))
    return [each for each in pockets.geoms if not each.interiors and not each.dwithin(weak, 0.04 * bridge)]


def _ties(pockets: MultiPolygon) -> list[shapely.Geometry]:
    """For each island, the shortest line to the felt around its pocket."""
    return [shapely.shortest_line(ring, each.exterior) for each in pockets.geoms for ring in each.interiors]


def _slivers(pockets: MultiPolygon, bridge: float) -> list[shapely.Geometry]:
    """Felt between pockets, or reaching into one, that is narrower than a bridge."""
    closed = grown(grown(pockets, bridge / 2), -bridge / 2)
    parts = shapely.get_parts(pockets)
    first, second = shapely.STRtree(parts).query(parts, "dwithin", 0.995 * bridge)
    corners = shapely.shortest_line(parts[first[first < second]], parts[second[first < second]])
    return [*polygons_of(closed - grown(pockets, 0.03 * bridge)).geoms, *corners]

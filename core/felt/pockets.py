"""Pockets for card. No pocket has an island, so the felt around one stays in one piece."""

import shapely
from shapely import MultiPolygon, Polygon

from .regions import NOTHING, grown, polygons_of, wider_than, with_room_for
from .settings import FeltSettings

NARROWEST_CARD = 6.0
_CLEARANCE = 0.25  # on each side of a card
_MENDS = 4


def pockets_in(regions: list[MultiPolygon], settings: FeltSettings) -> list[tuple[int, Polygon]]:
    """Each pocket with its lowest layer. A column gets one, as near the top as its region in each layer allows."""
    pockets: list[tuple[int, Polygon]] = []
    taken, depth = NOTHING, settings.pocket_layers
    for layer in reversed(range(len(regions) - depth + 1)):
        room = polygons_of(shapely.intersection_all(regions[layer : layer + depth]))
        if not room.is_empty and (found := sound_pockets(polygons_of(room - taken), settings.bridge)):
            pockets += [(layer, pocket) for pocket in found]
            taken = polygons_of(taken | grown(MultiPolygon(found), 1.02 * settings.bridge))
    return pockets


def card_for(pocket: Polygon) -> list[Polygon]:
    return with_room_for(grown(pocket, -_CLEARANCE), NARROWEST_CARD / 2)[0]


def sound_pockets(room: MultiPolygon, bridge: float) -> list[Polygon]:
    reach = 0.51 * bridge
    pockets = grown(wider_than(room, NARROWEST_CARD + bridge), -0.02 * bridge)
    for _ in range(_MENDS):
        if not (weak := [*_ties(pockets), *_slivers(pockets, bridge)]):
            break
        pockets = wider_than(pockets - grown(shapely.union_all(weak), reach), NARROWEST_CARD)
    weak = shapely.union_all(_slivers(pockets, bridge))
    return [each for each in pockets.geoms if not each.interiors and not each.dwithin(weak, 0.01)]


def _ties(pockets: MultiPolygon) -> list[shapely.Geometry]:
    """For each island, the shortest line to the felt around its pocket."""
    return [shapely.shortest_line(ring, each.exterior) for each in pockets.geoms for ring in each.interiors]


def _slivers(pockets: MultiPolygon, bridge: float) -> list[Polygon]:
    """Felt between pockets, or reaching into one, that is narrower than a bridge."""
    closed = grown(grown(pockets, bridge / 2), -bridge / 2)
    return list(polygons_of(closed - grown(pockets, 0.03 * bridge)).geoms)

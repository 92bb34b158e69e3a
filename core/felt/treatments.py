"""Giving each class its treatment, in the felt that nobody sees."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from .perforation import Pattern
from .pockets import pockets_in
from .regions import grown, polygons_of
from .settings import MOST_CUTOUTS, PERFORATIONS, TREATMENTS, FeltSettings
from .stack import Stack
from .zones import Zones

# Of the felt in a perforated class: for the hardest and the softest, and for one alone.
_LEAST_SHARE, _MOST_SHARE, _LONE_SHARE = 0.22, 0.5, 0.4
# A class with room for fewer cutouts than this does not hold the harder classes back.
FEWEST_TO_COUNT = 10


@dataclass(frozen=True)
class ClassOutcome:
    treatment: str
    pattern: Pattern | None
    treatable_area: float  # summed over the layers
    removed_area: float


@dataclass(frozen=True)
class Treated:
    cutouts: list[list[Polygon]]  # by layer: holes, slots and pockets
    pockets: list[tuple[int, Polygon]]  # each with its lowest layer
    classes: list[ClassOutcome]


def treatable(stack: Stack, zones: Zones, settings: FeltSettings) -> list[MultiPolygon]:
    """By layer: the felt that is covered above and below, within the soft part, and of a class with a treatment.

    It still includes half a bridge all round, which each treatment leaves.
    """
    wanted = zones.with_treatment(set(TREATMENTS) - {"felt"}, settings)
    edge = 1.02 * max(settings.margin, settings.bridge) - settings.bridge / 2
    rooms = [polygons_of(wanted and grown(stack.hidden(layer), -edge) & wanted) for layer in range(len(stack.outlines))]
    return [
        room and polygons_of(room & zones.reaching(layer * stack.thickness, (layer + 1) * stack.thickness))
        for layer, room in enumerate(rooms)
    ]


def treat(rooms: list[MultiPolygon], zones: Zones, settings: FeltSettings) -> Treated:
    names, regions = settings.class_treatments, zones.regions

    def within(zone: MultiPolygon) -> list[MultiPolygon]:
        return [grown(polygons_of(room & zone), -0.51 * settings.bridge) for room in rooms]

    pockets = pockets_in(within(zones.with_treatment({"card"}, settings)), settings)
    perforated = {number: within(regions[number]) for number, name in enumerate(names) if name in PERFORATIONS}
    patterns, perforations = _perforate(perforated, settings)

    cutouts: list[list[Polygon]] = [[] for _ in rooms]
    for lowest, pocket in pockets:
        for layer in range(lowest, lowest + settings.pocket_layers):
            cutouts[layer].append(pocket)
    for by_layer in perforations.values():
        for layer, found in enumerate(by_layer):
            cutouts[layer] += found

    outcomes = []
    for number, (name, zone) in enumerate(zip(names, regions, strict=True)):
        if name == "card":
            room = _area(within(zone))
            removed = settings.pocket_layers * _area([pocket & zone for _, pocket in pockets])
        else:
            room = _area(perforated.get(number, []))
            removed = _area([cutout for layer in perforations.get(number, []) for cutout in layer])
        outcomes.append(ClassOutcome(name, patterns.get(number), room, removed))
    return Treated(cutouts, pockets, outcomes)


def _area(regions: list[Polygon] | list[MultiPolygon]) -> float:
    return float(shapely.area(regions).sum())


def _perforate(
    rooms: dict[int, list[MultiPolygon]], settings: FeltSettings
) -> tuple[dict[int, Pattern], dict[int, list[list[Polygon]]]]:
    """By class: its pattern, and its cutouts in each layer."""
    names = settings.class_treatments
    shares = dict(zip(rooms, np.linspace(_LEAST_SHARE, _MOST_SHARE, len(rooms)).tolist(), strict=True))
    if len(rooms) == 1:
        shares = dict.fromkeys(rooms, _LONE_SHARE)
    count = sum(_area(rooms[each]) / Pattern.removing(shares[each], names[each], settings).area_each for each in rooms)
    enlarged = max(1.0, math.sqrt(count / MOST_CUTOUTS))

    patterns, cutouts, most = {}, {}, 1.0
    for number in sorted(rooms, reverse=True):
        # A narrow zone holds less of its pattern than a wide one. The next harder class must still lose less.
        share = min(shares[number], 0.8 * most)
        while True:
            patterns[number] = Pattern.removing(share, names[number], settings, enlarged)
            cutouts[number] = [patterns[number].cut(room, layer) for layer, room in enumerate(rooms[number])]
            removed = sum(map(_area, cutouts[number])) / max(_area(rooms[number]), 1e-9)
            if removed <= 0.9 * most:
                break
            share *= 0.8
        if _area(rooms[number]) >= FEWEST_TO_COUNT * patterns[number].area_each:
            most = removed or most
    return patterns, cutouts

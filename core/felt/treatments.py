"""Giving each class its treatment, in the felt that nobody sees: holes, stripes or pockets for card."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from ..arrays import Floats
from .regions import NOTHING, covers, grown, polygons_of, wider_than, with_room_for
from .settings import MOST_CUTOUTS, PERFORATIONS, TREATMENTS, FeltSettings
from .stack import Stack
from .zones import Zones

_DENSEST_HOLES = math.pi / math.sqrt(12)
_SLOT_LENGTH = 7  # in widths

# Of the felt in a perforated class: for the hardest and the softest, and for one alone.
_LEAST_SHARE, _MOST_SHARE, _LONE_SHARE = 0.22, 0.5, 0.4
# A class with room for fewer cutouts than this does not hold the harder classes back.
FEWEST_TO_COUNT = 10

NARROWEST_CARD = 6.0
_CLEARANCE = 0.25  # on each side of a card
_MENDS = 4


@dataclass(frozen=True)
class Pattern:
    """A lattice of holes or slots. Each is convex and a bridge from the next, so none can cut a piece apart."""

    kind: str  # one of PERFORATIONS
    width: float  # of a hole or a slot
    pitch: float  # from one to the next beside it
    bridge: float
    least_width: float

    @classmethod
    def removing(cls, share: float, kind: str, settings: FeltSettings, enlarged: float = 1.0) -> "Pattern":
        """The finest pattern that takes that share of the felt and keeps its bridges."""
        least_width = settings.kerf + 1.5
        filled = math.sqrt(share / _DENSEST_HOLES) if kind == "holes" else share / 0.87  # Slots have ties and ends.
        width = enlarged * max(settings.bridge * filled / (1 - filled), least_width + (1.5 if kind == "holes" else 0.5))
        return cls(kind, width, width / filled, settings.bridge, least_width)

    @property
    def area_each(self) -> float:
        """The felt that goes to one hole or slot, with what lies around it, in square mm."""
        return self.pitch * (self.pitch * math.sqrt(0.75) if self.kind == "holes" else self._step)

    def cut(self, region: MultiPolygon, layer: int) -> list[Polygon]:
        """The holes or slots that fit in a region. Neighbouring layers are out of step, so that felt lies on felt."""
        if region.is_empty:
            return []
        return self._holes(region, layer) if self.kind == "holes" else self._stripes(region, layer)

    @property
    def _step(self) -> float:
        return _SLOT_LENGTH * self.width + self.bridge

    def _holes(self, region: MultiPolygon, layer: int) -> list[Polygon]:
        steps = self.pitch * np.array([1, math.sqrt(0.75)])
        centres = _lattice(np.array(region.bounds), steps, layer % 2 * steps * [0.5, 1 / 3])
        centres = centres[covers(region, centres)]
        # Holes shrink towards the border, so that a small zone is as open as a large one.
        radii, near = np.full(len(centres), self.width / 2), ~covers(grown(region, -0.51 * self.width), centres)
        radii[near] = np.minimum(radii[near], shapely.distance(region.boundary, shapely.points(centres[near])))
        kept = radii >= self.least_width / 2
        return list(shapely.buffer(shapely.points(centres[kept]), radii[kept], quad_segs=6))

    def _stripes(self, region: MultiPolygon, layer: int) -> list[Polygon]:
        if (inner := grown(region, -0.51 * self.width)).is_empty:
            return []
        axes = [1, 0] if layer % 2 else [0, 1]
        bounds = np.reshape(inner.bounds, (2, 2))[:, axes].ravel()
        middles = _lattice(bounds, np.array([self._step, self.pitch]), np.zeros(2))
        half = np.array([[-0.5, 0], [0.5, 0]]) * (_SLOT_LENGTH - 1) * self.width
        lines = shapely.linestrings((middles[:, None] + half)[..., axes])
        shapely.prepare(inner)
        lines = lines[shapely.intersects(inner, lines)]
        crossing = ~shapely.contains(inner, lines)
        lines[crossing] = shapely.intersection(lines[crossing], inner)
        # Of a slot that the border cuts in two, only the longer part is kept: they might be too close.
        parts, line_of = shapely.get_parts(lines, return_index=True)
        longest_first = np.argsort(-shapely.length(parts), kind="stable")
        kept = parts[longest_first[np.unique(line_of[longest_first], return_index=True)[1]]]
        return list(shapely.buffer(kept, self.width / 2, quad_segs=5))


def _lattice(bounds: Floats, steps: Floats, shift: Floats) -> Floats:
    """(N, 2) points that cover the bounds, with every other row moved by half a step."""
    low, high = np.floor(bounds[:2] / steps) - 2, np.ceil(bounds[2:] / steps) + 1
    columns, rows = np.mgrid[low[0] : high[0], low[1] : high[1]].reshape(2, -1)
    return np.column_stack([columns + rows % 2 / 2, rows]) * steps + shift


@dataclass(frozen=True)
class ClassOutcome:
    """What was done to one class. Areas are in square mm."""

    treatment: str
    pattern: Pattern | None
    treatable_area: float  # summed over the layers
    removed_area: float


@dataclass(frozen=True)
class Treated:
    """All that the treatments cut out of a stack."""

    cutouts: list[list[Polygon]]  # by layer: holes, slots and pockets
    pockets: list[tuple[int, Polygon]]  # each with its lowest layer
    classes: list[ClassOutcome]


def treatable(stack: Stack, zones: Zones, settings: FeltSettings) -> list[MultiPolygon]:
    """By layer: the felt that is covered above and below, within the soft part, and of a class with a treatment.

    It still includes half a bridge all round, which each treatment leaves.
    """
    wanted = zones.with_treatment(set(TREATMENTS) - {"felt"}, settings)
    edge = 1.02 * max(settings.margin, settings.bridge) - settings.bridge / 2
    rooms = []
    for layer in range(len(stack.outlines)):
        room = wanted if wanted.is_empty else polygons_of(grown(stack.hidden(layer), -edge) & wanted)
        if not room.is_empty:
            room = polygons_of(room & zones.reaching(layer * stack.thickness, (layer + 1) * stack.thickness))
        rooms.append(room)
    return rooms


def treat(rooms: list[MultiPolygon], zones: Zones, settings: FeltSettings) -> Treated:
    """Cut each class's pockets or perforations into the rooms, which are by layer."""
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


def pockets_in(regions: list[MultiPolygon], settings: FeltSettings) -> list[tuple[int, Polygon]]:
    """Pockets for card, each with its lowest layer. A column gets one, as high as each layer's region allows."""
    pockets: list[tuple[int, Polygon]] = []
    taken, depth = NOTHING, settings.pocket_layers
    for layer in reversed(range(len(regions) - depth + 1)):
        room = polygons_of(shapely.intersection_all(regions[layer : layer + depth]))
        if not room.is_empty and (found := sound_pockets(polygons_of(room - taken), settings.bridge)):
            pockets += [(layer, pocket) for pocket in found]
            taken = polygons_of(taken | grown(MultiPolygon(found), 1.02 * settings.bridge))
    return pockets


def card_for(pocket: Polygon) -> list[Polygon]:
    """The card that fits a pocket, with clearance: one piece, or more where the pocket has a waist."""
    return with_room_for(grown(pocket, -_CLEARANCE), NARROWEST_CARD / 2)[0]


def sound_pockets(room: MultiPolygon, bridge: float) -> list[Polygon]:
    """Pockets within the room that have no island and leave a bridge between them, so the felt stays in one piece."""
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

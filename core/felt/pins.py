"""Pin holes that neighbouring layers share: two wherever two pieces meet and have room for them."""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from ..arrays import Floats, Ints
from ..parallel import in_parallel
from .regions import covers, grown
from .settings import FeltSettings
from .stack import Stack

_PLACES_ALONG = 120


@dataclass(frozen=True)
class Pin:
    """A pin's place in the stack's space, and the layers that it goes through."""

    x: float
    y: float
    layers: range

    def hole(self, diameter: float) -> Polygon:
        return shapely.Point(self.x, self.y).buffer(diameter / 2, quad_segs=6)


def place_pins(stack: Stack, spared: list[MultiPolygon], settings: FeltSettings) -> list[Pin]:
    """Pins such that any two pieces that meet share two, as far as they have room outside what is `spared`."""
    if settings.alignment == "none":
        return []
    step = max(float(stack.size[:2].max()) / _PLACES_ALONG, 0.5)
    places = np.mgrid[step / 2 : stack.size[0] : step, step / 2 : stack.size[1] : step].reshape(2, -1).T
    rooms = _rooms(places, stack, spared, settings)
    # For each layer and place: through how many layers a pin can go on from there.
    reach = np.zeros((len(rooms) + 1, len(places)), np.int16)
    for layer in reversed(range(len(rooms))):
        reach[layer] = (reach[layer + 1] + 1) * (rooms[layer] > 0)

    spans: dict[tuple[int, int], int] = {}  # by place and first layer: the last layer
    apart = settings.pin + max(1.1 * settings.bridge, settings.pin)
    for layer in range(len(rooms) - 1):
        here = [pin for pin, last in spans.items() if last == layer]
        spans |= {pin: layer + 1 for pin in here if rooms[layer + 1, pin[0]]}
        taken = [place for place, _ in here]
        shared = np.flatnonzero(reach[layer] > 1)
        joints = rooms[layer, shared].astype(np.int64) << 16 | rooms[layer + 1, shared]
        for joint in np.unique(joints):
            candidates = shared[joints == joint]
            holding = [place for place in taken if place in candidates]
            while len(holding) < 2:
                free = candidates[_distances(places[candidates], places[taken]) >= apart]
                if not len(free):
                    break
                # Long pins save holes, and pins far apart hold the angle best.
                others = places[holding] if holding else places[free].mean(axis=0, keepdims=True)
                spread = _distances(places[free], others) + step
                place = int(free[(reach[layer, free] * spread ** (1 if holding else 0.5)).argmax()])
                spans[place, layer] = layer + 1
                holding.append(place)
                taken.append(place)
    return [
        Pin(float(places[place, 0]), float(places[place, 1]), range(first, last + 1))
        for (place, first), last in spans.items()
    ]


def _rooms(places: Floats, stack: Stack, spared: list[MultiPolygon], settings: FeltSettings) -> Ints:
    """(layers, places): the number of the piece that has room for a hole there, or 0."""
    hidden = settings.alignment == "hidden"
    edge = 1.02 * (settings.pin / 2 + max(settings.bridge, settings.margin if hidden else 0))
    rooms = np.zeros((len(stack.outlines), len(places)), np.int16)
    regions = stack.hidden if hidden else stack.outlines

    def fill(layer: int) -> None:
        room = stack.away_from_joints(grown(regions[layer], -edge), layer, edge)
        roomy = np.flatnonzero(covers(room, places))
        roomy = roomy[~covers(grown(spared[layer], settings.pin / 2), places[roomy])]
        roomy = roomy[~covers(grown(MultiPolygon(stack.sockets_in(layer)), edge), places[roomy])]
        for number, piece in enumerate(stack.pieces(layer) if len(roomy) else (), 1):
            rooms[layer, roomy[covers(piece, places[roomy])]] = number

    in_parallel(fill, range(len(rooms)))
    return rooms


def _distances(points: Floats, others: Floats) -> Floats:
    return np.asarray(np.linalg.norm(points[:, None] - others, axis=2).min(axis=1, initial=np.inf))

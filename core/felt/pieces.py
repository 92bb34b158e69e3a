"""The pieces to cut, of felt and of card."""

from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from shapely import LineString, MultiPolygon, Polygon

from .marks import NameSpot, next_outline, pin_rings, spot_for
from .pins import Pin
from .regions import NOTHING, grown, mirrored, polygons_of
from .settings import FeltSettings
from .stack import Stack
from .treatments import card_for

MIRRORED = "M"


@dataclass(frozen=True, eq=False)
class Piece:
    """One flat piece of felt or card, at its finished size, where it lies in the stack."""

    name: str
    outline: Polygon
    layer: int = 0  # from 0. A card's is the lowest of its pocket
    cutouts: list[Polygon] = field(default_factory=list)  # pin holes, perforations and pockets
    guides: list[LineString] = field(default_factory=list)
    spot: NameSpot | None = None  # for its name
    is_mirrored: bool = False

    @property
    def finished(self) -> Polygon:
        """The outline with its cutouts as holes."""
        return Polygon(self.outline.exterior, [*self.outline.interiors, *(each.exterior for each in self.cutouts)])

    @property
    def marks(self) -> list[LineString]:
        """All that is engraved on it."""
        return [*self.guides, *(self.spot.strokes(self.name) if self.spot else ())]

    def mirror_image(self) -> "Piece":
        cutouts, guides = (list(mirrored(np.array(each, object))) for each in (self.cutouts, self.guides))
        spot = self.spot and self.spot.mirrored()
        return Piece(self.name + MIRRORED, mirrored(self.outline), self.layer, cutouts, guides, spot, True)


def blank_pieces(stack: Stack, pins: list[Pin], rooms: list[MultiPolygon], settings: FeltSettings) -> list[Piece]:
    """Every piece of felt before treatment: named, with its pin holes and a spot for its name.

    `rooms` are where treatments want to go, by layer.
    """
    pieces = []
    for layer, outline in enumerate(stack.outlines):
        holes = [pin.hole(settings.pin) for pin in pins if layer in pin.layers]
        covered = polygons_of(stack.outline(layer + 1) - shapely.union_all(holes))
        # In rows from the back, as one reads the guide's picture.
        parts = sorted(outline.geoms, key=lambda part: (-round(part.centroid.y / 10), part.centroid.x))
        for number, part in enumerate(parts, 1):
            name = f"{layer + 1}-{number}" if len(parts) > 1 else str(layer + 1)
            spot = spot_for(name + MIRRORED * settings.mirrored_pair, polygons_of(part & covered), rooms[layer])
            pieces.append(Piece(name, part, layer, [hole for hole in holes if part.intersects(hole)], spot=spot))
    return pieces


def room_left(rooms: list[MultiPolygon], pieces: list[Piece], settings: FeltSettings) -> list[MultiPolygon]:
    """The rooms for treatments, less the pin holes and names."""
    kept_clear: list[list[shapely.Geometry]] = [[] for _ in rooms]
    for piece in pieces:
        kept_clear[piece.layer] += [grown(hole, 0.52 * settings.bridge) for hole in piece.cutouts]
        if piece.spot:
            kept_clear[piece.layer].append(piece.spot.box(piece.name + MIRRORED * settings.mirrored_pair))
    return [room and polygons_of(room - shapely.union_all(each)) for room, each in zip(rooms, kept_clear, strict=True)]


def finished_pieces(blanks: list[Piece], cutouts: list[list[Polygon]], stack: Stack, bridge: float) -> list[Piece]:
    """The blanks with their share of each layer's cutouts, and with the guides for the layer above."""
    trees = [shapely.STRtree(each) for each in cutouts]
    pieces = []
    for piece in blanks:
        own = trees[piece.layer].geometries[np.sort(trees[piece.layer].query(piece.outline, "intersects"))]
        # Treatments keep a margin from the next layer's outline, so only a pin hole can be in the stroke's way.
        above = stack.outline(piece.layer + 1)
        guides = [*next_outline(piece.finished, above), *pin_rings(piece.cutouts, piece.outline, above, bridge)]
        pieces.append(replace(piece, cutouts=[*piece.cutouts, *own], guides=guides))
    return pieces


def card_pieces(pockets: list[tuple[int, Polygon]], settings: FeltSettings) -> list[Piece]:
    """The cards for the pockets. A pocket deeper than the card is thick takes several, all of one name."""
    cards = sorted(((layer, card) for layer, pocket in pockets for card in card_for(pocket)), key=lambda each: each[0])
    pieces = []
    for number, (layer, card) in enumerate(cards, 1):
        spot = spot_for(f"C{number}" + MIRRORED * settings.mirrored_pair, card, NOTHING)
        pieces += [Piece(f"C{number}", card, layer, spot=spot)] * settings.cards_in_a_pocket
    return pieces

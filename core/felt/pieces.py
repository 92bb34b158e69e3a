"""The flat pieces to cut: of felt, and the inserts of card and foam."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import shapely
from shapely import LineString, MultiPolygon, Polygon

from ..parallel import in_parallel
from .joints import joints_between, split_to_fit
from .marks import NAME_ROOM, NameSpot, dashes, next_outline, pin_rings, spot_for
from .patterns import Pattern
from .pins import Pin
from .pockets import Pocket
from .regions import NOTHING, grown, mirrored, polygons_of
from .settings import FeltSettings, Filling
from .stack import Stack
from .treatments import Treated

MIRRORED = "M"


@dataclass(frozen=True, eq=False)
class Piece:
    """One flat piece at its finished size, where it lies in the stack."""

    name: str
    outline: Polygon
    layer: int = 0  # from 0. An insert's is the lowest of its pocket, and a cover's the one that it lies on
    z: tuple[float, float] = (0, 0)  # its bottom and top
    material: str = "felt"
    cutouts: list[Polygon] = field(default_factory=list)  # pin holes, sockets, perforations and pockets
    guides: list[LineString] = field(default_factory=list)
    beneath: list[LineString] = field(default_factory=list)  # where feet and hanging parts go on its underside
    spot: NameSpot | None = None  # for its name
    is_mirrored: bool = False

    @cached_property
    def finished(self) -> Polygon:
        """The outline with its cutouts as holes."""
        return Polygon(self.outline.exterior, [*self.outline.interiors, *(each.exterior for each in self.cutouts)])

    @property
    def marks(self) -> list[LineString]:
        """All that is engraved on it."""
        return [*self.guides, *(self.spot.strokes(self.name) if self.spot else ())]

    def mirror_image(self) -> "Piece":
        cutouts, guides, beneath = (
            list(mirrored(np.array(each, object))) for each in (self.cutouts, self.guides, self.beneath)
        )
        name, outline, spot = self.name + MIRRORED, mirrored(self.outline), self.spot and self.spot.mirrored()
        return Piece(name, outline, self.layer, self.z, self.material, cutouts, guides, beneath, spot, is_mirrored=True)


def blank_pieces(
    stack: Stack, pins: list[Pin], rooms: list[MultiPolygon], spared: list[MultiPolygon], settings: FeltSettings
) -> list[Piece]:
    """Every piece of felt before treatment: named, with its pin holes, sockets and a spot for its name.

    `rooms` are where treatments want to go, by layer, and no name may take from what is `spared`.
    """

    def in_layer(layer: int) -> list[Piece]:
        pieces = []
        holes = [pin.hole(settings.pin) for pin in pins if layer in pin.layers] + stack.sockets_in(layer)
        covered = polygons_of(stack.above(layer) - shapely.union_all([*holes, spared[layer]]))
        # A name may take a notch out of a treatment, but must not be an island in it.
        heart = grown(rooms[layer].simplify(0.2), -NAME_ROOM)
        # In rows from the back, as one reads the guide's picture.
        parts = sorted(stack.pieces(layer), key=lambda part: (-round(part.centroid.y / 10), part.centroid.x))
        for number, part in enumerate(parts, 1):
            name = f"{layer + 1}-{number}" if len(parts) > 1 else str(layer + 1)
            spot = spot_for(name + MIRRORED * settings.mirrored_pair, polygons_of(part & covered), rooms[layer], heart)
            z = layer * stack.thickness, (layer + 1) * stack.thickness
            pieces.append(
                Piece(name, part, layer, z, cutouts=[hole for hole in holes if part.intersects(hole)], spot=spot)
            )
        return pieces

    return [piece for pieces in in_parallel(in_layer, range(len(stack.outlines))) for piece in pieces]


def room_left(rooms: list[MultiPolygon], pieces: list[Piece], settings: FeltSettings) -> list[MultiPolygon]:
    """The rooms for treatments, less the pin holes and names."""
    kept_clear: list[list[shapely.Geometry]] = [[] for _ in rooms]
    for piece in pieces:
        kept_clear[piece.layer] += [grown(hole, 0.52 * settings.bridge) for hole in piece.cutouts]
        if piece.spot:
            kept_clear[piece.layer].append(piece.spot.box(piece.name + MIRRORED * settings.mirrored_pair))
    return [room and polygons_of(room - shapely.union_all(each)) for room, each in zip(rooms, kept_clear, strict=True)]


def finished_pieces(blanks: list[Piece], treated: Treated, stack: Stack, bridge: float) -> list[Piece]:
    """The blanks with their share of each layer's cutouts, and with the marks for what is glued to them."""
    trees = [shapely.STRtree(treated.cutouts(layer)) for layer in range(len(stack.outlines))]
    cutouts = [
        trees[each.layer].geometries[np.sort(trees[each.layer].query(each.outline, "intersects"))] for each in blanks
    ]

    def finished(piece: Piece, own: np.ndarray) -> Piece:
        cut, above = replace(piece, cutouts=[*piece.cutouts, *own]), stack.above(piece.layer)
        # Treatments keep a margin from the next layer's outline, so only a pin hole can be in the stroke's way.
        resting = MultiPolygon(
            [*above.geoms, *(each.sections[0] for each in stack.supports if each.layers.start == piece.layer + 1)]
        )
        pin_holes = [each for each in piece.cutouts if each not in stack.sockets_in(piece.layer)]
        guides = [*next_outline(piece.finished, resting), *pin_rings(pin_holes, piece.outline, above, bridge)]
        beneath = _beneath(piece, stack)
        return replace(cut, guides=[*guides, *dashes(beneath, cut.finished, above)], beneath=beneath)

    return in_parallel(lambda each: finished(*each), zip(blanks, cutouts, strict=True))


def _beneath(piece: Piece, stack: Stack) -> list[LineString]:
    """The outlines of what it rests on, where that is too small for their edges to show how they meet."""
    ends = [each.sections[-1] for each in stack.supports if each.layers.stop == piece.layer]
    small = [each for each in stack.outline(piece.layer - 1).geoms if each.area < piece.outline.area / 2]
    lines = shapely.intersection([each.exterior for each in (*ends, *small)], piece.outline.buffer(0.05, quad_segs=1))
    return [line for line in shapely.get_parts(shapely.line_merge(lines)) if line.length > 1]


def cover_pieces(stack: Stack, settings: FeltSettings) -> list[Piece]:
    parts = [
        (layer, part)
        for layer, cover in stack.covers.items()
        for top in cover.geoms
        for part in split_to_fit(top, "felt", settings, stack.joints.get(layer))
    ]
    return [
        Piece(f"T{number}", part, layer, (bottom := (layer + 1) * stack.thickness, bottom + (settings.cover or 0)))
        for number, (layer, part) in enumerate(parts, 1)
    ]


def insert_pieces(pockets: list[Pocket], settings: FeltSettings) -> list[list[Piece]]:
    """For each pocket, what fills it. One that is deeper than its insert is thick takes several of one name."""
    numbers, joints, found = dict.fromkeys(("card", "foam"), 0), dict[int, shapely.Geometry](), {}
    for index, pocket in sorted(enumerate(pockets), key=lambda each: each[1].layers.start):
        (material, _), _, layers, copies, inserts = pocket
        parts = [part for each in inserts for part in split_to_fit(each, material, settings, joints.get(layers.start))]
        if len(parts) > len(inserts):
            joints[layers.stop] = joints_between(parts, MultiPolygon(inserts))
        heights = layers.start * settings.thickness + settings.thickness_of(material) * np.arange(copies + 1)
        heights, found[index] = heights.clip(max=layers.stop * settings.thickness).tolist(), list[Piece]()
        for part in parts:
            numbers[material] += 1
            insert = _insert(f"{material[0].upper()}{numbers[material]}", part, pocket, settings)
            found[index] += [replace(insert, z=z) for z in pairwise(heights)]
    return [found[index] for index in range(len(pockets))]


def _insert(name: str, outline: Polygon, pocket: Pocket, settings: FeltSettings) -> Piece:
    """Card is named, and foam may be slotted."""
    (material, share), layers = pocket.filling, pocket.layers
    piece = Piece(name, outline, layers.start, material=material)
    if material == "card":
        return replace(piece, spot=spot_for(name + MIRRORED * settings.mirrored_pair, outline, NOTHING, NOTHING))
    if not share:
        return piece
    pattern = Pattern.of(Filling("stripes", share), settings)
    return replace(piece, cutouts=pattern.cut(grown(outline, -1.02 * settings.bridge), layers.start // len(layers)))


def support_pieces(stack: Stack, settings: FeltSettings) -> list[Piece]:
    """The plies of the upright cards, lying flat."""
    return [
        Piece(each.name + end, each.profile, each.layers.start, material="card")
        for each in stack.supports
        if each.profile
        for end in ("", MIRRORED)[: 1 + settings.mirrored_pair]
        for _ in range(each.plies)
    ]

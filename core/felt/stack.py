"""The shape as a stack of layers that are fit to cut, before any treatment."""

import math
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import shapely
from shapely import Geometry, MultiPolygon, Polygon

from ..arrays import Floats
from ..errors import SoftnessError, count_of
from ..geometry.rays import RayCaster
from ..geometry.surface import Surface
from ..parallel import in_parallel
from .regions import NOTHING, TOLERANCE, grown, mitred, polygons_of, with_room_for
from .settings import MOST_LAYERS, MOST_PIECES, FeltSettings
from .slicing import slice_solid
from .thin_parts import thin_parts, with_walls

# A piece or a hole must be this wide somewhere, and so must what joins two parts of a piece.
NARROWEST = 1.0
_HAIRLINE = 10 * TOLERANCE


@dataclass(frozen=True, eq=False)
class Support:
    """A dowel or an upright card that stands in for some layers' pieces."""

    name: str
    layers: range
    sections: list[Polygon]  # at the bottom of each of its layers, and at its top
    width: float  # a dowel's diameter, or the thickness of all a card's plies
    profile: Polygon | None = None  # a card's outline, with its height as Y
    plies: int = 1
    sockets: dict[int, Polygon] = field(default_factory=dict)  # by layer: the blind holes that a dowel's ends go into

    @property
    def material(self) -> str:
        return "card" if self.profile else "dowel"

    def room_in(self, layer: int) -> Polygon:
        """What it takes of one of its layers, seen from above."""
        return shapely.multipolygons(self.sections[layer - self.layers.start :][:2]).convex_hull

    def ends(self, thickness: float) -> Floats:
        """(2, 3): the middle of its bottom and of its top, with what is in its sockets."""
        middles = shapely.get_coordinates(shapely.centroid([self.sections[0], self.sections[-1]]))
        ends = np.c_[middles, thickness * np.array([self.layers.start, self.layers.stop])]
        sunk = np.array([[-(self.layers.start - 1 in self.sockets)], [self.layers.stop in self.sockets]])
        return ends + sunk * np.diff(ends, axis=0) / len(self.layers)


@dataclass(frozen=True, eq=False)
class Stack:
    """The outline of each layer.

    In its own space: millimetres from the shape's lowest corner, with the stacking axis as Z.
    """

    outlines: list[MultiPolygon]  # from the bottom
    heights: Floats  # at which each was sliced
    thickness: float
    size: Floats  # of the shape
    length: float  # its longest side, as it stands in the scene
    from_shape: Floats  # (4, 4)
    notes: list[str]
    supports: list[Support] = field(default_factory=list)
    cored: list[MultiPolygon] = field(default_factory=list)  # by layer, if any: what was widened to take a core
    # By layer, where it has any: the covers that lie on it, its pieces once split, and the joints between those.
    covers: dict[int, MultiPolygon] = field(default_factory=dict)
    split: dict[int, list[Polygon]] = field(default_factory=dict)
    joints: dict[int, Geometry] = field(default_factory=dict)

    def outline(self, layer: int) -> MultiPolygon:
        """A layer's outline, which is empty below the bottom and above the top."""
        return self.outlines[layer] if 0 <= layer < len(self.outlines) else NOTHING

    def pieces(self, layer: int) -> list[Polygon]:
        return self.split.get(layer) or list(self.outlines[layer].geoms)

    def above(self, layer: int) -> MultiPolygon:
        """The felt that lies on a layer: the next one, and covers."""
        return MultiPolygon([*self.outline(layer + 1).geoms, *self.covers.get(layer, NOTHING).geoms])

    def supports_in(self, layer: int) -> MultiPolygon:
        return MultiPolygon([each.room_in(layer) for each in self.supports if layer in each.layers])

    def sockets_in(self, layer: int) -> list[Polygon]:
        return [each.sockets[layer] for each in self.supports if layer in each.sockets]

    def away_from_joints(self, region: MultiPolygon, layer: int, distance: float) -> MultiPolygon:
        return polygons_of(region - self.joints[layer].buffer(distance)) if layer in self.joints else region

    @cached_property
    def hidden(self) -> list[MultiPolygon]:
        """The part of each layer that has felt both above and below, within twice the tolerance."""
        own = [polygons_of(each.simplify(2 * TOLERANCE)) for each in self.outlines]
        above = [
            polygons_of(self.above(layer)) if layer in self.covers else each
            for layer, each in enumerate([*own[1:], NOTHING])
        ]
        # On a grid, as GEOS's floating overlay can go wrong by whole millimetres where edges all but coincide.
        common = partial(shapely.intersection, grid_size=TOLERANCE / 10)
        below = [NOTHING, *own]
        return in_parallel(
            lambda layer: polygons_of(common(polygons_of(common(below[layer], above[layer])), own[layer])),
            range(len(own)),
        )


def build_stack(surface: Surface, mm_per_unit: float, settings: FeltSettings, rays: RayCaster | None = None) -> Stack:
    """Slice the surface into layers of the felt's thickness, with thin parts thickened and outlines fit to cut.

    `rays` at the surface `in_millimetres` save building them again.
    """
    solid, size, from_shape = in_millimetres(surface, mm_per_unit, settings)
    heights = slicing_heights(float(size[2]), settings.thickness)
    sections, solid = slice_solid(solid, heights, rays)
    if settings.wall:
        sections = with_walls(solid, sections, heights, settings.thickness, settings.wall)
    # A basket that has a thin wall of its own gets the maker's too.
    width = max(settings.bridge, settings.wall or 0)
    thin = thin_parts(solid, sections, heights, settings.thickness, width)

    def cut(layer: int) -> tuple[MultiPolygon, int, int, bool]:
        section = sections[layer]
        outline, too_small = mended(polygons_of(section | thin[layer]), settings.bridge, settings.kerf)
        filled = sum(len(pinholes_in(piece, settings.kerf)) for piece in section.geoms)
        return outline, too_small, filled, (outline - grown(section, NARROWEST / 2)).area > NARROWEST**2

    outlines, crumbs, pinholes, thickened = [], [], [], []
    for number, (outline, too_small, filled, has_grown) in enumerate(in_parallel(cut, range(len(sections))), 1):
        outlines.append(outline)
        crumbs += [number] * too_small
        pinholes += [number] * filled
        thickened += [number] * has_grown

    count = sum(len(outline.geoms) for outline in outlines)
    if not count:
        sides = " x ".join(f"{side:.3g}" for side in size)
        raise SoftnessError(f"At {sides} mm the shape is too small to cut. Set a greater length")
    check_count(count, settings)
    while outlines[-1].is_empty:
        outlines.pop()
    empty = [number for number, outline in enumerate(outlines, 1) if outline.is_empty]
    notes = {
        f"Too small to cut, and left out: {count_of(len(crumbs), 'piece')} under {NARROWEST:g} mm wide": crumbs,
        f"Too small to cut, and left whole: {count_of(len(pinholes), 'hole')} in the shape": pinholes,
        f"Thin parts are made one layer thick and at least {width:g} mm wide": thickened,
        "The shape has nothing to cut": empty,
    }
    length = float(surface.extents.max() * np.linalg.norm(from_shape[0, :3]))
    said = [f"{note}, in {layer_list(numbers)}" for note, numbers in notes.items() if numbers]
    return Stack(outlines, heights[: len(outlines)], settings.thickness, size, length, from_shape, said)


def check_count(pieces: int, settings: FeltSettings) -> None:
    if (count := pieces * (1 + settings.mirrored_pair)) > MOST_PIECES:
        raise SoftnessError(f"The stack has {count:,} pieces; the most is {MOST_PIECES:,}. Choose thicker felt")


def layer_list(numbers: list[int]) -> str:
    """Layer numbers in words: 'layer 2', 'layers 1-4, 9'."""
    distinct = np.unique(numbers)
    runs = np.split(distinct, np.flatnonzero(np.diff(distinct) > 1) + 1)
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"layer{'s' if len(distinct) > 1 else ''} {listed}"


def in_millimetres(surface: Surface, mm_per_unit: float, settings: FeltSettings) -> tuple[Surface, Floats, Floats]:
    """The surface in the stack's space, its size, and the matrix that takes it there."""
    if not len(surface.triangles) or not surface.extents.any():
        surface.check_has_area()
    scale = settings.length / surface.extents.max() if settings.length else mm_per_unit
    upright = np.array_equal(settings.rotation, np.eye(3))
    turned = surface if upright else Surface(surface.vertices @ settings.rotation.T, surface.triangles)
    from_shape = np.eye(4)
    from_shape[:3] = scale * np.column_stack([settings.rotation, -turned.bounds[0]])
    return Surface((turned.vertices - turned.bounds[0]) * scale, surface.triangles), turned.extents * scale, from_shape


def slicing_heights(height: float, thickness: float) -> Floats:
    """Raises if there would be too many layers."""
    count = math.ceil(height / thickness - 0.5 - 1e-6)
    if count > MOST_LAYERS:
        raise SoftnessError(
            f"The shape is {height:,.0f} mm tall, which is {count:,} layers of {thickness:g} mm;"
            f" the most is {MOST_LAYERS}. Set a shorter length, or thicker felt"
        )
    return (np.arange(count) + 0.5) * thickness if height >= thickness else np.array([height / 2])


def without_hairlines(region: MultiPolygon) -> MultiPolygon:
    """The region with its slits closed, such as those between a section and a shadow. Corners stay sharp."""
    closed = mitred(region, _HAIRLINE / 2, -_HAIRLINE / 2)
    # The union puts back what the mitres' limit took from a sharp corner.
    return polygons_of((closed | region).simplify(TOLERANCE / 2))


def with_stout_necks(piece: Polygon, width: float) -> Polygon:
    """The piece with its necks made `width` wide, and without hairs that lead nowhere."""
    cores = shapely.get_parts(grown(piece, -NARROWEST / 2))
    if len(cores) > 1:
        bodies = shapely.buffer(cores, 0.55 * NARROWEST, quad_segs=3)
        rest = shapely.get_parts(piece - shapely.union_all(bodies))
        joined = np.bincount(shapely.STRtree(bodies).query(rest, "dwithin", TOLERANCE)[0], minlength=len(rest))
        # Where two bodies touch, the neck has no length.
        first, second = shapely.STRtree(bodies).query(bodies, "intersects")
        pinches = shapely.intersection(bodies[first[first < second]], bodies[second[first < second]])
        necks = shapely.union_all([*rest[joined > 1], *shapely.intersection(pinches, piece)])
        piece = piece | grown(necks, width / 2)
    trimmed = mitred(piece, -_HAIRLINE / 4, _HAIRLINE / 4).geoms
    return trimmed[0] if len(trimmed) == 1 and trimmed[0].length < piece.length - 1 else piece


def with_stout_walls(piece: Polygon, width: float) -> Polygon:
    """The piece with more felt wherever a hole comes too near its outline or another hole."""
    rings = shapely.get_rings(piece)
    first, second = (
        shapely.STRtree(rings).query(rings, "dwithin", NARROWEST / 2) if len(rings) > 1 else np.empty((2, 0), int)
    )
    first, second = rings[first[first < second]], rings[second[first < second]]
    near = shapely.intersection(first, shapely.buffer(second, NARROWEST, quad_segs=3))
    return shapely.union_all([piece, *shapely.buffer(near, width / 2, quad_segs=3)]) if len(near) else piece


def pinholes_in(piece: Polygon, kerf: float) -> list[Polygon]:
    """The holes of a piece that are too narrow to cut."""
    holes = MultiPolygon([Polygon(ring) for ring in piece.interiors])
    return with_room_for(holes, NARROWEST + kerf)[1]


def mended(region: MultiPolygon, bridge: float, kerf: float) -> tuple[MultiPolygon, int]:
    """The region without hairlines, thin necks, specks or pinholes, and how many pieces were too small to keep."""
    pieces, crumbs = with_room_for(without_hairlines(region), NARROWEST)
    stout = polygons_of(shapely.union_all([with_stout_necks(piece, bridge) for piece in pieces]))
    if not shapely.get_num_interior_rings(shapely.get_parts(stout)).any():
        return stout, len(crumbs)
    stout = polygons_of(shapely.union_all([with_stout_walls(piece, max(bridge, NARROWEST)) for piece in stout.geoms]))
    pinholes = [hole for piece in stout.geoms for hole in pinholes_in(piece, kerf)]
    return polygons_of(shapely.union_all([stout, *pinholes])), len(crumbs)

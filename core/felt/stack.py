"""The shape as a stack of layers, before any treatment."""

import math
from dataclasses import dataclass

import numpy as np
from shapely import MultiPolygon

from ..arrays import Floats
from ..errors import SoftnessError, count_of
from ..geometry.surface import Surface
from .mending import NARROWEST, mended, pinholes_in
from .regions import NOTHING, grown, polygons_of
from .settings import MOST_LAYERS, MOST_PIECES, FeltSettings
from .slicing import slice_solid
from .thin_parts import thin_parts, with_walls


@dataclass(frozen=True, eq=False)
class Stack:
    """In its own space: millimetres from the shape's lowest corner, with the stacking axis as Z."""

    outlines: list[MultiPolygon]  # from the bottom
    heights: Floats  # at which each was sliced
    thickness: float
    size: Floats  # of the shape
    length: float  # its longest side, as it stands in the scene
    from_shape: Floats  # (4, 4)
    notes: list[str]

    def outline(self, layer: int) -> MultiPolygon:
        return self.outlines[layer] if 0 <= layer < len(self.outlines) else NOTHING

    def hidden(self, layer: int) -> MultiPolygon:
        """The part of a layer that has felt both above and below."""
        return polygons_of(polygons_of(self.outline(layer - 1) & self.outline(layer + 1)) & self.outlines[layer])


def build_stack(surface: Surface, mm_per_unit: float, settings: FeltSettings) -> Stack:
    solid, size, from_shape = _in_millimetres(surface, mm_per_unit, settings)
    heights = _heights(float(size[2]), settings.thickness)
    sections, solid = slice_solid(solid, heights)
    if settings.wall:
        sections = with_walls(solid, sections, heights, settings.thickness, settings.wall)
    # A basket that has a thin wall of its own gets the maker's too.
    width = max(settings.bridge, settings.wall or 0)
    thin = thin_parts(solid, sections, heights, settings.thickness, width)

    outlines, crumbs, pinholes, thickened = [], [], [], []
    for number, (section, added) in enumerate(zip(sections, thin, strict=True), 1):
        outline, too_small = mended(polygons_of(section | added), settings.bridge, settings.kerf)
        outlines.append(outline)
        crumbs += [number] * too_small
        pinholes += [number] * sum(len(pinholes_in(piece, settings.kerf)) for piece in section.geoms)
        thickened += [number] * ((outline - grown(section, NARROWEST / 2)).area > NARROWEST**2)

    count = sum(len(outline.geoms) for outline in outlines) * (1 + settings.mirrored_pair)
    if not count:
        sides = " x ".join(f"{side:.3g}" for side in size)
        raise SoftnessError(f"At {sides} mm the shape is too small to cut. Set a greater length")
    if count > MOST_PIECES:
        raise SoftnessError(f"The stack has {count:,} pieces; the most is {MOST_PIECES:,}. Choose thicker felt")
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


def layer_list(numbers: list[int]) -> str:
    """'layer 2', 'layers 1-4, 9'."""
    distinct = np.unique(numbers)
    runs = np.split(distinct, np.flatnonzero(np.diff(distinct) > 1) + 1)
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"layer{'s' if len(distinct) > 1 else ''} {listed}"


def _in_millimetres(surface: Surface, mm_per_unit: float, settings: FeltSettings) -> tuple[Surface, Floats, Floats]:
    """The surface in the stack's space, its size, and the matrix that takes it there."""
    if not len(surface.triangles) or not surface.extents.any():
        surface.check_has_area()
    scale = settings.length / surface.extents.max() if settings.length else mm_per_unit
    upright = np.array_equal(settings.rotation, np.eye(3))
    turned = surface if upright else Surface(surface.vertices @ settings.rotation.T, surface.triangles)
    from_shape = np.eye(4)
    from_shape[:3] = scale * np.column_stack([settings.rotation, -turned.bounds[0]])
    return Surface((turned.vertices - turned.bounds[0]) * scale, surface.triangles), turned.extents * scale, from_shape


def _heights(height: float, thickness: float) -> Floats:
    count = math.ceil(height / thickness - 0.5 - 1e-6)
    if count > MOST_LAYERS:
        raise SoftnessError(
            f"The shape is {height:,.0f} mm tall, which is {count:,} layers of {thickness:g} mm;"
            f" the most is {MOST_LAYERS}. Set a shorter length, or thicker felt"
        )
    return (np.arange(count) + 0.5) * thickness if height >= thickness else np.array([height / 2])

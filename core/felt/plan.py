"""The felt plan: layers, their softness zones, and where each lies on a sheet."""

from collections.abc import Callable
from dataclasses import dataclass

import shapely

from ..arrays import Floats
from ..errors import SoftnessError, count_of
from ..geometry.surface import Surface
from ..geometry.tidy import tidy
from ..progress import SILENT, Progress
from .layout import Placement, lay_out
from .settings import MOST_LAYERS, FeltSettings
from .slicing import polygons_of, section
from .zones import top_down_zones

_SMALLEST_PIECE_MM2 = 1.0


@dataclass(frozen=True)
class Layer:
    number: int  # from 1, at the bottom
    z: float  # of its middle, above the shape's lowest point
    outline: shapely.MultiPolygon
    cut: shapely.MultiPolygon  # the outline, grown by half the kerf, less pieces too small to cut
    pieces_left_out: int


@dataclass(frozen=True)
class FeltPlan:
    settings: FeltSettings
    size: tuple[float, ...]
    layers: list[Layer]
    zones: list[shapely.MultiPolygon]  # by class
    placements: dict[int, Placement]  # by layer number; a layer with nothing to cut has none

    @property
    def sheet_count(self) -> int:
        return max(placement.sheet for placement in self.placements.values())

    def notes(self) -> list[str]:
        """What the maker might otherwise miss."""
        notes = []
        if left_out := sum(layer.pieces_left_out for layer in self.layers):
            notes.append(
                f"Left out as too small to cut: {count_of(left_out, 'piece')} under {_SMALLEST_PIECE_MM2:g} mm²"
            )
        if empty := [str(layer.number) for layer in self.layers if layer.cut.is_empty]:
            notes.append(f"Layers with nothing solid to cut: {', '.join(empty)}")
        return notes


def plan_felt(
    surface: Surface,
    mm_per_unit: float,
    settings: FeltSettings,
    softness_at: Callable[[Floats], Floats],
    progress: Progress = SILENT,
) -> FeltPlan:
    """`softness_at` gives the 0..1 map at positions in the surface's own space."""
    surface = tidy(surface)
    scale = settings.length / surface.extents.max() if settings.length else mm_per_unit
    origin = surface.bounds[0]
    solid = Surface((surface.vertices - origin) * scale, surface.triangles)

    heights = _layer_heights(float(solid.extents[2]), settings.thickness)
    slicing = progress.part(0, 0.5, "Slicing")
    layers = [_layer(solid, number, z, settings.kerf) for (number, z), _ in slicing.each(list(enumerate(heights, 1)))]
    cuts = {layer.number: layer.cut for layer in layers if not layer.cut.is_empty}
    if not cuts:
        size = " x ".join(f"{side:.3g}" for side in solid.extents)
        raise SoftnessError(f"At {size} mm the shape has nothing solid to cut. Give it thickness, or a greater length")
    placements = lay_out(cuts, settings, float(solid.extents.max()))

    progress.part(0.5, 1, "Measuring softness")
    zones = top_down_zones(solid, lambda mm: softness_at(mm / scale + origin), settings.classes)
    return FeltPlan(settings, tuple(solid.extents.tolist()), layers, zones, placements)


def _layer_heights(height: float, thickness: float) -> list[float]:
    count = round(height / thickness)
    if count > MOST_LAYERS:
        raise SoftnessError(
            f"The shape is {height:,.0f} mm tall, which is {count:,} layers of {thickness:g} mm;"
            f" the most is {MOST_LAYERS}. Set a shorter length, or thicker felt"
        )
    return [(index + 0.5) * thickness for index in range(count)] or [height / 2]


def _layer(solid: Surface, number: int, z: float, kerf: float) -> Layer:
    outline = section(solid, z)
    kept = [piece for piece in outline.geoms if piece.area >= _SMALLEST_PIECE_MM2]
    cut = shapely.MultiPolygon(kept)
    if kerf:
        cut = polygons_of(cut.buffer(kerf / 2, join_style="mitre", mitre_limit=2))
    return Layer(number, z, outline, cut, len(outline.geoms) - len(kept))

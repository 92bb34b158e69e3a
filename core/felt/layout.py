"""Placing layers on sheets, in rows and in order. A layer's pieces keep their places relative to each other."""

import math
from dataclasses import dataclass

import shapely
from shapely import affinity

from ..errors import SoftnessError
from .settings import FeltSettings

GAP = 3.0  # between layers, and from the sheet's edge


@dataclass(frozen=True)
class Placement:
    """A quarter turn or none, then a shift. Y is up, as in the scene."""

    sheet: int  # from 1
    turned: bool
    x: float
    y: float

    def apply(self, geometry: shapely.Geometry) -> shapely.Geometry:
        return affinity.translate(_turn(geometry, self.turned), self.x, self.y)


def lay_out(cuts: dict[int, shapely.MultiPolygon], settings: FeltSettings, length: float) -> dict[int, Placement]:
    """`length` is the shape's longest side, for the advice when a layer does not fit."""
    room = settings.sheet_width - 2 * GAP, settings.sheet_height - 2 * GAP
    sizes = {number: _size(cut) for number, cut in cuts.items()}
    long, short = (max(side(size) for size in sizes.values()) for side in (max, min))
    if (shrink := min(max(room) / long, min(room) / short)) < 1:
        needed = f"{math.ceil(long + 2 * GAP)} x {math.ceil(short + 2 * GAP)} mm"
        shorter = math.floor(0.99 * shrink * length)
        raise SoftnessError(
            f"The layers do not fit a sheet of {settings.sheet_width:g} x {settings.sheet_height:g} mm."
            f" Use a sheet of {needed}" + (f", or a length of about {shorter} mm" if shorter > 0 else "")
        )
    layouts = [_in_rows(cuts, room, turned) for turned in (False, True)]
    return min(layouts, key=lambda layout: max(placement.sheet for placement in layout.values()))


def _in_rows(
    cuts: dict[int, shapely.MultiPolygon], room: tuple[float, float], prefer_turned: bool
) -> dict[int, Placement]:
    placements = {}
    sheet, left, used, row_height = 1, 0.0, 0.0, 0.0
    for number, cut in cuts.items():
        width, height = _size(_turn(cut, prefer_turned))
        turned = prefer_turned
        if width > room[0] or height > room[1]:
            turned, width, height = not turned, height, width
        if left + width > room[0]:
            left, used, row_height = 0.0, used + row_height + GAP, 0.0
        if used + height > room[1]:
            sheet, left, used, row_height = sheet + 1, 0.0, 0.0, 0.0
        low_x, _, _, high_y = _turn(cut, turned).bounds
        placements[number] = Placement(sheet, turned, GAP + left - low_x, GAP + room[1] - used - high_y)
        left, row_height = left + width + GAP, max(row_height, height)
    return placements


def _size(geometry: shapely.Geometry) -> tuple[float, float]:
    low_x, low_y, high_x, high_y = geometry.bounds
    return high_x - low_x, high_y - low_y


def _turn(geometry: shapely.Geometry, turned: bool) -> shapely.Geometry:
    return affinity.rotate(geometry, 90, origin=(0, 0)) if turned else geometry

"""In Edit Mode: the letters on the two selected vertices, and the recorded pairs."""

import numpy as np
from bpy.types import Context

from ..core.arrays import Floats, transformed
from ..core.labels.pairs import Answer
from ..scene import labels
from ..scene.label_notices import lost_notice
from ..scene.selection import picked_pair
from ..scene.shapes import groups_of
from . import drawing

_SOFTER, _HARDER, _SAME = (0.95, 0.25, 0.15, 1.0), (0.25, 0.5, 1.0, 1.0), (0.85, 0.85, 0.85, 1.0)
_END_COLOURS = {Answer.A: (_SOFTER, _HARDER), Answer.B: (_HARDER, _SOFTER), Answer.SAME: (_SAME, _SAME)}
_MARKER, _WARNING = (1.0, 0.85, 0.2, 1.0), (1.0, 0.7, 0.3, 1.0)


class LabelOverlay:
    """Finding what to draw reads the meshes, so it is kept until `forget`."""

    def __init__(self) -> None:
        self._found: tuple[Floats, Floats, Floats] | None = None

    def forget(self) -> None:
        self._found = None

    def draw(self, context: Context) -> None:
        scale = drawing.ui_scale(context)
        for notice in lost_notice():
            drawing.caption(f"Softness: {notice}", context.region.width / 2, 110 * scale, 13 * scale, _WARNING)
        if context.mode != "EDIT_MESH":
            return
        self._found = self._found or (_picked(context), *_recorded(context))
        picked, ends, colours = self._found
        if len(ends) and context.scene.softness.show_labels:
            pixels = drawing.on_screen(context, ends)
            drawing.lines(pixels[0::2], pixels[1::2], 1.5 * scale, (1, 1, 1, 0.45))
            drawing.discs(pixels, 4.5 * scale, colours)
        if _sidebar_is_ours(context) or len(ends):
            for letter, point in zip("AB", drawing.on_screen(context, picked), strict=False):
                _draw_marker(letter, point, scale)


def _sidebar_is_ours(context: Context) -> bool:
    """Two selected vertices are common in modelling, where the letters would be in the way."""
    tabs = [region.active_panel_category for region in context.area.regions if region.type == "UI"]
    return context.space_data.show_region_ui and "Softness" in tabs


def _picked(context: Context) -> Floats:
    return np.array([end.in_world for end in picked_pair(context) or ()]).reshape(-1, 3)


def _recorded(context: Context) -> tuple[Floats, Floats]:
    """The world position and colour of each end, A and B in turn."""
    ends: list[Floats] = []
    colours: list[drawing.Colour] = []
    for group in groups_of(context, context.objects_in_mode):
        matrices = {obj.name_full: np.array(obj.matrix_world) for obj in group.objects}
        for label in labels.last_seen(group):
            ends += [transformed(place.spot.position, matrices[place.part]) for place in (label.a, label.b)]
            colours += _END_COLOURS[label.answer]
    return np.array(ends), np.array(colours)


def _draw_marker(letter: str, point: Floats, scale: float) -> None:
    if np.isnan(point).any():
        return
    badge = point + np.array([0, 26 * scale])
    drawing.lines(point[None], badge[None], 2 * scale, _MARKER)
    drawing.discs(np.array([point]), 3 * scale, _MARKER)
    drawing.discs(badge[None], 12 * scale, _MARKER)
    drawing.text(letter, badge[0], badge[1] - 6 * scale, 16 * scale, 0.5, (0, 0, 0, 1))

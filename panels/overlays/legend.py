"""The colour scale in the corner of the viewport."""

import numpy as np
from bpy.types import Context

from ...core.maps.display import SCALES, colours_of
from ...scene.blender.units import in_scene_units
from . import drawing

_STEPS = 110


def corner_of(context: Context, row: int = 0) -> tuple[float, float]:
    """The lower left pixel of a row of the legend, above Blender's own panel for the last operation."""
    scale = drawing.ui_scale(context)
    toolbar = sum(region.width for region in context.area.regions if region.type == "TOOLS")
    return toolbar + 20 * scale, (62 + 70 * row) * scale


def draw_legend(context: Context, row: int, title: str, spanned: str) -> None:
    """Draw one colour bar. `spanned` is one of SCALES, "confidence" or "difference". Rows count from the bottom."""
    settings, scale = context.scene.softness, drawing.ui_scale(context)
    (left, bottom), width, size = corner_of(context, row), 220 * scale, 11 * scale
    drawing.boxes(np.array([[left - size, bottom - 2 * size]]), (width + 2 * size, 5.8 * size), drawing.DARK)

    steps = np.arange(_STEPS) / _STEPS
    colours = np.c_[colours_of(steps, settings.colormap.lower()), np.ones(_STEPS)]
    drawing.boxes(np.c_[left + width * steps, np.full(_STEPS, bottom)], (width / _STEPS, 1.3 * size), colours)
    classes = settings.classes if spanned in SCALES else 1
    borders = left + width * np.arange(1, classes) / classes
    drawing.boxes(np.c_[borders, np.full(len(borders), bottom)], (scale, 1.3 * size), drawing.DARK)

    drawing.text(title, left, bottom + 2.1 * size, size)
    others = {
        "confidence": ("Unsure", "confidence", "Sure"),
        "difference": ("0", "distance", in_scene_units(context.scene, settings.distances.mhaus)),
    }
    for words, along in zip(others.get(spanned) or SCALES[spanned][1:], (0, 0.5, 1), strict=True):
        drawing.text(words, left + along * width, bottom - 1.3 * size, size, along)

"""The colour scale in the corner of the viewport."""

import numpy as np
from bpy.types import Context

from ...core.maps.display import GRADES, SCALES, colours_of
from ...scene.blender.units import in_scene_units
from . import drawing

_STEPS = 110


def corner_of(context: Context, row: int = 0) -> tuple[float, float]:
    """The lower left pixel of a row of the legend, above Blender's own panel for the last operation."""
    scale = drawing.ui_scale(context)
    toolbar = sum(region.width for region in context.area.regions if region.type == "TOOLS")
    shelf = sum(region.height for region in context.area.regions if region.type.startswith("ASSET_SHELF"))
    return toolbar + 20 * scale, shelf + (76 + 84 * row) * scale


def draw_legend(context: Context, row: int, title: str, spanned: str) -> None:
    """Draw one colour bar. `spanned` is one of SCALES, "confidence" or "difference". Rows count from the bottom."""
    settings, scale = context.scene.softness, drawing.ui_scale(context)
    (left, bottom), width, size = corner_of(context, row), 260 * scale, 11 * scale
    drawing.boxes(np.array([[left - size, bottom - 3.3 * size]]), (width + 2 * size, 7.1 * size), drawing.DARK)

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
    names = [*GRADES] if spanned == "absolute" else others.get(spanned) or SCALES[spanned][1:]
    numbers = () if spanned == "difference" else [f"{each:g}" for each in np.linspace(0, 1, 5)]
    for line, words in enumerate(filter(None, (numbers, names)), 1):
        for word, along in zip(words, np.linspace(0, 1, len(words)), strict=True):
            drawing.text(
                word, left + along * width, bottom - 1.3 * line * size, size, along if along in (0, 1) else 0.5
            )

"""The colour scale in the corner of the viewport."""

import numpy as np
from bpy.types import Context

from ..core.maps import colours_of
from . import drawing

_STEPS = 110


def draw_legend(context: Context, title: str, outdated: bool) -> None:
    settings, scale = context.scene.softness, drawing.ui_scale(context)
    toolbar = sum(region.width for region in context.area.regions if region.type == "TOOLS")
    left, bottom, width, size = toolbar + 20 * scale, 40 * scale, 220 * scale, 11 * scale
    drawing.boxes(np.array([[left - size, bottom - 2 * size]]), (width + 2 * size, 5.8 * size), drawing.DARK)

    steps = np.arange(_STEPS) / _STEPS
    colours = np.c_[colours_of(steps, settings.colormap.lower()), np.ones(_STEPS)]
    drawing.boxes(np.c_[left + width * steps, np.full(_STEPS, bottom)], (width / _STEPS, 1.3 * size), colours)
    borders = left + width * np.arange(1, settings.classes) / settings.classes
    drawing.boxes(np.c_[borders, np.full(len(borders), bottom)], (scale, 1.3 * size), drawing.DARK)

    drawing.text("Mesh changed: paint again" if outdated else title, left, bottom + 2.1 * size, size)
    for words, along in (("Hardest", 0), ("of each shape", 0.5), ("Softest", 1)):
        drawing.text(words, left + along * width, bottom - 1.3 * size, size, along)

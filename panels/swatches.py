"""The five grades in their colours, for the sidebar."""

import bpy.utils.previews
import numpy as np
from bpy.types import Context, UILayout

from ..core.maps.display import GRADES, colours_of

_SIDE = 32
_previews: list[bpy.utils.previews.ImagePreviewCollection] = []


def draw_swatches(layout: UILayout, context: Context) -> None:
    """Only on the absolute scale, where the colours stand for the grades."""
    settings = context.scene.softness
    if settings.scale == "ABSOLUTE" and settings.shows == "SOFTNESS":
        grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        grid.scale_y = 0.8
        for grade, name in enumerate(GRADES):
            grid.label(text=name, icon_value=swatch(context, grade / (len(GRADES) - 1)))


def swatch(context: Context, softness: float) -> int:
    """The icon of a softness's colour."""
    colormap, softness = context.scene.softness.colormap.lower(), round(20 * softness) / 20
    if not _previews:
        _previews.append(bpy.utils.previews.new())
    if (key := f"{colormap} {softness}") not in _previews[0]:
        icon = _previews[0].new(key)
        icon.icon_size = _SIDE, _SIDE
        icon.icon_pixels_float = [*colours_of(np.array([softness]), colormap)[0], 1] * _SIDE**2
    return int(_previews[0][key].icon_id)


def unregister() -> None:
    while _previews:
        bpy.utils.previews.remove(_previews.pop())

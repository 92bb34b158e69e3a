"""What the mouse points at."""

import numpy as np
from bpy.types import Context, Event
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d

from ..core.arrays import Floats


def ray_under(context: Context, event: Event, size: float) -> tuple[Floats, Floats] | None:
    """The origin and direction in the world, or None over a panel or another editor. `size` is the target's."""
    under_mouse = [
        region
        for region in context.area.regions
        if 0 <= event.mouse_x - region.x < region.width and 0 <= event.mouse_y - region.y < region.height
    ]
    if [region.type for region in under_mouse] != ["WINDOW"]:
        return None
    (region,), view = under_mouse, context.area.spaces.active.region_3d
    pixel = event.mouse_x - region.x, event.mouse_y - region.y
    origin = region_2d_to_origin_3d(region, view, pixel, clamp=view.view_distance + 10 * size)
    return np.array(origin), np.array(region_2d_to_vector_3d(region, view, pixel))

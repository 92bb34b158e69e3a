"""What the mouse points at."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from bpy.types import Context, Event, Object, Region
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Vector

from ...core.arrays import Floats


def is_over_viewport(context: Context, event: Event) -> bool:
    """Whether the pointer is over the scene, and not over a panel or another editor."""
    under_mouse = [
        region.type
        for region in context.area.regions
        if 0 <= event.mouse_x - region.x < region.width and 0 <= event.mouse_y - region.y < region.height
    ]
    return under_mouse == ["WINDOW"]


def scene_region(context: Context) -> Region:
    """An operator that a button started has the sidebar as its region."""
    return next(region for region in context.area.regions if region.type == "WINDOW")


def pixel_size(context: Context, position: Floats) -> float:
    """How wide a pixel is in the world, at that position."""
    view = context.area.spaces.active.region_3d
    depth = (view.perspective_matrix @ Vector((*position, 1))).w
    return float(abs(2 * depth / (view.window_matrix[0][0] * scene_region(context).width)))


def ray_under(context: Context, event: Event, size: float) -> tuple[Floats, Floats] | None:
    """The origin and direction in the world, or None over a panel or another editor. `size` is the target's."""
    if not is_over_viewport(context, event):
        return None
    region, view = scene_region(context), context.area.spaces.active.region_3d
    pixel = event.mouse_x - region.x, event.mouse_y - region.y
    origin = region_2d_to_origin_3d(region, view, pixel, clamp=view.view_distance + 10 * size)
    return np.array(origin), np.array(region_2d_to_vector_3d(region, view, pixel))


class Hit(NamedTuple):
    obj: Object
    position: Floats
    normal: Floats  # on the side that is seen
    face: int  # of the mesh as it is shown


def point_under(context: Context, event: Event, objects: Iterable[Object], size: float) -> Hit | None:
    """The nearest hit of the pointer's ray on any of the objects, or None."""
    if not (ray := ray_under(context, event, size)):
        return None
    origin, direction = map(Vector, ray)
    hits = []
    for obj in objects:
        to_local = obj.matrix_world.inverted_safe()
        if not obj.evaluated_get(context.evaluated_depsgraph_get()).data.polygons:
            continue
        found, position, normal, face = obj.ray_cast(to_local @ origin, to_local.to_3x3() @ direction)
        if found:
            normal = (to_local.to_3x3().transposed() @ normal).normalized()
            hits.append(
                Hit(
                    obj,
                    np.array(obj.matrix_world @ position),
                    np.array(-normal if normal @ direction > 0 else normal),
                    face,
                )
            )
    return min(hits, key=lambda hit: hit.position @ direction, default=None)

"""Where the second measure's copy of the painted objects is shown: to the right, however the view turns."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Context, Object, RegionView3D
from mathutils import Vector

from ...core.arrays import Floats, transformed


def box_corners(objects: Sequence[Object]) -> Floats:
    """(8 x N, 3): the corners of the objects' bounding boxes, in the world."""
    return np.concatenate([transformed(np.array(obj.bound_box), np.array(obj.matrix_world)) for obj in objects])


def offset(objects: Sequence[Object], view: RegionView3D) -> Vector:
    """The shift, in the world, that puts a copy to the right of the objects in this view."""
    right = view.view_rotation @ Vector((1, 0, 0))
    return right * 1.1 * float(np.ptp(box_corners(objects) @ np.array(right)))


def frame_both(context: Context, objects: Sequence[Object]) -> None:
    """Move each viewport so that it shows the objects and their copy."""
    corners = box_corners(objects)
    middle, diagonal = Vector((corners.min(axis=0) + corners.max(axis=0)) / 2), np.linalg.norm(np.ptp(corners, axis=0))
    for area in context.screen.areas if context.screen else ():
        if area.type == "VIEW_3D" and (view := area.spaces.active.region_3d).view_perspective != "CAMERA":
            view.view_location = middle + 0.8 * offset(objects, view)  # Past halfway, as the sidebar covers the right.
            view.view_distance = diagonal * area.spaces.active.lens / 22

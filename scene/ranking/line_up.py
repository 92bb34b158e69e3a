"""Copies of shapes in a row."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Context, Scene
from mathutils import Matrix

from ...core.geometry.shape import turn_upright
from ..blender.side_by_side import box_corners
from ..blender.stand_ins import STAND_IN, remove_stand_ins
from ..maps.copies import baked_mesh, inherit_map
from ..shapes.groups import Group

_ROLE = "line-up"
_COLLECTION = "Softness Line-Up"


def line_up(context: Context, groups: Sequence[Group]) -> None:
    """Stand copies of the shapes in a row in front of them, all of one size, in place of the last line-up."""
    remove_line_up(context.scene)
    context.scene.collection.children.link(collection := bpy.data.collections.new(_COLLECTION))
    collection[STAND_IN] = _ROLE
    turn = turn_upright(context.scene.softness.up_axis)
    boxes = [box_corners(group.objects) @ turn.T for group in groups]
    size, every = float(np.median([np.ptp(box, axis=0).max() for box in boxes])), np.concatenate(boxes)
    place = every.min(axis=0) - [0, 1.2 * size, 0]
    for group, box in zip(groups, boxes, strict=True):
        low, sides = box.min(axis=0), np.ptp(box, axis=0)
        scale = size / sides.max()
        anchor = (low + np.array([0, sides[1] / 2, 0])) @ turn
        move = Matrix.Translation(place @ turn) @ Matrix.Scale(scale, 4) @ Matrix.Translation(-anchor)
        copies = []
        for obj in group.objects:
            copies.append(copy := bpy.data.objects.new(f"{obj.name} in Line", baked_mesh(context, obj)))
            copy.matrix_world, copy[STAND_IN] = move @ obj.matrix_world, _ROLE
            collection.objects.link(copy)
        inherit_map(context, group, copies)
        place[0] += scale * sides[0] + 0.15 * size


def remove_line_up(scene: Scene) -> None:
    remove_stand_ins(scene, _ROLE)
    emptied = [each for each in scene.collection.children if each.get(STAND_IN) == _ROLE and not each.all_objects]
    bpy.data.batch_remove(emptied)

"""Saying which objects are one shape."""

from collections.abc import Sequence

from bpy.types import Context, Operator

from ..scene.blender import hierarchy
from ..scene.labels.notices import parted_notice
from .framework import needs
from .framework.base import Action, OnSelection


def _several_roots(context: Context) -> bool:
    return len({hierarchy.root_of(obj) for obj in context.selected_objects}) > 1


class SOFTNESS_OT_join_shapes(Action, Operator):
    bl_label = "Join"
    bl_description = "Treat the selected objects as parts of one shape. The objects themselves stay as they are"
    requires = [needs.that(_several_roots, "Select objects of two or more shapes")]

    def act(self, context: Context) -> Sequence[str]:
        selected = context.selected_objects
        hierarchy.join(selected, context.active_object if context.active_object in selected else selected[0])
        return []


class SOFTNESS_OT_split_shapes(OnSelection, Operator):
    bl_label = "Split"
    bl_description = "Treat each selected object, with its children, as a shape of its own"

    def act(self, context: Context) -> Sequence[str]:
        hierarchy.split(context.selected_objects)
        return ["Split", *parted_notice()]

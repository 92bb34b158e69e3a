"""Saying which objects are one shape."""

from collections.abc import Sequence

from bpy.types import Context, Operator

from ..core.errors import count_of
from ..scene import labels, shapes
from .base import Action, needs_selection


class SOFTNESS_OT_join_shapes(Action, Operator):
    bl_idname = "softness.join_shapes"
    bl_label = "Join"
    bl_description = "Treat the selected objects as parts of one shape. The objects themselves stay as they are"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        several = len({shapes.root_of(obj) for obj in context.selected_objects}) > 1
        return None if several else "Select objects of two or more shapes"

    def act(self, context: Context) -> Sequence[str]:
        selected = context.selected_objects
        shapes.join(selected, context.active_object if context.active_object in selected else selected[0])
        return []


class SOFTNESS_OT_split_shapes(Action, Operator):
    bl_idname = "softness.split_shapes"
    bl_label = "Split"
    bl_description = "Treat each selected object, with its children, as a shape of its own"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_selection(context)

    def act(self, context: Context) -> Sequence[str]:
        def count_labels() -> int:
            return sum(map(len, labels.labels_of(shapes.all_groups(context)).values()))

        before = count_labels()
        shapes.split(context.selected_objects)
        if resting := before - count_labels():
            return ["Split", f"Not used until the shapes are joined again: {count_of(resting, 'label')} between them"]
        return []


OPERATORS = [SOFTNESS_OT_join_shapes, SOFTNESS_OT_split_shapes]

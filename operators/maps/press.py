"""The press preview."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.props import StringProperty
from bpy.types import Context, Event, Operator

from ...scene.blender.meshes import enter_object_mode
from ...scene.blender.side_by_side import box_corners
from ...scene.maps.pressing import Press
from ...scene.maps.shown import staleness
from ...scene.shapes.groups import Group, all_groups
from ..framework import shortcuts
from ..framework.base import needs_viewport, redraw
from ..framework.mouse import point_under, ray_under
from ..framework.traces import Traces
from .with_map import WithMap

_FRAME_SECONDS = 1 / 60


class SOFTNESS_OT_press(WithMap, Operator):
    bl_idname = "softness.press"
    bl_label = "Press"
    bl_description = "Click and hold on the selected shapes to dent them by their softness. The mesh does not change"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_viewport(context) or super().obstacle(context)

    def groups(self, context: Context) -> list[Group]:
        groups = super().groups(context)
        enter_object_mode(context)
        return groups

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        if not needs_viewport(context):
            bpy.ops.softness.press_mode("INVOKE_DEFAULT", shapes="\n".join(group.name for group in groups))
        return []


class SOFTNESS_OT_press_mode(Operator):
    bl_idname = "softness.press_mode"
    bl_label = "Press"
    bl_options = {"INTERNAL"}

    shapes: StringProperty()

    def invoke(self, context: Context, _event: Event) -> set[str]:
        self._traces = Traces(context, _FRAME_SECONDS, "[Click and hold] Press     [Esc] Finish", "HAND")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        press, down = Press.active, event.value == "PRESS"
        if needs_viewport(context) or context.mode != "OBJECT":
            self.cancel(context)
            return {"FINISHED", "PASS_THROUGH"}
        if event.type == "TIMER" and press:
            if press.settled:
                press.end(context)
            redraw(context, only="WINDOW")
        elif press and (event.type == "WINDOW_DEACTIVATE" or (event.type == "LEFTMOUSE" and not down)):
            press.release()
        elif event.type == "LEFTMOUSE" and down and not event.alt:
            if not self._press(context, event):
                self.cancel(context)
                return {"FINISHED", "PASS_THROUGH"}
            return {"RUNNING_MODAL"}
        elif down and event.type in ("ESC", "RET", "RIGHTMOUSE"):
            self.cancel(context)
            return {"FINISHED"}
        # Other keys could save or edit the scene while the shape is hidden.
        return {"PASS_THROUGH" if shortcuts.is_for_the_view(context, event) else "RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if Press.active:
            Press.active.end(context)
        self._traces.remove()
        redraw(context)

    def _press(self, context: Context, event: Event) -> bool:
        """Whether the click was in the viewport. One on a panel ends the preview."""
        if Press.active:
            Press.active.end(context)
        groups = [group for group in all_groups(context) if group.name in self.shapes.split("\n")]
        owners = {obj: group for group in groups for obj in group.objects if obj.visible_get()}
        size = float(np.ptp(box_corners([*owners]), axis=0).max()) if owners else 0
        if not owners or not ray_under(context, event, size):
            return False
        if (hit := point_under(context, event, owners, size)) and not staleness(context, owners[hit.obj]):
            Press(context, owners[hit.obj], hit.position, hit.normal)
        return True

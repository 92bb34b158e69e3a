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
from ..framework import needs
from ..framework.base import redraw
from ..framework.modal import FINISHED, PASSED, USED
from ..framework.modes import FINISH_KEYS, Mode
from ..framework.mouse import point_under, ray_under
from .with_map import WithMap


class SOFTNESS_OT_press(WithMap, Operator):
    bl_label = "Press"
    bl_description = "Click and hold on the selected shapes to dent them by their softness. The mesh does not change"
    requires = [needs.viewport, *WithMap.requires]

    def groups(self, context: Context) -> list[Group]:
        groups = super().groups(context)
        enter_object_mode(context)
        return groups

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        if not needs.viewport(context):
            bpy.ops.softness.press_mode("INVOKE_DEFAULT", shapes="\n".join(group.name for group in groups))
        return []


class SOFTNESS_OT_press_mode(Mode, Operator):
    bl_label = "Press"

    shapes: StringProperty()

    tick, cursor = 1 / 60, "HAND"

    def enter(self, context: Context) -> str:
        self.cleanup.callback(_lift_finger)
        return "[Click and hold] Press     [Esc] Finish"

    def can_go_on(self, context: Context, event: Event) -> bool:
        return bool(context.mode == "OBJECT")

    def on_event(self, context: Context, event: Event) -> set[str] | None:
        press, down = Press.active, event.value == "PRESS"
        if event.type == "TIMER" and press:
            if press.settled:
                press.end(context)
            redraw(context, only="WINDOW")
        elif press and (event.type == "WINDOW_DEACTIVATE" or (event.type == "LEFTMOUSE" and not down)):
            press.release()
        elif event.type == "LEFTMOUSE" and down and not event.alt:
            return USED if self._press(context, event) else FINISHED | PASSED
        elif down and event.type in FINISH_KEYS:
            return FINISHED
        return None

    def _press(self, context: Context, event: Event) -> bool:
        """Whether the click was in the viewport. One on a panel ends the preview."""
        _lift_finger()
        groups = [group for group in all_groups(context) if group.name in self.shapes.split("\n")]
        owners = {obj: group for group in groups for obj in group.objects if obj.visible_get()}
        size = float(np.ptp(box_corners([*owners]), axis=0).max()) if owners else 0
        if not owners or not ray_under(context, event, size):
            return False
        if (hit := point_under(context, event, owners, size)) and not staleness(context, owners[hit.obj]):
            Press(context, owners[hit.obj], hit.position, hit.normal)
        return True


def _lift_finger() -> None:
    if Press.active:
        Press.active.end(bpy.context)

"""Following the pointer over a map, for the sidebar."""

import numpy as np
from bpy.types import Context, Event, Operator

from ...scene.blender.side_by_side import box_corners
from ...scene.maps.pointed import Pointed, can_be_pointed_at, deciding_cue, softness_at
from ..framework.base import redraw
from ..framework.modal import PASSED
from ..framework.mouse import point_under


class SOFTNESS_OT_point(Operator):
    bl_label = "Tell the Softness Under the Pointer"
    bl_description = "Say in the Softness tab how soft the place under the pointer is, and which cue decided that"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        """Only while that tab is open, as this runs on every move of the mouse."""
        if not (context.area and context.area.type == "VIEW_3D" and context.space_data.show_region_ui):
            return False
        tabs = [region.active_panel_category for region in context.area.regions if region.type == "UI"]
        return "Softness" in tabs and context.scene.softness.show_map

    def invoke(self, context: Context, event: Event) -> set[str]:
        words, softness, painted = "", None, [*filter(can_be_pointed_at, context.visible_objects)]
        size = float(np.ptp(box_corners(painted), axis=0).max()) if painted else 0
        if hit := painted and point_under(context, event, painted, size):
            words = deciding_cue(hit.obj, context.evaluated_depsgraph_get(), hit.face)
            softness = softness_at(hit.obj, context.evaluated_depsgraph_get(), hit.face, hit.position)
        if (pointed := (words, softness and round(softness, 2))) != (Pointed.words, Pointed.softness):
            Pointed.words, Pointed.softness = pointed
            redraw(context, only="UI")
        return PASSED

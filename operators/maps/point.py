"""Following the pointer over a map, for the sidebar."""

import numpy as np
from bpy.types import Context, Event, Operator

from ...scene.blender.side_by_side import box_corners
from ...scene.maps.pointed import Pointed, deciding_cue, has_cues
from ..framework.base import redraw
from ..framework.modal import PASSED
from ..framework.mouse import point_under


class SOFTNESS_OT_point(Operator):
    bl_label = "Tell the Deciding Cue"
    bl_description = "Say in the Softness tab which cue decided the map of the part under the pointer"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        """Only while that tab is open, as this runs on every move of the mouse."""
        if not (context.area and context.area.type == "VIEW_3D" and context.space_data.show_region_ui):
            return False
        tabs = [region.active_panel_category for region in context.area.regions if region.type == "UI"]
        return "Softness" in tabs and context.scene.softness.show_map

    def invoke(self, context: Context, event: Event) -> set[str]:
        words, painted = "", [obj for obj in context.visible_objects if has_cues(obj)]
        size = float(np.ptp(box_corners(painted), axis=0).max()) if painted else 0
        if hit := painted and point_under(context, event, painted, size):
            words = deciding_cue(hit.obj, context.evaluated_depsgraph_get(), hit.face)
        if words != Pointed.words:
            Pointed.words = words
            redraw(context, only="UI")
        return PASSED

"""Removing what the add-on wrote."""

from collections.abc import Sequence

import bpy
from bpy.types import Context, Event, Operator

from ..scene.annotations.memory import STORED
from ..scene.annotations.upkeep import remove_annotations
from ..scene.blender.correction_layers import OWN_LAYER
from ..scene.blender.hierarchy import PART_OF
from ..scene.blender.meshes import enter_object_mode, outside_edit_mode
from ..scene.felt.stack_preview import remove_previews
from ..scene.maps import maps
from ..scene.maps.difference import remove_difference
from ..scene.maps.effects import effects_on
from ..scene.maps.locking import unlock
from ..scene.maps.material import remove_material, take_off
from ..scene.maps.vertex_groups import forget_groups
from ..scene.ranking.line_up import remove_line_up
from ..scene.shapes.overrides import OVERRIDE
from ..scene.shapes.selected import selected_groups
from .framework.base import Action, OnSelection


class SOFTNESS_OT_remove_map(OnSelection, Operator):
    bl_label = "Remove Map"
    bl_description = "Remove the map from the selected shapes. Their labels and corrections stay"

    def act(self, context: Context) -> Sequence[str]:
        with outside_edit_mode(context):
            for obj in (obj for group in selected_groups(context) for obj in group.objects if not obj.data.library):
                unlock([obj.data])
                maps.remove_map(obj.data)
                obj.pop(maps.RECORD, None)
                remove_difference(obj.data)
                take_off(obj)
        return []


class SOFTNESS_OT_remove_all(Action, Operator):
    bl_label = "Remove All Softness Data"
    bl_description = (
        "Remove every map, label, correction, override, modifier, zone and setting of Softness from this file"
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        message = "This removes the labels too, from every object in the file."
        return context.window_manager.invoke_confirm(self, event, message=message, confirm_text="Remove")

    def act(self, context: Context) -> Sequence[str]:
        enter_object_mode(context)  # Edit Mode's undo would not bring back other objects' labels.
        for mesh in bpy.data.meshes:
            if not mesh.library:
                remove_annotations(mesh)
                maps.remove_map(mesh)
                remove_difference(mesh)
                forget_groups(mesh)
        for obj in bpy.data.objects:
            if not obj.library:
                for key in (PART_OF, OWN_LAYER, STORED, maps.RECORD):
                    obj.pop(key, None)
                take_off(obj)
                for modifier in effects_on(obj):
                    obj.modifiers.remove(modifier)
        for material in bpy.data.materials:
            if not material.library:
                material.pop(OVERRIDE, None)
        for scene in bpy.data.scenes:
            remove_previews(scene)
            remove_line_up(scene)
            scene.property_unset("softness")
        remove_material()
        return ["Removed all Softness data from this file"]

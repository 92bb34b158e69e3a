"""The map as vertex groups, as vertex colours and as a material, and locking it."""

from collections.abc import Sequence

from bpy.types import Context, Operator

from ...core.errors import SoftnessError, count_of
from ...scene.blender.meshes import outside_edit_mode
from ...scene.maps import maps, material
from ...scene.maps.locking import lock, unlock
from ...scene.maps.vertex_groups import make_groups
from ...scene.shapes.groups import Group
from ...scene.shapes.selected import selected_groups
from ..framework.base import OnSelection
from .with_map import WithMap


class SOFTNESS_OT_make_vertex_groups(WithMap, Operator):
    bl_label = "Vertex Groups"
    bl_description = (
        "Write the map as the group Softness, and its opposite as Firmness for cloth pinning. They follow every Paint"
    )

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        for group in groups:
            maps.check_local(group, "give it vertex groups")
            if not any(mesh.vertices for mesh in group.meshes):
                raise SoftnessError(f"The modifiers of {group.name} make a new mesh. Apply them to get vertex groups")
        names = make_groups(context, {mesh: obj for group in groups for mesh, obj in group.meshes.items()}.values())
        return [f"Wrote the vertex groups {', '.join(sorted(names, reverse=True))}"]


class SOFTNESS_OT_lock_map(WithMap, Operator):
    bl_label = "Lock Map"
    bl_description = "Keep the selected shapes' maps as they are, whatever is edited, for the viewport and every export"

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        for group in groups:
            maps.check_local(group, "lock its map")
            if not all(mesh.vertices for mesh in group.meshes):
                raise SoftnessError(f"The modifiers of {group.name} make a new mesh. Apply them to lock its map")
        lock({mesh for group in groups for mesh in group.meshes})
        return [f"Locked {count_of(len(groups), 'map')}"]


class SOFTNESS_OT_unlock_map(OnSelection, Operator):
    bl_label = "Unlock Map"
    bl_description = "Have the selected shapes' maps follow the measure, the labels and your corrections again"

    def act(self, context: Context) -> Sequence[str]:
        with outside_edit_mode(context):
            unlock({mesh for group in selected_groups(context) for mesh in group.meshes})
        return []


class SOFTNESS_OT_use_vertex_colors(WithMap, Operator):
    bl_label = "Map as Vertex Colours"
    bl_description = "Make the map the active vertex colours, which exporters then write. Your own are kept"

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        for group in groups:
            maps.check_local(group, "give it vertex colours")
        for mesh in {mesh for group in groups for mesh in group.meshes}:
            maps.restyle(mesh, context.scene.softness, as_colours=True)
        return [f"The map is the vertex colours of {count_of(len(groups), 'shape')}"]


class SOFTNESS_OT_restore_vertex_colors(OnSelection, Operator):
    bl_label = "Own Vertex Colours"
    bl_description = "Take the map out of the selected shapes' vertex colours, and make their own the active ones again"

    def act(self, context: Context) -> Sequence[str]:
        with outside_edit_mode(context):
            for mesh in {mesh for group in selected_groups(context) for mesh in group.meshes}:
                maps.restore_colours(mesh)
        return []


class SOFTNESS_OT_use_material(WithMap, Operator):
    bl_label = "Map Material"
    bl_description = "Render the selected shapes in the map's colours. Their own materials are kept, to put back"

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        objects = [obj for group in groups for obj in group.objects]
        if linked := [obj.name for obj in objects if obj.library]:
            raise SoftnessError(f"{linked[0]} is linked from another file. Make it local to change its material")
        for obj in objects:
            shown = obj.evaluated_get(context.evaluated_depsgraph_get()).data
            if shown.polygons and not maps.is_painted(shown):
                raise SoftnessError(f"The modifiers of {obj.name} make a new mesh. Apply them to render the map")
        for obj in objects:
            material.put_on(obj)
        return [f"{count_of(len(groups), 'shape')} will render with the map"]


class SOFTNESS_OT_restore_materials(OnSelection, Operator):
    bl_label = "Own Materials"
    bl_description = "Take the map's material off the selected shapes, and put their own back"

    def act(self, context: Context) -> Sequence[str]:
        for obj in (obj for group in selected_groups(context) for obj in group.objects if not obj.library):
            material.take_off(obj)
        return []

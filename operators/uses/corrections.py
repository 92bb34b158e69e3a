"""Correcting a map by hand. Each of these ends by painting again."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.props import FloatProperty, StringProperty
from bpy.types import Context, Mesh, Operator

from ...core.arrays import Bools, transformed
from ...core.corrections import smoothed
from ...core.errors import SoftnessError, count_of
from ...core.geometry.surface import Surface
from ...scene import maps
from ...scene.corrections import correct
from ...scene.jobs import Job
from ...scene.meshes import enter_object_mode, selected_vertices, surface_of
from ...scene.painting import begin_painting
from ...scene.selected_shapes import selected_surfaces
from ...scene.shapes import Group
from ...scene.uses.vertex_groups import read_group
from ..base import needs_vertices
from ..jobs import Finish, ShapeJob
from ..with_map import WithMap

_SMOOTHING = 0.03  # of the shape's diagonal


def _edited(context: Context) -> set[str]:
    return {obj.data.name_full for obj in context.objects_in_mode} if context.mode == "EDIT_MESH" else set()


class _Correcting(ShapeJob):
    def change(self, context: Context, groups: list[Group], edited: set[str]) -> int:
        """Returns how many vertices it was about."""
        raise NotImplementedError

    def start(self, context: Context) -> tuple[Job, Finish]:
        groups, edited = selected_surfaces(context), _edited(context)
        for group in groups:
            maps.check_paintable(group)
        enter_object_mode(context)
        changed = self.change(context, groups, edited)
        job, write = begin_painting(context, groups, [context.scene.softness.measure])

        def finish(context: Context, paintings: Any) -> Sequence[str]:
            write(context, paintings)
            return [f"Painted again, with {count_of(changed, 'vertex', 'vertices')} changed"]

        return job, finish


def _chosen(groups: list[Group], edited: set[str]) -> dict[Mesh, Bools]:
    """The selection in Edit Mode, and otherwise everything."""
    meshes = [mesh for group in groups for mesh in group.meshes if not edited or mesh.name_full in edited]
    return {mesh: selected_vertices(mesh) | (not edited) for mesh in meshes}


def _correct_chosen(groups: list[Group], edited: set[str], softness: float | None) -> int:
    for mesh, chosen in (selection := _chosen(groups, edited)).items():
        correct(mesh, chosen, softness)
    return sum(int(chosen.sum()) for chosen in selection.values())


class SOFTNESS_OT_set_softness(_Correcting, Operator):
    bl_idname = "softness.set_softness"
    bl_label = "Set"
    bl_description = "Give the selected vertices, or in Object Mode the whole shape, this softness. It wins over labels"

    value: FloatProperty(name="Softness", description="0 is rigid and 1 a pillow", min=0, max=1, default=0.75)

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return (context.mode == "EDIT_MESH" and needs_vertices(context)) or super().obstacle(context)

    def change(self, context: Context, groups: list[Group], edited: set[str]) -> int:
        return _correct_chosen(groups, edited, self.value)


class SOFTNESS_OT_clear_corrections(_Correcting, Operator):
    bl_idname = "softness.clear_corrections"
    bl_label = "Clear"
    bl_description = "Give the selected vertices, or in Object Mode the whole shape, back to the measure and the labels"

    def change(self, context: Context, groups: list[Group], edited: set[str]) -> int:
        return _correct_chosen(groups, edited, None)


class SOFTNESS_OT_softness_from_group(_Correcting, Operator):
    bl_idname = "softness.softness_from_group"
    bl_label = "From Active Vertex Group"
    bl_description = "Take the weights of the active vertex group as softness. Vertices outside it stay as they are"

    group: StringProperty(name="Vertex Group", description="Empty for the active one", options={"SKIP_SAVE"})

    def change(self, context: Context, groups: list[Group], edited: set[str]) -> int:
        active = context.active_object and context.active_object.vertex_groups.active
        if not (name := self.group or (active and active.name)):
            raise SoftnessError("The active object has no vertex group. Paint one in Weight Paint mode")
        objects = [obj for group in groups for obj in group.meshes.values() if name in obj.vertex_groups]
        weighted = {obj.data: read_group(context, obj, name) for obj in objects if obj.data.vertices}
        if not (count := sum(int(members.sum()) for _, members in weighted.values())):
            raise SoftnessError(f'No vertex of {groups[0].name} is in a group called "{name}"')
        for mesh, (weights, members) in weighted.items():
            correct(mesh, members, weights[members])
        return count


class SOFTNESS_OT_smooth_softness(WithMap, Operator):
    bl_idname = "softness.smooth_softness"
    bl_label = "Smooth"
    bl_description = "Even out the map on the selected vertices, and keep that as a correction"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_vertices(context) or super().obstacle(context)

    def groups(self, context: Context) -> list[Group]:
        self._edited = _edited(context)
        groups = selected_surfaces(context)
        enter_object_mode(context)
        return groups

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        selection = _chosen(groups, self._edited)
        for group in groups:
            parts = [(surface_of(mesh), np.array(obj.matrix_world)) for mesh, obj in group.meshes.items()]
            whole = Surface.joined(
                [Surface(transformed(part.vertices, matrix), part.triangles) for part, matrix in parts]
            )
            chosen = [selection.get(mesh, np.zeros(len(mesh.vertices), bool)) for mesh in group.meshes]
            softness = np.concatenate([maps.on_scale(mesh, None) for mesh in group.meshes])
            evened = smoothed(whole, softness, np.concatenate(chosen), _SMOOTHING * whole.diagonal)
            for mesh, own, values in zip(
                group.meshes, chosen, np.split(evened, np.cumsum([each.sum() for each in chosen])), strict=False
            ):
                if own.any():
                    correct(mesh, own, values)
        bpy.ops.softness.paint("INVOKE_DEFAULT" if self.is_from_window else "EXEC_DEFAULT")
        return []


OPERATORS = [
    SOFTNESS_OT_set_softness,
    SOFTNESS_OT_clear_corrections,
    SOFTNESS_OT_softness_from_group,
    SOFTNESS_OT_smooth_softness,
]

"""Correcting a map by hand. Each of these paints again, and changes nothing until that is done."""

from collections.abc import Sequence

import numpy as np
from bpy.props import StringProperty
from bpy.types import Context, Object, Operator

from ...core.arrays import Bools, transformed
from ...core.errors import SoftnessError, count_of
from ...core.geometry.shape import Shape
from ...core.geometry.surface import Surface
from ...core.maps.corrections import scale_for, smoothed
from ...core.maps.painting import Painting
from ...core.maps.settings import CORRECTION
from ...scene.blender.correction_layers import correct, set_apart
from ...scene.blender.meshes import enter_object_mode, outside_edit_mode, selected_vertices
from ...scene.blender.properties import property_for
from ...scene.maps.maps import check_unlocked
from ...scene.maps.paint import Correct, paint
from ...scene.maps.vertex_groups import forget_touch_ups, read_groups, softness_in
from ...scene.shapes.groups import Group
from ...scene.shapes.selected import selected_parts, selected_surfaces
from ..framework import needs
from ..framework.jobs import ShapeJob
from .with_map import show_the_map

_SMOOTHING = 0.03  # of the shape's diagonal
# By the name of an object, which an undo during the job would not invalidate.
_Chosen = dict[str, Bools]


class _Correcting(ShapeJob):
    def plan(self, context: Context, groups: list[Group]) -> tuple[_Chosen, Correct]:
        """The vertices to correct, by object, and the function that corrects them once the map is measured."""
        raise NotImplementedError

    async def run(self, context: Context) -> Sequence[str]:
        groups = selected_surfaces(context)
        check_unlocked(groups)
        if context.mode != "EDIT_MESH":
            enter_object_mode(context)
        chosen, correcting = self.plan(context, groups)
        await paint(context, groups, [context.scene.softness.measure], correcting)
        show_the_map(context)
        count = sum(int(each.sum()) for each in chosen.values())
        return [f"Painted again, with {count_of(count, 'vertex', 'vertices')} changed"]


def _selection(context: Context, groups: list[Group]) -> _Chosen:
    """The selected vertices in Edit Mode, and otherwise all those of the selected objects."""
    if context.mode != "EDIT_MESH":
        return {obj.name_full: np.ones(len(obj.data.vertices), bool) for obj in selected_parts(context, groups)}
    edited = list(context.objects_in_mode)
    with outside_edit_mode(context):
        return {obj.name_full: selected_vertices(obj.data) for obj in edited}


def _among(groups: list[Group], chosen: _Chosen) -> list[Object]:
    return [obj for group in groups for obj in group.objects if obj.name_full in chosen]


def _setting(context: Context, groups: list[Group], softness: float | None) -> tuple[_Chosen, Correct]:
    chosen, whole_objects = _selection(context, groups), context.mode != "EDIT_MESH"

    def correcting(groups: list[Group], _shapes: list[Shape], _paintings: list[Painting]) -> None:
        if whole_objects:
            set_apart(_among(groups, chosen))
        for obj in _among(groups, chosen):
            correct(obj, chosen[obj.name_full], softness)

    return chosen, correcting


class SOFTNESS_OT_set_softness(_Correcting, Operator):
    bl_label = "Set"
    bl_description = "Give the selected vertices or objects this softness. It wins over labels"

    value: property_for(CORRECTION)
    requires = [lambda context: needs.vertices(context) if context.mode == "EDIT_MESH" else None, *ShapeJob.requires]

    def plan(self, context: Context, groups: list[Group]) -> tuple[_Chosen, Correct]:
        return _setting(context, groups, self.value)


class SOFTNESS_OT_clear_corrections(_Correcting, Operator):
    bl_label = "Clear"
    bl_description = "Give the selected vertices or objects back to the measure and the labels"

    def plan(self, context: Context, groups: list[Group]) -> tuple[_Chosen, Correct]:
        return _setting(context, groups, None)


class SOFTNESS_OT_softness_from_group(_Correcting, Operator):
    bl_label = "From Active Vertex Group"
    bl_description = (
        "Take the weights of the active vertex group as softness. Of the map's own groups, only those that you changed"
    )

    group: StringProperty(name="Vertex Group", description="Empty for the active one", options={"SKIP_SAVE"})

    def plan(self, context: Context, groups: list[Group]) -> tuple[_Chosen, Correct]:
        active = context.active_object and context.active_object.vertex_groups.active
        if not (name := self.group or (active and active.name)):
            raise SoftnessError("The active object has no vertex group. Paint one in Weight Paint mode")
        with outside_edit_mode(context):
            objects = [
                obj for group in groups for obj in group.objects if name in obj.vertex_groups and obj.data.vertices
            ]
            read, weighted = read_groups(context, [(obj, name) for obj in objects]), {}
            for obj, (weights, in_group) in zip(objects, read, strict=True):
                softness, members = softness_in(context, obj, name, weights, in_group)
                weighted[obj.name_full] = softness, members, weights
        chosen = {owner: members for owner, (_, members, _) in weighted.items()}
        if not any(members.any() for members in chosen.values()):
            raise SoftnessError(
                f'No vertex of {groups[0].name} is in a group called "{name}" with a weight of yours. Paint some'
            )

        def correcting(groups: list[Group], _shapes: list[Shape], _paintings: list[Painting]) -> None:
            for obj in _among(groups, chosen):
                softness, members, weights = weighted[obj.name_full]
                correct(obj, members, softness[members])
                forget_touch_ups(obj.data, name, weights)

        return chosen, correcting


class SOFTNESS_OT_smooth_softness(_Correcting, Operator):
    bl_label = "Smooth"
    bl_description = "Even out the map on the selected vertices, and keep that as a correction"
    requires = [needs.vertices, *ShapeJob.requires]

    def plan(self, context: Context, groups: list[Group]) -> tuple[_Chosen, Correct]:
        chosen = _selection(context, groups)

        def correcting(groups: list[Group], shapes: list[Shape], paintings: list[Painting]) -> None:
            for each in zip(groups, shapes, paintings, strict=True):
                _smooth(*each, chosen)

        return chosen, correcting


def _smooth(group: Group, shape: Shape, painting: Painting, chosen: _Chosen) -> None:
    whole = Surface.joined(
        [Surface(transformed(each.mesh.vertices, each.matrix), each.mesh.triangles) for each in shape.parts]
    )
    selected = [chosen.get(part.name, np.zeros(len(part.mesh.vertices), bool)) for part in shape.parts]
    scale = scale_for(np.concatenate(painting.shown, axis=1)[0], painting.absolute)
    softness = scale(np.concatenate(painting.corrected().stored, axis=1)[0])
    evened = smoothed(whole, softness, np.concatenate(selected), _SMOOTHING * whole.diagonal)
    by_part = np.split(evened, np.cumsum([each.sum() for each in selected]))
    for obj, own, values in zip(group.objects, selected, by_part, strict=False):
        if own.any():
            correct(obj, own, values)

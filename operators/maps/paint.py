"""Painting the map."""

from collections.abc import Sequence

from bpy.types import Context, Operator

from ...core.errors import count_of
from ...scene.blender import side_by_side
from ...scene.blender.attributes import public_name
from ...scene.blender.correction_layers import is_locked
from ...scene.blender.meshes import enter_object_mode
from ...scene.maps.maps import ATTRIBUTES
from ...scene.maps.paint import paint
from ...scene.shapes.groups import Group
from ...scene.shapes.selected import selected_surfaces
from ..framework import needs
from ..framework.jobs import ShapeJob
from .with_map import show_the_map


class _Painting(ShapeJob):
    measure_settings: tuple[str, ...] = ()

    async def run(self, context: Context) -> Sequence[str]:
        measures = [getattr(context.scene.softness, setting) for setting in self.measure_settings]
        groups = selected_surfaces(context)
        enter_object_mode(context)  # That is where the map shows.
        groups = await paint(context, groups, measures)
        show_the_map(context)
        if len(measures) > 1:
            side_by_side.frame_both(context, [obj for group in groups for obj in group.objects])
        locked = [f"The map of {group.name} is locked" for group in groups if any(map(is_locked, group.meshes))]
        return [f"Painted {count_of(len(groups), 'shape')}", *locked, *_renamed(groups)]


def _renamed(groups: list[Group]) -> list[str]:
    clashes = [
        f'{obj.name} has a "{name}" of its own, so the map\'s is "{public_name(obj.data, name)}"'
        for group in groups
        for obj in group.meshes.values()
        for name in ATTRIBUTES
        if f"{name}.001" in obj.data.attributes and public_name(obj.data, name) != name
    ]
    return clashes[:1]


class SOFTNESS_OT_paint(_Painting, Operator):
    bl_label = "Paint"
    bl_description = "Paint the selected shapes with the active measure, following their labels"

    measure_settings = ("measure",)


def _measures_differ(context: Context) -> bool:
    return bool(context.scene.softness.second_measure != context.scene.softness.measure)


class SOFTNESS_OT_side_by_side(_Painting, Operator):
    bl_label = "Side by Side"
    bl_description = "Paint the selected shapes, and show the second measure's map beside them. Paint ends this"

    measure_settings = ("measure", "second_measure")
    requires = [needs.that(_measures_differ, "Choose a second measure that is not the active one"), *ShapeJob.requires]

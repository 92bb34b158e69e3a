"""Painting the map."""

from collections.abc import Sequence
from contextlib import suppress

import bpy
from bpy.types import Context, Operator

from ...core.errors import count_of
from ...scene.blender import side_by_side
from ...scene.blender.attributes import public_name
from ...scene.blender.meshes import enter_object_mode
from ...scene.maps.maps import ATTRIBUTES, on_locked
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
        # A script reads the attributes next, which Edit Mode hides. The artist goes on in the mode that they were in.
        left = context.object.mode if self.is_from_window and context.object and len(measures) == 1 else "OBJECT"
        if left != "EDIT":
            enter_object_mode(context)
        groups = await paint(context, groups, measures)
        if left not in ("OBJECT", "EDIT") and context.mode == "OBJECT":
            with suppress(RuntimeError, TypeError):  # Another kind of object has become the active one.
                bpy.ops.object.mode_set(mode=left)
        show_the_map(context)
        if len(measures) > 1:
            side_by_side.frame_both(context, [obj for group in groups for obj in group.objects])
        return [f"Painted {count_of(len(groups), 'shape')}", *on_locked(groups), *_renamed(groups)]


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

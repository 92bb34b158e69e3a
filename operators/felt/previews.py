"""Seeing the classes and the stack before cutting."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Context, Operator

from ...core.felt.jobs import FeltOrder, felt_feel, felt_grid, felt_stack
from ...core.geometry.shape import turn_upright
from ...scene.blender.meshes import enter_object_mode
from ...scene.felt import stack_preview
from ...scene.felt.live_grid import LiveGrid
from ...scene.felt.orders import order_from_scene
from ...scene.fingerprints import FELT, IN_PLACE, MAP, Source, sources_of, unchanged_groups
from ...scene.jobs.job import Job
from ...scene.shapes.selected import one_selected_group
from ..framework.base import Action
from ..framework.jobs import ShapeJob


def _order(context: Context, facets: set[str]) -> tuple[FeltOrder, list[str], Source]:
    """The selected shape's order, any warnings about it, and its fingerprint in those facets."""
    group = one_selected_group(context)
    enter_object_mode(context)
    order, warnings = order_from_scene(context, group)
    return order, warnings, sources_of(context, [group], [order.shape], facets)[0]


class SOFTNESS_OT_show_classes(ShapeJob, Operator):
    bl_label = "Show Classes"
    bl_description = "Show the classes that a finger meets from above. They follow the limits as you move them"
    bl_options: set[str] = set()

    async def run(self, context: Context) -> Sequence[str]:
        order, warnings, source = _order(context, {*MAP, *IN_PLACE})  # Zones are drawn over it.
        grid = await Job(felt_grid, order)
        (group,) = unchanged_groups(context, [source])
        LiveGrid.show(context, grid, order.shape.as_posed, turn_upright(context.scene.softness.up_axis), source)
        return [f"Showing the classes of {group.name}", *warnings]


class SOFTNESS_OT_hide_classes(Action, Operator):
    bl_label = "Hide Classes"
    bl_description = "Show the softness map again. Limits and zones are kept"
    bl_options: set[str] = set()

    def act(self, context: Context) -> Sequence[str]:
        LiveGrid.active = None
        return []


class SOFTNESS_OT_automatic_limits(Action, Operator):
    bl_label = "Automatic Limits"
    bl_description = "Put the limits back at the map's natural breaks"

    def act(self, context: Context) -> Sequence[str]:
        context.scene.softness.limits = ""
        return []


class SOFTNESS_OT_preview_stack(ShapeJob, Operator):
    bl_label = "Preview Stack"
    bl_description = "Build the layers beside the shape, with their holes and cards. Replaces the last preview"

    async def run(self, context: Context) -> Sequence[str]:
        order, warnings, source = _order(context, {*FELT, *IN_PLACE})
        stack, notes = await Job(felt_stack, order)
        (group,) = unchanged_groups(context, [source])
        obj = stack_preview.show_stack(context, group, stack, turn_upright(context.scene.softness.up_axis))
        context.scene.softness.felt_notes = "\n".join(f"{note}." for note in notes)
        return [f"Built {obj.name}", *warnings, *notes]


class SOFTNESS_OT_preview_feel(ShapeJob, Operator):
    bl_label = "Preview Feel"
    bl_description = "Show how soft the finished stack should feel, beside the shape and in the map's colours"

    async def run(self, context: Context) -> Sequence[str]:
        order, warnings, source = _order(context, {*FELT, *IN_PLACE})
        skin, softness, notes = await Job(felt_feel, order)
        (group,) = unchanged_groups(context, [source])
        turn, axis = turn_upright(context.scene.softness.up_axis), np.array(order.settings.axis)
        obj = stack_preview.show_feel(context, group, skin, softness, turn, axis)
        context.scene.softness.felt_notes = "\n".join(f"{note}." for note in notes)
        return [f"Built {obj.name}", *warnings, *notes]


class SOFTNESS_OT_remove_stack(Action, Operator):
    bl_label = "Remove Preview"
    bl_description = "Delete the preview of the stack"

    def act(self, context: Context) -> Sequence[str]:
        stack_preview.remove_previews(context.scene)
        return []

"""Painting the map."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Context, Operator

from ..core.errors import count_of
from ..scene import labels, maps, side_by_side
from ..scene.felt.live_grid import LiveGrid
from ..scene.jobs import Job
from ..scene.measures import analysis_cache, name_of, path_of
from ..scene.meshes import outside_edit_mode
from ..scene.provenance import same_groups
from ..scene.shapes import read_shapes, selected_groups
from .base import Finish, ShapeJob


class _Painting(ShapeJob):
    measure_settings: tuple[str, ...] = ()

    def start(self, context: Context) -> tuple[Job, Finish]:
        groups = selected_groups(context)
        for group in groups:
            maps.check_paintable(group)
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")  # That is where the map shows.
        shapes = read_shapes(context, groups)
        chosen = [getattr(context.scene.softness, setting) for setting in self.measure_settings]

        def finish(context: Context, results: Any) -> Sequence[str]:
            with outside_edit_mode(context):
                groups = same_groups(context, shapes, "Paint again")
                maps.write_maps(groups, shapes, results, [name_of(path) for path in chosen], context.scene.softness)
            context.scene.softness.show_map, LiveGrid.active = True, None
            if context.scene.softness.shows == "DIFFERENCE":
                context.scene.softness.shows = "SOFTNESS"
            if len(chosen) > 1:
                side_by_side.frame_both(context, [obj for group in groups for obj in group.objects])
            return [f"Painted {count_of(len(shapes), 'shape')}"]

        upright = [shape.upright(context.scene.softness.up_axis) for shape in shapes]
        given, models = labels.label_sets(groups, upright), [*map(path_of, chosen)]
        return Job("paint", shapes=upright, labels=given, models=models, cache=analysis_cache()), finish


class SOFTNESS_OT_paint(_Painting, Operator):
    bl_idname = "softness.paint"
    bl_label = "Paint"
    bl_description = "Paint the selected shapes with the active measure, following their labels"

    measure_settings = ("measure",)


class SOFTNESS_OT_side_by_side(_Painting, Operator):
    bl_idname = "softness.side_by_side"
    bl_label = "Side by Side"
    bl_description = "Paint the selected shapes, and show the second measure's map beside them. Paint ends this"

    measure_settings = ("measure", "second_measure")

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        same = context.scene.softness.second_measure == context.scene.softness.measure
        return "Choose a second measure that is not the active one" if same else super().obstacle(context)


OPERATORS = [SOFTNESS_OT_paint, SOFTNESS_OT_side_by_side]

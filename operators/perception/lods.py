"""Lighter meshes, chosen by how they look."""

from collections.abc import Sequence
from typing import Any

from bpy.props import BoolProperty, FloatProperty, IntProperty
from bpy.types import Context, Event, Operator

from ...core.perception.palette import LIGHTEST_LOD, LODS, MOST_LODS
from ...scene.blender.meshes import outside_edit_mode
from ...scene.fingerprints import IN_PLACE, sources_of, unchanged_groups
from ...scene.jobs import BlenderJob, Job
from ...scene.perception.lods import add_lods, serialized_shape
from ...scene.perception.settings import metric_property
from ...scene.shapes.reading import read_shapes
from ...scene.shapes.selected import one_selected_group
from ..framework.jobs import Finish, ShapeJob


class _Simplifying(ShapeJob):
    metric: metric_property()
    beside: BoolProperty(name="Side by Side", description="Stand them in a row, and not on the shape", default=True)

    def invoke(self, context: Context, _event: Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Make")

    def simplify(self, context: Context, task: str, measured_from: str, **arguments: float) -> tuple[Job, Finish]:
        group, metric, beside = one_selected_group(context), self.metric.lower(), self.beside
        sources = sources_of(context, [group], read_shapes(context, [group]), IN_PLACE)

        def finish(context: Context, result: Any) -> Sequence[str]:
            with outside_edit_mode(context):
                lods = add_lods(context, unchanged_groups(context, sources)[0], result, beside)
            lines = [lod.line(metric, measured_from) for lod in lods]
            context.scene.softness.lod_notes = "\n".join(lines)
            return ["; ".join(lines)]

        return BlenderJob(
            task, name=group.name, blend=serialized_shape(context, group), metric=metric, **arguments
        ), finish


class SOFTNESS_OT_make_lods(_Simplifying, Operator):
    bl_idname = "softness.make_lods"
    bl_label = "Make LODs"
    bl_description = "Make lighter copies of the selected shape, each looking as different from the last as the others"

    count: IntProperty(name="LODs", description="How many to make", default=LODS, min=1, max=MOST_LODS)
    lightest: FloatProperty(
        name="Lightest",
        description="The last one's share of the vertices",
        subtype="PERCENTAGE",
        default=100 * LIGHTEST_LOD,
        min=0.01,
        max=90,
    )

    def start(self, context: Context) -> tuple[Job, Finish]:
        return self.simplify(context, "even_lods", "the one before", count=self.count, lightest=self.lightest / 100)


class SOFTNESS_OT_lightest_mesh(_Simplifying, Operator):
    bl_idname = "softness.lightest_mesh"
    bl_label = "Lightest Mesh Within"
    bl_description = "Make the lightest copy of the selected shape that stays within a distance of it"

    distance: FloatProperty(
        name="Distance",
        description="From 0 to 1 for pictures, and in Blender units for surfaces. Compare shows what is usual",
        default=0.02,
        min=0,
        precision=4,
        step=0.1,
    )

    def start(self, context: Context) -> tuple[Job, Finish]:
        return self.simplify(context, "lightest_lod", "the shape", distance=self.distance)

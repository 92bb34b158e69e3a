"""Lighter meshes, chosen by how they look."""

from collections.abc import Sequence

from bpy.props import BoolProperty
from bpy.types import Context, Event, Operator

from ...core.perception.settings import LIGHTEST_LOD, LOD_DISTANCE, LODS, METRIC
from ...scene.blender.meshes import outside_edit_mode
from ...scene.blender.properties import property_for
from ...scene.fingerprints import IN_PLACE, sources_of, unchanged_groups
from ...scene.jobs.job import Job
from ...scene.perception.jobs import even_lods, lightest_lod
from ...scene.perception.lods import add_lods, serialized_shape
from ...scene.shapes.reading import read_shapes
from ...scene.shapes.selected import one_selected_group
from ..framework.jobs import ShapeJob


class _Simplifying(ShapeJob):
    metric: property_for(METRIC)
    beside: BoolProperty(name="Side by Side", description="Stand them in a row, and not on the shape", default=True)

    def invoke(self, context: Context, _event: Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Make")

    measured_from = ""

    def job(self, name: str, blend: bytes, metric: str) -> Job[tuple[bytes, list[float]]]:
        """Start the job that simplifies the serialized shape. It gives the meshes and their distances."""
        raise NotImplementedError

    async def run(self, context: Context) -> Sequence[str]:
        group, metric = one_selected_group(context), self.metric.lower()
        sources = sources_of(context, [group], read_shapes(context, [group]), IN_PLACE)
        made = await self.job(group.name, serialized_shape(context, group), metric)
        with outside_edit_mode(context):
            lods = add_lods(context, unchanged_groups(context, sources)[0], made, self.beside)
        lines = [lod.line(metric, self.measured_from) for lod in lods]
        context.scene.softness.lod_notes = "\n".join(lines)
        return ["; ".join(lines)]


class SOFTNESS_OT_make_lods(_Simplifying, Operator):
    bl_label = "Make LODs"
    bl_description = "Make lighter copies of the selected shape, each looking as different from the last as the others"

    count: property_for(LODS)
    lightest: property_for(LIGHTEST_LOD)

    measured_from = "the one before"

    def job(self, name: str, blend: bytes, metric: str) -> Job[tuple[bytes, list[float]]]:
        return Job(even_lods, name, blend, self.count, self.lightest / 100, metric)


class SOFTNESS_OT_lightest_mesh(_Simplifying, Operator):
    bl_label = "Lightest Mesh Within"
    bl_description = "Make the lightest copy of the selected shape that stays within a distance of it"

    distance: property_for(LOD_DISTANCE, precision=4, step=0.1)

    measured_from = "the shape"

    def job(self, name: str, blend: bytes, metric: str) -> Job[tuple[bytes, list[float]]]:
        return Job(lightest_lod, name, blend, self.distance, metric)

"""The six distances between two shapes."""

from collections.abc import Sequence

from bpy.types import Context, Operator

from ...core.errors import SoftnessError, count_of
from ...core.perception.jobs import compare_shapes
from ...core.perception.placing import placed_for_comparing
from ...core.perception.settings import PLACING
from ...scene.blender.meshes import enter_object_mode
from ...scene.blender.properties import property_for
from ...scene.felt.live_grid import LiveGrid
from ...scene.fingerprints import IN_PLACE, ON_VERTICES, sources_of, unchanged_groups
from ...scene.jobs.job import Job
from ...scene.maps.difference import write_differences
from ...scene.shapes.reading import read_shapes
from ...scene.shapes.selected import selected_surfaces
from ..framework import needs
from ..framework.jobs import ShapeJob


class SOFTNESS_OT_compare(ShapeJob, Operator):
    bl_label = "Compare Two Shapes"
    bl_description = "Measure how different the two selected shapes look, and paint where they differ"

    placing: property_for(PLACING, options={"SKIP_SAVE"})
    requires = [needs.that(lambda context: len(context.selected_objects) > 1, "Select two shapes"), *ShapeJob.requires]

    async def run(self, context: Context) -> Sequence[str]:
        if len(groups := selected_surfaces(context)) != 2:
            raise SoftnessError(
                f"The selection is {count_of(len(groups), 'shape')}. Select two, or press Split under Options > Shape"
            )
        enter_object_mode(context)
        first, second = shapes = [each.as_posed for each in read_shapes(context, groups)]
        sources = sources_of(context, groups, shapes, {*IN_PLACE, *ON_VERTICES})
        placed = placed_for_comparing(first, second, self.placing.lower(), groups[0].origin - groups[1].origin)

        distances, gaps = await Job(compare_shapes, first, placed)

        settings = context.scene.softness
        enter_object_mode(context)
        write_differences(unchanged_groups(context, sources, "Compare again"), shapes, gaps, distances["mhaus"])
        for name, distance in distances.items():
            setattr(settings.distances, name, distance)
        settings.distances.title = f"{first.name} and {second.name}"
        settings.shows, settings.show_map, LiveGrid.active = "DIFFERENCE", True, None
        figures = ", ".join(f"{name} {distance:.4g}" for name, distance in distances.items())
        compared = "Compared" if placed is second else "Compared as if in one place"
        return [f"{compared}: {figures}"]

"""Exporting felt layers."""

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Operator

from ...core.errors import SoftnessError
from ...scene.jobs import Job
from ...scene.labels import label_sets
from ...scene.measures import analysis_cache, path_of
from ...scene.paths import PATH_OPTIONS, absolute
from ...scene.settings import mm_per_unit
from ...scene.shapes import read_shapes, selected_groups
from ..base import Finish, JobAction, browse, needs_selection


class SOFTNESS_OT_export_felt(JobAction, Operator):
    bl_idname = "softness.export_felt"
    bl_label = "Export Layers"
    bl_description = "Slice the selected shape into layers of felt, and write them as true-size SVG sheets"
    bl_options: set[str] = set()

    directory: StringProperty(name="Folder", subtype="DIR_PATH", options=PATH_OPTIONS)
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_selection(context) or super().obstacle(context)

    def invoke(self, context: Context, _event: Event) -> set[str]:
        given = self.properties.is_property_set("directory", ghost=False)
        return self.execute(context) if given else browse(self, context)

    def start(self, context: Context) -> tuple[Job, Finish]:
        groups, settings = selected_groups(context), context.scene.softness
        if len(groups) > 1:
            raise SoftnessError(f"{len(groups)} shapes are selected. Select one, or press Join under Shape")
        shape = read_shapes(context, groups)[0].upright(settings.up_axis)
        job = Job(
            "felt",
            shape=shape,
            labels=label_sets(groups, [shape])[0],
            model=path_of(settings.measure),
            mm_per_unit=mm_per_unit(context.scene),
            settings=settings.felt(),
            directory=absolute(self.directory),
            cache=analysis_cache(),
        )
        return job, lambda _context, messages: messages


OPERATORS = [SOFTNESS_OT_export_felt]

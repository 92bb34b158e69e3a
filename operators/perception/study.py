"""Making a study or a palette, and what is done with a study's answers."""

from collections.abc import Sequence

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Operator

from ...core.errors import count_of
from ...core.io.replacing import kept_note
from ...core.perception import study as studies
from ...core.perception.answers import answer_files, merge_into
from ...core.perception.folder import recipe_of, report_set, study_set, trials_if_made, write_study
from ...core.perception.jobs import report_study
from ...core.perception.palette import check_palette, palette_set
from ...core.perception.settings import LEVELS, StudyDesign
from ...scene.blender.paths import absolute
from ...scene.blender.properties import property_for, read_settings, with_settings
from ...scene.fingerprints import FORM, sources_of, unchanged_groups
from ...scene.jobs.job import Job
from ...scene.perception.jobs import make_palette, make_study
from ...scene.shapes.reading import read_shapes
from ...scene.shapes.selected import one_selected_group, selected_surfaces
from ..framework import needs
from ..framework.browsing import FromFiles, IntoFolder
from ..framework.jobs import JobAction, ShapeJob
from ..framework.replacing import Writing


class _WithPalettes(IntoFolder, ShapeJob):
    levels: property_for(LEVELS)


@with_settings(StudyDesign, but=("levels",))
class SOFTNESS_OT_make_study(_WithPalettes, Operator):
    bl_label = "New Study"
    bl_description = "Make a bisection study of the selected shapes, in a folder. Each shape takes a few minutes"

    new_folder = "study"

    async def run(self, context: Context) -> Sequence[str]:
        folder = absolute(self.directory)
        to, groups = self.destination(folder), selected_surfaces(context)
        shapes = read_shapes(context, groups)
        sources = sources_of(context, groups, shapes, FORM)
        models = [(shape.name, shape.as_posed.upright(context.scene.softness.up_axis).surface) for shape in shapes]
        for model in models:
            check_palette(*model)
        design = read_settings(StudyDesign, self)
        recipe = recipe_of(models, design)
        if trials := trials_if_made(folder, recipe):
            context.scene.softness.study_folder = str(folder)
            return [f"This study of {count_of(trials, 'trial')} is in {folder} already"]
        to.check(study_set(folder))

        made, count = await Job(make_study, models, recipe, design)

        unchanged_groups(context, sources)
        kept = write_study(to, made)
        context.scene.softness.study_folder = str(folder)
        return [f"Made a study of {count_of(count, 'trial')} in {folder}", *kept_note("study", kept)]


class SOFTNESS_OT_export_palette(_WithPalettes, Operator):
    bl_label = "Export Palette"
    bl_description = "Write the selected shape's simplifications, and all distances between them, into a folder"
    bl_options: set[str] = set()

    new_folder = "palette"

    async def run(self, context: Context) -> Sequence[str]:
        folder = absolute(self.directory)
        to, groups = self.destination(folder), [one_selected_group(context)]
        shape = read_shapes(context, groups)[0].as_posed
        sources = sources_of(context, groups, [shape], FORM)
        check_palette(shape.name, shape.surface)
        palette = palette_set(shape.name, self.levels)
        to.check(palette)

        files = await Job(make_palette, shape.name, shape.surface, self.levels)

        unchanged_groups(context, sources)
        to.write(palette.holding(files))
        return [f"Wrote the palette to {folder}"]


class SOFTNESS_OT_merge_answers(FromFiles, Operator):
    bl_label = "Add Answers"
    bl_description = "Bring in participants' files from other computers. An answer never counts twice"
    bl_options: set[str] = set()

    filter_glob: StringProperty(default="*.csv", options={"HIDDEN"})
    requires = [needs.study]

    def act(self, context: Context) -> Sequence[str]:
        folder = absolute(context.scene.softness.study_folder)
        added, participants = merge_into(folder, studies.read_study(folder), self.paths)
        return [f"Added {count_of(added, 'answer')}. The study has {count_of(participants, 'participant')}"]


class SOFTNESS_OT_report_study(Writing, JobAction, Operator):
    bl_label = "Report"
    bl_description = "Analyse the study's answers, write report.html in its folder, and open that"
    bl_options: set[str] = set()
    requires = [needs.study, *JobAction.requires]

    async def run(self, context: Context) -> Sequence[str]:
        folder = absolute(context.scene.softness.study_folder)
        page = folder / studies.REPORT
        to, report = self.destination(folder), report_set(folder, page)
        to.check(report)

        files, verdict = await Job(report_study, folder, answer_files(folder), page)

        to.write(report.holding(files))
        if self.is_from_window:
            bpy.ops.wm.url_open(url=page.as_uri())
        return [f"{verdict}. See {page}"]

"""Making a survey, and what is done with its answers."""

from collections.abc import Sequence
from pathlib import Path

from bpy.props import StringProperty
from bpy.types import Context, Operator

from ...core.errors import count_of
from ...core.io.replacing import kept_note
from ...core.labels.cycles import without_cycles
from ...core.labels.label import label_set
from ...core.measures.jobs import evaluate
from ...core.settings import SEED
from ...core.surveys import turk
from ...core.surveys.folder import check_survey, write_survey, write_turk
from ...core.surveys.jobs import import_answers, make_survey
from ...core.surveys.results import import_into, label_sets, tables_set
from ...core.surveys.settings import BATCHES
from ...core.surveys.survey import PAGE, changed_since, id_for, read_survey
from ...scene.blender.paths import absolute
from ...scene.blender.properties import property_for
from ...scene.fingerprints import FORM, sources_of, unchanged_groups
from ...scene.jobs.job import Job
from ...scene.labels.labels import last_seen
from ...scene.measures import chosen_cues, path_of
from ...scene.shapes.groups import all_groups
from ...scene.shapes.reading import read_shapes, refresh
from ...scene.shapes.selected import selected_surfaces
from ...scene.surveys.settings import chosen_most_wrong, forget_most_wrong
from ..framework import needs
from ..framework.browsing import FromFiles, IntoFolder
from ..framework.jobs import JobAction, ShapeJob
from ..framework.replacing import Writing


class SOFTNESS_OT_export_survey(IntoFolder, ShapeJob, Operator):
    bl_label = "New Survey"
    bl_description = (
        "Write a web page that asks people about the selected shapes, into a folder. It needs 5 of your labels"
    )

    batches: property_for(BATCHES)
    seed: property_for(SEED)

    new_folder = "survey"

    async def run(self, context: Context) -> Sequence[str]:
        settings = context.scene.softness
        folder = absolute(self.directory)
        to, groups = self.destination(folder), selected_surfaces(context)
        refresh(groups)
        shapes = [shape.as_posed.upright(settings.up_axis) for shape in read_shapes(context, groups)]
        # A label that contradicts others would fail honest raters.
        labels = [
            label_set(shape, without_cycles(last_seen(group))) for shape, group in zip(shapes, groups, strict=True)
        ]
        survey_id = id_for([shape.surface for shape in shapes], labels, self.batches, self.seed)
        check_survey(to, survey_id, [shape.name for shape in shapes], bool(settings.base_url))
        sources = sources_of(context, groups, shapes, {*FORM, "labels"})
        base_url = settings.base_url and turk.checked_url(settings.base_url)

        files = await Job(make_survey, shapes, labels, [""] * len(shapes), self.batches, self.seed, base_url, to.folder)

        unchanged_groups(context, sources)
        kept = write_survey(to, files)
        context.scene.softness.survey_folder, context.scene.softness.survey_notes = str(folder), ""
        return [f"Send {folder / PAGE} to your raters, and keep the rest", *kept_note("survey", kept)]


class SOFTNESS_OT_export_turk(Writing, Operator):
    bl_label = "Write Mechanical Turk Files"
    bl_description = "Write the batch file, the task's layout and the qualification, for pictures at this address"
    bl_options: set[str] = set()
    requires = [needs.survey, needs.setting("base_url", "Give the pictures' address")]

    def act(self, context: Context) -> Sequence[str]:
        folder = absolute(context.scene.softness.survey_folder)
        write_turk(self.destination(folder), context.scene.softness.base_url)
        return [f"Wrote {folder / turk.FOLDER}"]


class _OnSurvey(JobAction):
    requires = [needs.survey, *JobAction.requires]


class SOFTNESS_OT_tally_answers(Writing, _OnSurvey, Operator):
    bl_label = "Tally"
    bl_description = "Mark all of the survey's answers again, and write its labels and agreement"

    async def run(self, context: Context) -> Sequence[str]:
        return await _mark(self, context, [])


class SOFTNESS_OT_import_answers(FromFiles, _OnSurvey, Operator):
    bl_label = "Import"
    bl_description = "Read raters' files or Mechanical Turk's results. No answer counts twice"

    filter_glob: StringProperty(default="*.json;*.csv", options={"HIDDEN"})

    async def run(self, context: Context) -> Sequence[str]:
        return await _mark(self, context, self.paths)


class SOFTNESS_OT_evaluate_on_survey(_OnSurvey, Operator):
    bl_label = "Check the Measure"
    bl_description = "How often the active measure agrees with the survey's accepted answers"

    async def run(self, context: Context) -> Sequence[str]:
        settings = context.scene.softness
        shapes = label_sets(absolute(settings.survey_folder), chosen_most_wrong(settings), chosen_cues(settings))

        figures, trained_on = await Job(evaluate, shapes, path_of(settings.measure))
        pairs = count_of(figures.ordered_pairs, "A/B answer")
        lines = [f"The measure agrees with {figures.pair_accuracy or 0:.0%} of {pairs}"]
        if trained_on:
            lines.append("It was trained on some of these shapes, which flatters it")
        context.scene.softness.survey_notes = "\n".join(lines)
        return lines


async def _mark(operator: Writing, context: Context, paths: list[Path]) -> Sequence[str]:
    folder = absolute(context.scene.softness.survey_folder)
    survey = read_survey(folder)
    to, most_wrong = operator.destination(folder, paths), chosen_most_wrong(context.scene.softness)
    to.check(tables_set(folder))
    surveyed = [group for group in all_groups(context) if group.name in {shape.name for shape in survey.shapes}]
    warnings = changed_since(survey, [each.as_posed for each in read_shapes(context, surveyed)])

    prepared = await Job(import_answers, folder, paths, most_wrong)

    lines = import_into(to, paths, most_wrong, prepared)
    forget_most_wrong(context.scene.softness, most_wrong)
    context.scene.softness.survey_notes = "\n".join([*lines, *warnings])
    return [lines[0], *warnings]

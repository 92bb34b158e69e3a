"""Training a measure."""

from collections.abc import Sequence

from bpy.types import Context, Operator, OperatorProperties

from ...core.errors import SoftnessError
from ...core.io.manifest import locked
from ...core.measures.jobs import train
from ...core.measures.kinds import KINDS, NO_LABELS
from ...core.measures.settings import FROM_SCRATCH, MEASURE
from ...core.surveys.results import label_sets
from ...scene import measures
from ...scene.blender.paths import absolute
from ...scene.blender.properties import property_for
from ...scene.jobs.job import Job
from ...scene.labels import labels
from ...scene.labels.files import training_set
from ...scene.surveys.settings import chosen_most_wrong
from ..framework.jobs import JobAction
from ..framework.replacing import Writing

_NO_TORCH = "Training this measure needs torch, which the small zip leaves out. Install the full zip"


class SOFTNESS_OT_train(Writing, JobAction, Operator):
    bl_label = "Train Softness"

    measure: property_for(MEASURE)
    from_scratch: property_for(FROM_SCRATCH, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, properties: OperatorProperties) -> str:
        kind = KINDS[properties.measure.lower()]
        return kind.summary if kind.can_train else _NO_TORCH

    async def run(self, context: Context) -> Sequence[str]:
        from ...core.measures.folder import trained_set  # Kept out of Blender's start-up.

        kind, settings = KINDS[self.measure.lower()], context.scene.softness
        if not kind.can_train:
            raise SoftnessError(_NO_TORCH)
        csv = absolute(settings.labels_csv) if settings.labels_csv else None
        shapes, warnings = training_set(context, settings.use_file_labels, csv)
        if settings.use_survey_labels:
            shapes += label_sets(
                absolute(settings.survey_folder), chosen_most_wrong(settings), measures.chosen_cues(settings)
            )
        subject = shapes[0].name if len(shapes) == 1 else f"{len(shapes)} shapes"
        named = measures.named_path(settings.personal_name) if kind.name == "personal" else None
        to, personal = self.destination(measures.folder()), named and trained_set(named, kind.name)
        if personal:
            to.check(personal)
        adding_to = named if personal and any(personal.extends.values()) else None
        deleted = labels.deleted() if adding_to else []
        if not shapes and not deleted:
            raise SoftnessError(NO_LABELS)

        model, report = await Job(train, kind.name, shapes, adding_to, self.from_scratch, deleted)

        with locked(to.folder):  # Or two Blenders could find the same name unused.
            path = named or measures.unused_path(subject, kind.name)
            to.write((personal or trained_set(path, kind.name)).holding({path.name: model}))
        labels.note_learned(int(pair) for shape in shapes for pair in shape.ids)
        settings = context.scene.softness
        if settings.measure != str(path):
            settings.second_measure = settings.measure
        settings.measure = str(path)
        settings.report = "\n".join([path.stem, *report])
        return [". ".join(report), *warnings]

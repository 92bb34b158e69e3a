"""Opening and saving measure files."""

from collections.abc import Sequence

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Operator

from ...scene.blender.paths import absolute
from ...scene.measures import SUFFIX, name_of, path_of
from ..framework import needs
from ..framework.base import Action
from ..framework.browsing import IntoFile, browse


class SOFTNESS_OT_use_measure(Action, Operator):
    bl_label = "Use Measure"
    bl_description = "Use a trained measure"

    filepath: StringProperty(description="A measure's file", subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default=f"*{SUFFIX}", options={"HIDDEN"})
    bundled: BoolProperty(description="Use the bundled measure, not a file", options={"HIDDEN", "SKIP_SAVE"})
    second: BoolProperty(description="Show it beside the active measure", options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, _event: Event) -> set[str]:
        return self.execute(context) if self.filepath or self.bundled else browse(self, context)

    def act(self, context: Context) -> Sequence[str]:
        from ...core.measures.model_file import read_model  # Kept out of Blender's start-up.

        chosen, settings = "" if self.bundled else str(absolute(self.filepath)), context.scene.softness
        report = read_model(path_of(chosen))[1].lines()
        if self.second:
            settings.second_measure = chosen
        else:
            settings.measure, settings.report = chosen, "\n".join([name_of(chosen), *report])
        return [". ".join(report)]


class SOFTNESS_OT_save_measure(IntoFile, Operator):
    bl_label = "Save a Copy"
    bl_description = "Save the active measure as a file, for another computer or the softness command"
    bl_options: set[str] = set()

    filename_ext = SUFFIX
    filter_glob: StringProperty(default=f"*{SUFFIX}", options={"HIDDEN"})
    requires = [needs.setting("measure", "Train a measure first")]

    def invoke(self, context: Context, event: Event) -> set[str]:
        if not self.replace:
            self.filepath = name_of(context.scene.softness.measure) + SUFFIX
        return super().invoke(context, event)

    def act(self, context: Context) -> Sequence[str]:
        from ...core.measures.folder import measure_set  # Kept out of Blender's start-up.
        from ...core.measures.model_file import read_model

        path, active = absolute(self.filepath), absolute(context.scene.softness.measure)
        copy = measure_set(path, read_model(active)[0].kind).holding({path.name: active})
        self.destination(path.parent, [active]).write(copy)
        return [f"Saved {path}"]

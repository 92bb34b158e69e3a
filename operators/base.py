"""What the operators share: reporting errors, and running jobs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy.types import Context, Event, Operator, OperatorFileListElement

from ..core.errors import SoftnessError
from ..scene.jobs import Job
from ..scene.meshes import is_being_changed
from ..scene.paths import PATH_OPTIONS, absolute
from ..scene.selection import selected_count
from ..scene.teaching import Session

# Takes a job's result, and returns what to tell the artist: the outcome, then any warnings.
Finish = Callable[[Context, Any], Sequence[str]]

_POLL_SECONDS = 0.1


class Action:
    """An operator whose `act` returns what to tell the artist, or raises SoftnessError."""

    bl_options = {"UNDO"}
    report: Callable[[set[str], str], None]
    poll_message_set: Callable[[str], None]

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        """Why the button is disabled, if it is."""
        return None

    def act(self, context: Context) -> Sequence[str]:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: Context) -> set[str]:
        return self._reporting(context, lambda: self.act(context))

    def _reporting(self, context: Context, step: Callable[[], Sequence[str]]) -> set[str]:
        try:
            messages = step()
        except SoftnessError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            redraw(context)
        for index, message in enumerate(messages):
            self.report({"WARNING" if index else "INFO"}, message)
        return {"FINISHED"}


class JobAction(Action):
    """Slow work. A script waits for it; from a button it runs behind a live window."""

    options: Any
    _job: Any

    def start(self, context: Context) -> tuple[Job | None, Finish]:
        """The job is None if there turns out to be nothing slow to do."""
        raise NotImplementedError

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if Session.active:
            return "Finish teaching first"
        return "Wait for the running job, or cancel it" if Job.in_window else None

    def act(self, context: Context) -> Sequence[str]:
        job, finish = self.start(context)
        return finish(context, job and job.result())

    def invoke(self, context: Context, _event: Event) -> set[str]:
        return self.execute(context)

    @property
    def is_from_window(self) -> bool:
        # A file browser ends in `execute` too, so only this flag tells a button from a script.
        return bool(self.options.is_invoke) and not bpy.app.background

    def execute(self, context: Context) -> set[str]:
        if not self.is_from_window:
            return super().execute(context)
        self._job = None
        ended = self._reporting(context, lambda: self._start_behind_window(context))
        return {"RUNNING_MODAL"} if self._job else ended

    def modal(self, context: Context, event: Event) -> set[str]:
        job: Job = self._job
        if Job.in_window is not job:
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        if not job.finished or is_being_changed():
            redraw(context, only="UI")
            return {"PASS_THROUGH"}
        context.window_manager.event_timer_remove(self._timer)
        return self._reporting(context, lambda: self._finish(context, job.result()))

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        self._job.close()
        redraw(context)

    def _start_behind_window(self, context: Context) -> Sequence[str]:
        self._job, self._finish = self.start(context)
        if not self._job:
            return self._finish(context, None)
        Job.in_window = self._job
        self._timer = context.window_manager.event_timer_add(_POLL_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return []


class ShapeJob(JobAction):
    """Slow work on the selected shapes."""

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_selection(context) or super().obstacle(context)


class IntoFolder:
    """An operator that asks for a folder, unless it is given one."""

    directory: StringProperty(name="Folder", subtype="DIR_PATH", options=PATH_OPTIONS)
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self: Operator, context: Context, _event: Event) -> set[str]:
        given = self.properties.is_property_set("directory", ghost=False)
        return self.execute(context) if given else browse(self, context)


class FromFiles:
    """An operator that asks for files."""

    filepath: StringProperty(name="File", subtype="FILE_PATH", options=PATH_OPTIONS)
    files: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})

    @property
    def paths(self) -> list[Path]:
        chosen = absolute(self.filepath)
        return [chosen.parent / each.name for each in self.files if each.name] or [chosen]

    def invoke(self: Operator, context: Context, _event: Event) -> set[str]:
        return browse(self, context)


class SOFTNESS_OT_cancel(Action, Operator):
    bl_idname = "softness.cancel"
    bl_label = "Cancel"
    bl_description = "Stop the running job. Nothing is changed"
    bl_options = {"INTERNAL"}

    def act(self, context: Context) -> Sequence[str]:
        stop_window_job()
        return []


def stop_window_job() -> None:
    if Job.in_window:
        Job.in_window.close()


def needs_selection(context: Context) -> str | None:
    return None if context.selected_objects or context.mode == "EDIT_MESH" else "Select a mesh"


def needs_vertices(context: Context) -> str | None:
    return None if context.mode == "EDIT_MESH" and selected_count(context) else "Select vertices in Edit Mode"


def needs_viewport(context: Context) -> str | None:
    return None if context.area and context.area.type == "VIEW_3D" else "This needs a 3D viewport"


def browse(operator: Operator, context: Context) -> set[str]:
    context.window_manager.fileselect_add(operator)
    return {"RUNNING_MODAL"}


def redraw(context: Context, only: str | None = None) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type == "VIEW_3D" else ():
                if only in (None, region.type):
                    region.tag_redraw()


OPERATORS = [SOFTNESS_OT_cancel]

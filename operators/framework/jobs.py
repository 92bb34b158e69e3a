"""Operators that run a job."""

from collections.abc import Callable, Sequence
from typing import Any

import bpy
from bpy.types import Context, Event, Operator

from ...core.errors import SoftnessError
from ...scene.blender.meshes import is_being_changed
from ...scene.jobs import Job
from ...scene.shapes.selected import omissions
from ...scene.teaching.session import TeachingSession
from .base import Action, needs_selection, redraw
from .traces import Traces

# Takes a job's result, and returns what to tell the artist: the outcome, then any warnings.
Finish = Callable[[Context, Any], Sequence[str]]

_POLL_SECONDS = 0.1


class JobAction(Action):
    """Slow work. A script waits for it; from a button it runs behind a live window."""

    options: Any
    _job: Any
    _traces: Traces

    def start(self, context: Context) -> tuple[Job | None, Finish]:
        """The job is None if there turns out to be nothing slow to do."""
        raise NotImplementedError

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        # A running job is no obstacle here, as Blender would leave the button grey afterwards until the mouse left it.
        return "Finish teaching first" if TeachingSession.active else None

    def act(self, context: Context) -> Sequence[str]:
        job, finish = self._begin(context)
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
        self._traces.remove()
        return self._reporting(context, lambda: self._finish(context, job.result()))

    def cancel(self, context: Context) -> None:
        self._traces.remove()
        self._job.close()
        redraw(context)

    def _begin(self, context: Context) -> tuple[Job | None, Finish]:
        if Job.in_window:
            raise SoftnessError("Wait for the running job, or cancel it")
        return self.start(context)

    def _start_behind_window(self, context: Context) -> Sequence[str]:
        self._job, self._finish = self._begin(context)
        if not self._job:
            return self._finish(context, None)
        Job.in_window = self._job
        self._traces = Traces(context, _POLL_SECONDS)
        context.window_manager.modal_handler_add(self)
        return []


class ShapeJob(JobAction):
    """Slow work on the selected shapes."""

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_selection(context) or super().obstacle(context)

    def _begin(self, context: Context) -> tuple[Job | None, Finish]:
        left_out = [f"Not measured: {each}" for each in omissions(context)]
        job, finish = super()._begin(context)
        return job, lambda context, result: [*(finish(context, result) or ["Done"] * bool(left_out)), *left_out]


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

"""Operators that run jobs."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import bpy
from bpy.types import Context, Event, Operator

from ...core.errors import SoftnessError
from ...scene.blender.meshes import is_being_changed
from ...scene.jobs.job import Job, run_to_end
from ...scene.jobs.progress_bar import draw_progress_bar
from ...scene.shapes.selected import omissions
from ...scene.teaching.session import TeachingSession
from . import needs
from .base import Action, redraw
from .modal import CANCELLED, FINISHED, PASSED, Modal, show_status

_POLL_SECONDS = 0.02


class JobAction(Modal):
    """Slow work. A script waits for it; from a button it runs behind a live window."""

    options: Any
    _steps: Generator[Job[Any], None, Sequence[str]]
    _job: Job[Any] | None

    async def run(self, context: Context) -> Sequence[str]:
        """Do the work, awaiting a Job for what is slow. Returns what to tell the artist: the outcome, then warnings.

        During an await the artist may edit or undo, so objects and settings must be looked up again after it.
        """
        raise NotImplementedError

    # A running job is no obstacle here, as Blender would leave the button grey afterwards until the mouse left it.
    requires = [needs.that(lambda _: not TeachingSession.active, "Finish teaching first")]

    @property
    def is_from_window(self) -> bool:
        # A file browser ends in `execute` too, so only this flag tells a button from a script.
        return bool(self.options.is_invoke) and not bpy.app.background

    def invoke(self, context: Context, _event: Event) -> set[str]:
        return self.execute(context)

    def act(self, context: Context) -> Sequence[str]:
        if Job.in_window:
            raise SoftnessError("Wait for the running job, or cancel it")
        work = self._run_with_warnings(bpy.context)
        if not self.is_from_window:
            return run_to_end(work)
        self._steps = work.__await__()
        return self._resume()

    def execute(self, context: Context) -> set[str]:
        self._job, self._progress = None, (0.0, "")
        ended = super().execute(context)
        if not self._job:
            return ended
        self.cleanup = ExitStack()
        self.cleanup.callback(self._steps.close)
        return self.run_modally(context, partial(draw_progress_bar, width=16), _POLL_SECONDS)

    def handle(self, context: Context, event: Event) -> set[str]:
        if not self._job or Job.in_window is not self._job:
            self.report({"INFO"}, "Cancelled")
            return self._given_up() | PASSED
        if event.type != "TIMER":
            return PASSED
        if self._job.has_news and not is_being_changed():
            given_up, ended = self._given_up(), self._reporting(context, self._resume)
            return PASSED if self._job else given_up if ended == CANCELLED else ended
        if self._progress != (progress := self._job.progress()):
            self._progress = progress
            redraw(context, only="UI")
            show_status()
        return PASSED

    def _given_up(self) -> set[str]:
        return FINISHED if self._job and self._job.has_changed_scene else CANCELLED

    async def _run_with_warnings(self, context: Context) -> Sequence[str]:
        return await self.run(context)

    def _resume(self) -> Sequence[str]:
        """Go on with `run` to its next await, or else to its end, and return its messages."""
        self._job = None
        try:
            self._job = Job.in_window = next(self._steps)
        except StopIteration as end:
            return end.value
        return []


class ShapeJob(JobAction):
    """Slow work on the selected shapes."""

    requires = [needs.selection, *JobAction.requires]

    async def _run_with_warnings(self, context: Context) -> Sequence[str]:
        warnings = [f"Not measured: {each}" for each in omissions(context)]
        messages = await self.run(context)
        if warnings and not messages:
            messages = ["Done"]
        return [*messages, *warnings]


class SOFTNESS_OT_cancel(Action, Operator):
    bl_label = "Cancel"
    bl_description = "Stop the running job. Only the maps that it has painted so far stay"
    bl_options = {"INTERNAL"}

    def act(self, context: Context) -> Sequence[str]:
        if Job.in_window:
            Job.in_window.close()
        return []

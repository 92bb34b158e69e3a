"""Operators that go on over many events, and leave nothing behind however they end."""

from collections.abc import Callable
from contextlib import ExitStack

import bpy
from bpy.types import Context, Event, Header, UILayout

from .base import Action, redraw

# What `handle` returns: the event is used up, or goes on to Blender; or the operator has ended.
USED, PASSED, FINISHED, CANCELLED = {"RUNNING_MODAL"}, {"PASS_THROUGH"}, {"FINISHED"}, {"CANCELLED"}

# The status bar's text, or a function that draws it.
Status = str | Callable[[UILayout], None]

# For each running operator, what undoes its changes to the window. Blender drops modal operators without a word when
# the add-on is disabled, so this is kept apart from them.
_running: dict[ExitStack, Status] = {}


class Modal(Action):
    """Whatever is put on `cleanup` runs when the operator finishes, is cancelled, raises, or the add-on is disabled."""

    cleanup: ExitStack

    def handle(self, context: Context, event: Event) -> set[str]:
        raise NotImplementedError

    def run_modally(self, context: Context, status: Status = "", tick: float = 0, cursor: str = "") -> set[str]:
        """Have `handle` called for every event, with a TIMER each `tick` seconds. `cleanup` must be there by now."""
        manager, window = context.window_manager, context.window

        def restore_cursor() -> None:
            if window in manager.windows[:]:
                window.cursor_modal_restore()

        _running[self.cleanup] = status
        show_status()
        self.cleanup.callback(redraw, bpy.context)
        self.cleanup.callback(show_status)
        self.cleanup.callback(_running.pop, self.cleanup)
        if tick:
            self.cleanup.callback(manager.event_timer_remove, manager.event_timer_add(tick, window=window))
        if cursor:
            window.cursor_modal_set(cursor)
            self.cleanup.callback(restore_cursor)
        manager.modal_handler_add(self)
        redraw(context)
        return USED

    def modal(self, context: Context, event: Event) -> set[str]:
        if self.cleanup not in _running:  # `end_all` has been here.
            return CANCELLED | PASSED
        outcome = CANCELLED
        try:
            outcome = self.handle(context, event)
        finally:
            if outcome & (FINISHED | CANCELLED):
                self.cleanup.close()
        return outcome

    def cancel(self, _context: Context) -> None:
        if hasattr(self, "cleanup"):  # Cancel in a file browser comes here too, before anything has begun.
            self.cleanup.close()


def end_all() -> None:
    """Clean up after every running operator."""
    for cleanup in reversed([*_running]):
        cleanup.close()


def show_status() -> None:
    """Redraw the status bar, with the status of the latest operator that has one."""
    status = next(filter(None, reversed(_running.values())), None)

    def draw(header: Header, _context: Context) -> None:
        if callable(status):
            status(header.layout.row())
        else:
            header.layout.label(text=status)
        header.layout.separator_spacer()
        header.layout.template_reports_banner()
        header.layout.template_running_jobs()

    # A function holds for every workspace. Plain text would stay behind on one that the artist has left.
    bpy.data.workspaces[0].status_text_set(draw if status else None)

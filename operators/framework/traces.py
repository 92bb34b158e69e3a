"""What a running mode adds to the window. Blender drops modes without a word when the add-on is disabled."""

from collections.abc import Callable
from contextlib import suppress

from bpy.types import Context

_undo_steps: dict[object, Callable[[], None]] = {}


class Traces:
    def __init__(self, context: Context, tick: float = 0, status: str = "", cursor: str = "") -> None:
        manager, window, workspace = context.window_manager, context.window, context.workspace
        timer = manager.event_timer_add(tick, window=window) if tick else None
        if status:
            workspace.status_text_set(status)
        if cursor:
            window.cursor_modal_set(cursor)

        def undo() -> None:
            if timer:
                manager.event_timer_remove(timer)
            with suppress(ReferenceError):  # The workspace has been deleted.
                if status:
                    workspace.status_text_set(None)
            if cursor and window in manager.windows[:]:
                window.cursor_modal_restore()

        _undo_steps[self] = undo

    def remove(self) -> None:
        _undo_steps.pop(self, lambda: None)()


def remove_all() -> None:
    while _undo_steps:
        _undo_steps.popitem()[1]()

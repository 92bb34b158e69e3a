"""What the operators share: saying why they cannot run, and reporting."""

from collections.abc import Callable, Sequence

from bpy.types import Context

from ...core.errors import SoftnessError, error_message
from . import needs


class Action:
    """An operator whose `act` returns what to tell the artist, or raises SoftnessError."""

    bl_options = {"UNDO"}
    report: Callable[[set[str], str], None]
    poll_message_set: Callable[[str], None]
    requires: list[needs.Need] = []

    def act(self, context: Context) -> Sequence[str]:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        if reason := next(filter(None, (need(context) for need in cls.requires)), None):
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: Context) -> set[str]:
        return self._reporting(context, lambda: self.act(context))

    def _reporting(self, context: Context, step: Callable[[], Sequence[str]]) -> set[str]:
        try:
            messages = step()
        except (SoftnessError, OSError) as error:
            self.report({"ERROR"}, error_message(error))
            return {"CANCELLED"}
        finally:
            redraw(context)
        for index, message in enumerate(messages):
            self.report({"WARNING" if index else "INFO"}, message)
        return {"FINISHED"}


class OnSelection(Action):
    requires = [needs.selection]


def redraw(context: Context, only: str | None = None) -> None:
    """Redraw every 3D viewport, or `only` its regions of one type."""
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type == "VIEW_3D" else ():
                if only in (None, region.type):
                    region.tag_redraw()

"""What the operators share: saying why they cannot run, and reporting."""

from collections.abc import Callable, Sequence

from bpy.types import Context

from ...core.errors import SoftnessError, error_message
from ...scene.labels.selection import selected_count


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
        except (SoftnessError, OSError) as error:
            self.report({"ERROR"}, error_message(error))
            return {"CANCELLED"}
        finally:
            redraw(context)
        for index, message in enumerate(messages):
            self.report({"WARNING" if index else "INFO"}, message)
        return {"FINISHED"}


class OnSelection(Action):
    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_selection(context)


def needs_selection(context: Context) -> str | None:
    return None if context.selected_objects or context.mode == "EDIT_MESH" else "Select a mesh"


def needs_vertices(context: Context) -> str | None:
    return None if context.mode == "EDIT_MESH" and selected_count(context) else "Select vertices in Edit Mode"


def needs_viewport(context: Context) -> str | None:
    return None if context.area and context.area.type == "VIEW_3D" else "This needs a 3D viewport"


def redraw(context: Context, only: str | None = None) -> None:
    """Redraw every 3D viewport, or `only` its regions of one type."""
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type == "VIEW_3D" else ():
                if only in (None, region.type):
                    region.tag_redraw()

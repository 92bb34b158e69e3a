"""The base of the modes that take over a viewport: Teach, Press, Draw Zones, the study and Ask in Person."""

from collections.abc import Sequence
from contextlib import ExitStack

import bpy
from bpy.types import Area, Context, Event

from ...core.errors import SoftnessError
from . import needs, shortcuts
from .modal import CANCELLED, PASSED, USED, Modal

FINISH_KEYS = ("ESC", "RET", "NUMPAD_ENTER", "RIGHTMOUSE")


class Mode(Modal):
    """A subclass gives `enter` and `on_event`. The base keeps the status bar, timer and cursor, and cleans up."""

    bl_options = {"INTERNAL"}
    tick = 0.0  # seconds between TIMER events; 0 for none
    cursor = ""
    # What the artist is told when it cannot go on.
    when_interrupted = ""

    def enter(self, context: Context) -> str:
        """Set up, and put on `self.cleanup` whatever undoes that. Returns the keys' hints for the status bar."""
        raise NotImplementedError

    def on_event(self, context: Context, event: Event) -> set[str] | None:
        """USED, PASSED or FINISHED, or None for an event that is not the mode's."""
        raise NotImplementedError

    def can_go_on(self, context: Context, event: Event) -> bool:
        """Whether what it works on is still there. Asked before each event, as long as the viewport is."""
        return True

    def on_error(self, context: Context, error: SoftnessError) -> None:
        """The mode goes on after it."""
        self.report({"WARNING"}, str(error))

    requires = [needs.viewport]

    def act(self, context: Context) -> Sequence[str]:
        raise SoftnessError("This needs a person at the window. Press its button in the sidebar")

    def invoke(self, context: Context, _event: Event) -> set[str]:
        with ExitStack() as self.cleanup:
            try:
                status = self.enter(context)
            except SoftnessError as error:
                self.report({"ERROR"}, str(error))
                return CANCELLED
            self.cleanup = self.cleanup.pop_all()
        return self.run_modally(context, status, self.tick, self.cursor)

    def handle(self, context: Context, event: Event) -> set[str]:
        if needs.viewport(context) or not self.can_go_on(context, event):
            if self.when_interrupted:
                self.report({"INFO"}, self.when_interrupted)
            return CANCELLED | PASSED
        try:
            outcome = self.on_event(context, event)
        except SoftnessError as error:
            self.on_error(context, error)
            return USED
        # The view can still be turned. Other keys would edit the scene under the mode.
        return outcome or (PASSED if shortcuts.is_for_the_view(context, event) else USED)

    def override(self, area: Area, settings: object, **values: object) -> None:
        """Set attributes of one of the viewport's `settings`, such as its overlays, until the mode ends."""
        before = {name: getattr(settings, name) for name in values}
        before = {name: value.copy() if hasattr(value, "copy") else value for name, value in before.items()}

        def set_all(values: dict[str, object]) -> None:
            if any(area in screen.areas[:] for screen in bpy.data.screens) and area.type == "VIEW_3D":
                for name, value in values.items():
                    setattr(settings, name, value)

        self.cleanup.callback(set_all, before)
        set_all(values)

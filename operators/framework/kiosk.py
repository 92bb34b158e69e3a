"""The base of the modes that hand the viewport to a guest."""

from typing import Any

from bpy.types import Context, Event

from ...core.errors import SoftnessError
from ...scene.kiosk import Kiosk, Session, main_region
from .modal import CANCELLED, FINISHED, PASSED, USED
from .modes import Mode

_ZOOMS = {"WHEELUPMOUSE": 1.12, "WHEELDOWNMOUSE": 1 / 1.12, "EQUAL": 1.12, "PLUS": 1.12, "MINUS": 1 / 1.12}
_FURNITURE = ("show_region_ui", "show_region_toolbar", "show_region_tool_header", "show_region_header", "show_gizmo")


class KioskMode(Mode):
    # A subclass narrows this. As a Generic, the class would stay in typing's cache, and the bpy module hang on exit.
    kiosk: Kiosk[Any]
    when_interrupted = "Paused. The answers so far are saved"

    def guest(self, context: Context) -> Session:
        """Their session, which says when it is `finished`."""
        raise NotImplementedError

    def on_guest_event(self, context: Context, event: Event) -> bool:
        """Whether the event was for the task, and not for turning the view."""
        raise NotImplementedError

    def enter(self, context: Context) -> str:
        self.kiosk = Kiosk.active = Kiosk(self.guest(context), context.area)
        self._turning = False
        self.cleanup.callback(setattr, Kiosk, "active", None)
        # Everything else in the viewport would distract, or tell the answer.
        space = context.area.spaces.active
        self.override(context.area, space.overlay, show_overlays=False)
        self.override(context.area, space, **dict.fromkeys(_FURNITURE, False))
        return ""

    def can_go_on(self, context: Context, event: Event) -> bool:
        return Kiosk.active is self.kiosk

    def on_event(self, context: Context, event: Event) -> set[str]:
        if (event.type, event.value) == ("ESC", "PRESS"):
            self.report({"INFO"}, self.when_interrupted)
            return CANCELLED
        if "TIMER" in event.type or "WINDOW" in event.type:
            return PASSED
        if event.value == "PRESS":
            self.kiosk.notice = ""
        if self.on_guest_event(context, event) or self._steer(event):
            main_region(context.area).tag_redraw()
        if self.kiosk.guest.finished:
            self.report({"INFO"}, "That was the last one. Thank you")
            return FINISHED
        return USED

    def on_error(self, context: Context, error: SoftnessError) -> None:
        self.kiosk.notice = str(error)
        main_region(context.area).tag_redraw()

    def _steer(self, event: Event) -> bool:
        right, up = event.mouse_x - event.mouse_prev_x, event.mouse_y - event.mouse_prev_y
        if event.type in ("LEFTMOUSE", "MIDDLEMOUSE"):
            self._turning = event.value == "PRESS"
        elif event.value == "PRESS" and event.type in _ZOOMS:
            self.kiosk.zoom_by(_ZOOMS[event.type])
        elif event.type == "TRACKPADZOOM":
            self.kiosk.zoom_by(1.01**right)
        elif event.type == "TRACKPADPAN" or ("MOUSEMOVE" in event.type and self._turning):
            self.kiosk.turn(right, up)
        else:
            return False
        return True

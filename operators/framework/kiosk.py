"""The base of the modes that hand the viewport to a guest."""

from typing import Any

from bpy.types import Context, Event

from ...core.errors import SoftnessError
from ...scene.kiosk import Kiosk, main_region
from .base import Action, needs_viewport, redraw

_ZOOMS = {"WHEELUPMOUSE": 1.12, "WHEELDOWNMOUSE": 1 / 1.12, "EQUAL": 1.12, "PLUS": 1.12, "MINUS": 1 / 1.12}


class KioskMode(Action):
    bl_options = {"INTERNAL"}

    def guest(self, context: Context) -> Any:
        """Their session or visit, which says when it is `finished`."""
        raise NotImplementedError

    def handle(self, context: Context, event: Event) -> bool:
        """Whether the event was for the task, and not for turning the view."""
        raise NotImplementedError

    def begun(self) -> None:
        """The kiosk is there, and the first question about to show."""

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_viewport(context)

    def invoke(self, context: Context, _event: Event) -> set[str]:
        try:
            self.kiosk = Kiosk(self.guest(context), context.area)
        except SoftnessError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.kiosk.enter()
        self._turning = False
        self.begun()
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        kiosk = self.kiosk
        if Kiosk.active is not kiosk or needs_viewport(context) or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            self.report({"INFO"}, "Paused. The answers so far are saved")
            return {"CANCELLED"}
        if "TIMER" in event.type or "WINDOW" in event.type:
            return {"PASS_THROUGH"}
        if event.value == "PRESS":
            kiosk.notice = ""
        try:
            if self.handle(context, event) or self._steer(event):
                main_region(context.area).tag_redraw()
        except SoftnessError as error:
            kiosk.notice = str(error)
            main_region(context.area).tag_redraw()
        except BaseException:
            self.cancel(context)
            raise
        if kiosk.guest.finished:
            self.cancel(context)
            self.report({"INFO"}, "That was the last one. Thank you")
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self.kiosk.leave(context)
        redraw(context)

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

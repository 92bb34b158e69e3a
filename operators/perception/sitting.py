"""A participant's sitting, which takes over the viewport."""

from bpy.types import Context, Event, Operator

from ...core.errors import SoftnessError
from ...core.perception.sitting import Sitting
from ...scene.paths import absolute
from ...scene.perception.booth import Booth, Layout, main_region
from ..base import Action, redraw
from .study import needs_study

_STEPS = {"LEFT_ARROW": -1, "RIGHT_ARROW": 1}
_ZOOMS = {"WHEELUPMOUSE": 1.12, "WHEELDOWNMOUSE": 1 / 1.12, "EQUAL": 1.12, "PLUS": 1.12, "MINUS": 1 / 1.12}


class SOFTNESS_OT_sit_study(Action, Operator):
    bl_idname = "softness.sit_study"
    bl_label = "Start or Resume"
    bl_description = "Hand the viewport to the participant. Each answer is saved as it is given, and Esc pauses"
    bl_options = {"INTERNAL"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if not context.area or context.area.type != "VIEW_3D":
            return "The study needs a 3D viewport"
        return needs_study(context) or (None if context.scene.softness.participant else "Name the participant")

    def invoke(self, context: Context, _event: Event) -> set[str]:
        settings = context.scene.softness
        try:
            self._booth = Booth(Sitting(absolute(settings.study_folder), settings.participant), context.area)
        except SoftnessError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self._booth.enter()
        self._dragging: str | None = None
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        booth = self._booth
        if Booth.active is not booth or not context.area or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            self.report({"INFO"}, "Paused. The answers so far are saved")
            return {"CANCELLED"}
        if "TIMER" in event.type or "WINDOW" in event.type:
            return {"PASS_THROUGH"}
        try:
            self._handle(context, event)
        except SoftnessError as error:
            booth.notice = str(error)
        except BaseException:
            self.cancel(context)
            raise
        if booth.sitting.finished:
            self.cancel(context)
            self.report({"INFO"}, "That was the last trial. Thank you")
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self._booth.leave(context)
        redraw(context)

    def _handle(self, context: Context, event: Event) -> None:
        booth, region, layout = self._booth, main_region(context.area), Layout.of(context, context.area)
        x, y, pressed = event.mouse_x - region.x, event.mouse_y - region.y, event.value == "PRESS"
        clicks = event.type in ("LEFTMOUSE", "MIDDLEMOUSE")
        if pressed:
            booth.notice = ""
        if (
            pressed
            and not event.is_repeat
            and (event.type in ("RET", "NUMPAD_ENTER") or (clicks and layout.button.has(x, y)))
        ):
            region.tag_redraw()
            booth.sitting.accept()
            booth.reset_view()
        elif clicks:
            self._dragging = None if not pressed else "slider" if layout.slider.has(x, y) else "view"
        elif pressed and event.type in _STEPS:
            booth.sitting.step(_STEPS[event.type])
        elif pressed and event.type in _ZOOMS:
            booth.zoom_by(_ZOOMS[event.type])
        elif event.type == "TRACKPADZOOM":
            booth.zoom_by(1.01 ** (event.mouse_x - event.mouse_prev_x))
        elif event.type == "TRACKPADPAN" or ("MOUSEMOVE" in event.type and self._dragging == "view"):
            booth.turn(event.mouse_x - event.mouse_prev_x, event.mouse_y - event.mouse_prev_y)
        elif not self._dragging:
            return
        if self._dragging == "slider":
            booth.sitting.slide_to((x - layout.slider.x) / layout.slider.width)
        region.tag_redraw()


OPERATORS = [SOFTNESS_OT_sit_study]

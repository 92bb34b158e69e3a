"""A participant's session."""

from bpy.types import Context, Event, Operator

from ...core.perception.session import StudySession
from ...scene.blender.paths import absolute
from ...scene.kiosk import Kiosk, Layout, main_region
from ..framework import needs
from ..framework.kiosk import KioskMode

_STEPS = {"LEFT_ARROW": -1, "RIGHT_ARROW": 1}


class SOFTNESS_OT_sit_study(KioskMode, Operator):
    bl_label = "Start or Resume"
    bl_description = "Hand the viewport to the participant. Each answer is saved as it is given, and Esc pauses"

    _sliding = False
    requires = [needs.study, needs.setting("participant", "Name the participant"), *KioskMode.requires]

    kiosk: Kiosk[StudySession]

    def guest(self, context: Context) -> StudySession:
        return StudySession(absolute(context.scene.softness.study_folder), context.scene.softness.participant)

    def on_guest_event(self, context: Context, event: Event) -> bool:
        session, region, layout = self.kiosk.guest, main_region(context.area), Layout.of(context, context.area)
        x, y, pressed = event.mouse_x - region.x, event.mouse_y - region.y, event.value == "PRESS"
        if event.type == "LEFTMOUSE":
            self._sliding = pressed and layout.slider.has(x, y)
        on_next = event.type in ("RET", "NUMPAD_ENTER") or (event.type == "LEFTMOUSE" and layout.button.has(x, y))
        if pressed and on_next and not event.is_repeat:
            session.accept()
            self.kiosk.reset_view()
        elif pressed and event.type in _STEPS:
            session.step(_STEPS[event.type])
        elif self._sliding:
            session.slide_to((x - layout.slider.x) / layout.slider.width)
        else:
            return False
        return True

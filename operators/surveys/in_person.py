"""The labelling mode as the paper's in-person study has it: Teach's keys, random pairs, controls and no map."""

import numpy as np
from bpy.types import Context, Event, Operator

from ...core.surveys.in_person import InPersonSession
from ...scene.blender.paths import absolute
from ...scene.kiosk import Kiosk
from ...scene.teaching.keys import teach_action
from ..framework import needs
from ..framework.kiosk import KioskMode


class SOFTNESS_OT_ask_in_person(KioskMode, Operator):
    bl_label = "Ask in Person"
    bl_description = "Hand the viewport to a rater, for random pairs with controls and no map. Esc pauses"
    requires = [needs.survey, needs.rater, *KioskMode.requires]

    kiosk: Kiosk[InPersonSession]

    def guest(self, context: Context) -> InPersonSession:
        return InPersonSession(absolute(context.scene.softness.survey_folder), context.scene.softness.visitor)

    def enter(self, context: Context) -> str:
        status = super().enter(context)
        self._face_the_question()
        return status

    def _face_the_question(self) -> None:
        if not self.kiosk.guest.finished:
            self.kiosk.look_from(np.array(self.kiosk.guest.question.towards_camera))

    def on_guest_event(self, context: Context, event: Event) -> bool:
        action = None if event.is_repeat else teach_action(context, event)
        if action == "BACK":
            self.kiosk.guest.back()
        elif action in ("A", "B", "SAME"):
            self.kiosk.guest.answer(action.lower())
        else:
            return False
        self._face_the_question()
        return True

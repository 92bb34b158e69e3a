"""The guided labelling mode."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, Event, Operator

from ..core.errors import SoftnessError, count_of
from ..core.labels.pairs import Answer
from ..scene.blender.meshes import enter_object_mode
from ..scene.jobs import Job
from ..scene.maps.paint import show_the_map
from ..scene.shapes.selected import one_selected_group
from ..scene.teaching.keys import ACTIONS, TEACH_KEY, teach_action, teach_hints
from ..scene.teaching.session import Point, TeachingSession, prepare
from ..scene.teaching.turning_view import TurningView
from .framework import shortcuts
from .framework.base import needs_viewport, redraw
from .framework.jobs import Finish, ShapeJob
from .framework.mouse import point_under
from .framework.traces import Traces

_FRAME_SECONDS = 0.02


class SOFTNESS_OT_teach(ShapeJob, Operator):
    bl_idname = "softness.teach"
    bl_label = "Teach"
    bl_description = "Answer a few questions about the selected shape, and watch its map follow"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_viewport(context) or super().obstacle(context)

    def start(self, context: Context) -> tuple[Job, Finish]:
        group = one_selected_group(context)
        enter_object_mode(context)
        job, begin = prepare(context, group)

        def finish(context: Context, prepared: Any) -> Sequence[str]:
            if needs_viewport(context):
                raise SoftnessError("The viewport was closed. Press Teach again")
            TeachingSession.active = begin(context, prepared)
            bpy.ops.softness.teach_mode("INVOKE_DEFAULT")
            return []

        return job, finish


class SOFTNESS_OT_teach_mode(Operator):
    """Runs the active session. Whatever way it ends, `_leave` puts the window back."""

    bl_idname = "softness.teach_mode"
    bl_label = "Teach"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return TeachingSession.active is not None

    def invoke(self, context: Context, _event: Event) -> set[str]:
        assert TeachingSession.active
        self._session, self._workspace = TeachingSession.active, context.workspace
        self._ticks_to_next = 0
        self._view = TurningView(context.area, self._session.shape.surface, self._session.to_world)
        self._session.store_map(context)
        self._had_overlays = context.area.spaces.active.overlay.show_overlays
        show_the_map(context)
        context.area.spaces.active.overlay.show_overlays = True
        self._traces = Traces(context, _FRAME_SECONDS, f"{teach_hints(context)}     [Click twice] Your own pair")
        self._do("SKIP")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        try:
            return self._handle(context, event)
        except SoftnessError as error:
            self.report({"WARNING"}, str(error))
            return {"RUNNING_MODAL"}
        except BaseException:
            self._leave(context)
            raise

    def cancel(self, context: Context) -> None:
        self._leave(context)

    def _handle(self, context: Context, event: Event) -> set[str]:
        session = self._session
        in_viewport = context.area and context.area.type == "VIEW_3D" and context.workspace == self._workspace
        if (
            TeachingSession.active is not session
            or not in_viewport
            or (event.type != "MOUSEMOVE" and not session.is_on_same_shape())
        ):
            self._leave(context)
            self.report({"INFO"}, "Teaching has ended. Your answers are kept")
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type == "TIMER":
            self._view.advance()
            if self._ticks_to_next > 1:
                self._ticks_to_next -= 1
            elif self._catch_up() or session.follow_labels():
                redraw(context)
            return {"PASS_THROUGH"}
        if event.value == "PRESS":
            self._catch_up()

        action = teach_action(context, event)
        if action == "FINISH":
            stored = session.store_map(context)
            self._leave(context)
            bpy.ops.ed.undo_push(message="Teach")
            self.report({"INFO"}, f"Recorded {count_of(session.answer_count, 'answer')}")
            if not stored:
                self.report({"WARNING"}, "The shape has changed. Press Paint for a map that follows your answers")
            return {"FINISHED"}
        if action and not event.is_repeat:
            self._do(action)
        elif point := _clicked(context, event, session):
            session.pick(point)
        else:
            # Other keys would edit the scene under the session.
            return {"PASS_THROUGH" if shortcuts.is_for_the_view(context, event) else "RUNNING_MODAL"}
        redraw(context)
        return {"RUNNING_MODAL"}

    def _do(self, action: str) -> None:
        if action in Answer.__members__:
            self._session.answer(Answer[action])
            self._ticks_to_next = 2  # Blender draws between two ticks.
            return
        if action == "BACK":
            self._session.back()
            bpy.ops.ed.undo_push(message="Softness: Answer Taken Back")
        else:
            self._session.offer()
        if self._session.towards_camera is not None:
            self._view.look_from(self._session.towards_camera)

    def _catch_up(self) -> bool:
        """Once the map has followed an answer, store it and offer the next pair. Whether there was one."""
        if waiting := bool(self._ticks_to_next):
            self._ticks_to_next = 0
            self._session.store_answer()
            bpy.ops.ed.undo_push(message="Softness Answer")
            self._do("SKIP")
        return waiting

    def _leave(self, context: Context) -> None:
        self._session.end()
        self._traces.remove()
        if context.area and context.area.type == "VIEW_3D":
            self._view.restore()
            context.area.spaces.active.overlay.show_overlays = self._had_overlays
        redraw(context)


class SOFTNESS_OT_teach_key(Operator):
    """Holds the teaching mode's keys in the keymap. It never runs, so outside that mode they do as they did."""

    bl_idname = TEACH_KEY
    bl_label = "Softness: Key While Teaching"
    bl_options = {"INTERNAL"}

    action: EnumProperty(name="Action", items=[(action, text, text) for action, text in ACTIONS.items()])

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return False


def _clicked(context: Context, event: Event, session: TeachingSession) -> Point | None:
    if (event.type, event.value) != ("LEFTMOUSE", "PRESS") or event.alt or event.ctrl or event.shift:
        return None
    hit = point_under(context, event, session.group.objects, session.shape.surface.diagonal)
    return Point(hit.position, hit.normal) if hit else None

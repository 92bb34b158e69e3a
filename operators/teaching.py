"""The guided labelling mode."""

from collections.abc import Sequence

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, Event, Operator

from ..core.errors import SoftnessError, count_of
from ..core.labels.pairs import Answer
from ..scene.blender.meshes import enter_object_mode
from ..scene.shapes.selected import one_selected_group
from ..scene.teaching.keys import ACTIONS, GRADE_ACTIONS, keys_of, teach_action, teach_hints
from ..scene.teaching.session import Point, TeachingSession, start_session
from ..scene.teaching.turning_view import VIEW, TurningView
from .framework import needs
from .framework.base import redraw
from .framework.jobs import ShapeJob
from .framework.modal import FINISHED, PASSED, USED
from .framework.modes import Mode
from .framework.mouse import point_under
from .maps.with_map import show_the_map


class SOFTNESS_OT_teach(ShapeJob, Operator):
    bl_label = "Teach"
    bl_description = "Answer a few questions about the selected shape, and watch its map follow"
    requires = [needs.viewport, *ShapeJob.requires]

    async def run(self, context: Context) -> Sequence[str]:
        group = one_selected_group(context)
        enter_object_mode(context)
        session = await start_session(context, group)
        if needs.viewport(context):
            raise SoftnessError("The viewport was closed. Press Teach again")
        TeachingSession.active = session
        bpy.ops.softness.teach_mode("INVOKE_DEFAULT")
        return []


class SOFTNESS_OT_teach_mode(Mode, Operator):
    """Runs the active session."""

    bl_label = "Teach"

    tick, _has_stored_map = 0.02, False
    when_interrupted = "Teaching has ended. Your answers are kept"
    requires = [needs.that(lambda _: TeachingSession.active, "Press Teach")]

    def enter(self, context: Context) -> str:
        assert TeachingSession.active
        self._session, self._workspace, self._ticks_to_next = TeachingSession.active, context.workspace, 0
        self.cleanup.callback(self._session.end)
        space = context.area.spaces.active
        self.override(context.area, space.overlay, show_overlays=True)
        if space.shading.type == "SOLID" and space.shading.color_type == "MATERIAL":
            self.override(context.area, space.shading, color_type="TEXTURE")
        self.override(context.area, space.region_3d, **{name: getattr(space.region_3d, name) for name in VIEW})
        self._view = TurningView(context.area, self._session.shape.as_posed.surface, self._session.to_world)
        self._session.store_map(context)
        show_the_map(context)
        self._do("SKIP")
        first, *_, last = (keys_of(context, action) for action in GRADE_ACTIONS)
        return f"{teach_hints(context)}     [Click twice] Your own pair     [Click, {first}-{last}] Rigid to Pillow"

    def can_go_on(self, context: Context, event: Event) -> bool:
        if TeachingSession.active is not self._session or context.workspace != self._workspace:
            return False
        return event.type == "MOUSEMOVE" or self._session.is_on_same_shape()

    def on_event(self, context: Context, event: Event) -> set[str] | None:
        session = self._session
        if event.type == "TIMER":
            self._view.advance()
            if self._ticks_to_next > 1:
                self._ticks_to_next -= 1
            elif self._catch_up() or session.follow_labels():
                redraw(context)
            return PASSED
        if event.value == "PRESS":
            self._catch_up()
        action = teach_action(context, event)
        if action == "FINISH":
            return self._finish(context)
        if action and not event.is_repeat:
            self._do(action)
        elif point := _clicked(context, event, session):
            session.pick(point)
        else:
            return None
        redraw(context)
        return USED

    def _finish(self, context: Context) -> set[str]:
        stored = self._session.store_map(context)
        self.cleanup.close()  # Before the undo step, which must hold what ending stores.
        if not self._has_stored_map:
            bpy.ops.ed.undo_push(message="Teach")
        self.report({"INFO"}, f"Recorded {count_of(self._session.answer_count, 'answer')}")
        if not stored:
            self.report({"WARNING"}, "The shape has changed. Press Paint for a map that follows your answers")
        return FINISHED

    def _do(self, action: str) -> None:
        if action in Answer.__members__ or action in GRADE_ACTIONS:
            self._session.grade(GRADE_ACTIONS[action]) if action in GRADE_ACTIONS else self._session.answer(
                Answer[action]
            )
            self._has_stored_map = action in GRADE_ACTIONS  # One is often all there is, and must undo with its map.
            self._ticks_to_next = 2  # Blender draws between two ticks.
            return
        if action == "BACK":
            self._session.back()
            self._has_stored_map = False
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
            if self._has_stored_map:
                self._session.store_map(bpy.context)
            bpy.ops.ed.undo_push(message="Softness Answer")
            self._do("SKIP")
        return waiting


class SOFTNESS_OT_teach_key(Operator):
    """Holds the teaching mode's keys in the keymap. It never runs, so outside that mode they do as they did."""

    bl_label = "Softness: Key While Teaching"
    bl_options = {"INTERNAL"}

    action: EnumProperty(
        name="Action",
        items=[
            (action, text, text) for action, text in (ACTIONS | {each: each.title() for each in GRADE_ACTIONS}).items()
        ],
    )

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return False


def _clicked(context: Context, event: Event, session: TeachingSession) -> Point | None:
    if (event.type, event.value) != ("LEFTMOUSE", "PRESS") or event.alt or event.ctrl or event.shift:
        return None
    hit = point_under(context, event, session.group.objects, session.shape.surface.diagonal)
    return Point(hit.position, hit.normal) if hit else None

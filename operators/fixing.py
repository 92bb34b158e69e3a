"""Fixing a map by pointing: Click a Part, and the brush."""

from collections.abc import Sequence
from itertools import product

import bpy
import numpy as np
from bpy.types import Context, Event, Operator

from ..core.arrays import Floats, transformed
from ..core.errors import SoftnessError
from ..core.fixing.parts import REACHES
from ..core.fixing.strokes import BRUSHES
from ..core.maps.display import GRADES, in_words
from ..scene.blender.meshes import enter_object_mode
from ..scene.fixing.session import FixSession, Pointed, start_fixing
from ..scene.fixing.settings import brush_radius, paint_settings, paint_settings_path
from ..scene.shapes.selected import selected_surfaces
from .framework import needs
from .framework.base import redraw
from .framework.jobs import ShapeJob
from .framework.modal import FINISHED, PASSED, USED
from .framework.modes import FINISH_KEYS, Mode
from .framework.mouse import Hit, is_over_viewport, pixel_size, point_under, scene_region
from .maps.with_map import show_the_map

_DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE")
_NUMBERS = {name: number for number, word in enumerate(_DIGITS) for name in (word, f"NUMPAD_{number}")}
_DRAG_STARTS, _DRAG_SPAN = 6, 300  # pixels: before a click is a drag, and from rigid to a pillow
_RESIZE = {"LEFT_BRACKET": 0.9, "RIGHT_BRACKET": 1.12}


class _StartFixing(ShapeJob):
    bl_label: str
    mode = ""
    requires = [needs.viewport, *ShapeJob.requires]

    async def run(self, context: Context) -> Sequence[str]:
        groups = selected_surfaces(context)
        enter_object_mode(context)
        FixSession.active = None
        session = await start_fixing(context, groups)
        if needs.viewport(context):
            raise SoftnessError(f"The viewport was closed. Press {self.bl_label} again")
        show_the_map(context)
        context.scene.softness.shows, FixSession.active = "SOFTNESS", session
        getattr(bpy.ops.softness, self.mode)("INVOKE_DEFAULT")
        return []


class SOFTNESS_OT_click_parts(_StartFixing, Operator):
    bl_label = "Click a Part"
    bl_description = "Point at a part of the selected shapes, then drag or press 1 to 5 to set its softness"

    mode = "parts_mode"


class SOFTNESS_OT_brush(_StartFixing, Operator):
    bl_label = "Brush"
    bl_description = "Soften, firm, smooth or erase the map of the selected shapes by brushing over it"

    mode = "brush_mode"


class _Fixing(Mode):
    """Runs the active session. The sidebar stays in reach."""

    when_interrupted = "Fixing has ended. Your changes are kept"
    requires = [needs.that(lambda _: FixSession.active, "Press Click a Part or Brush")]
    hints = ""
    bl_label: str

    def enter(self, context: Context) -> str:
        assert FixSession.active
        self._session, self._is_down = FixSession.active, False
        self._session.tool = self.bl_label
        self.cleanup.callback(self._end)
        self.override(context.area, context.area.spaces.active.overlay, show_overlays=True)
        return f"{self.hints}     [Ctrl Z] Undo     [Esc] Finish"

    def can_go_on(self, context: Context, event: Event) -> bool:
        if FixSession.active is not self._session:
            return False
        return (self._is_down and "MOUSEMOVE" in event.type) or self._session.is_on_same_shapes()

    def on_event(self, context: Context, event: Event) -> set[str] | None:
        is_pressed, is_over = event.value == "PRESS", is_over_viewport(context, event)
        self._session.cursor.pixel = (event.mouse_x, event.mouse_y) if is_over else None
        if self._is_down and is_pressed and event.type in ("ESC", "RIGHTMOUSE"):
            self._is_down = False
            self._session.drop_stroke()
        elif self._is_down and (event.type, event.value) in (
            ("LEFTMOUSE", "RELEASE"),
            ("WINDOW_DEACTIVATE", "NOTHING"),
        ):
            self._is_down = False
            self.store(context)
        elif event.type == "MOUSEMOVE":
            self.move(context, event)
            redraw(context, only="WINDOW")
            return PASSED
        elif is_pressed and event.type in FINISH_KEYS and (is_over or event.type == "ESC"):
            return FINISHED
        elif is_pressed and event.type == "Z" and (event.ctrl or event.oskey) and not event.shift:
            self._session.back(context)
            bpy.ops.ed.undo_push(message="Softness: Taken Back")
        elif not is_over and event.type not in _NUMBERS:
            return PASSED
        elif is_pressed and event.type == "LEFTMOUSE" and not event.alt:
            self._is_down = True
            self.press(context, event)
        elif not is_pressed or self._is_down or not self.on_key(context, event):
            return None
        self.move(context, event)
        redraw(context)
        return USED

    def move(self, context: Context, event: Event) -> None:
        """Follow the pointer, whether or not its button is down."""
        raise NotImplementedError

    def press(self, context: Context, event: Event) -> None:
        raise NotImplementedError

    def on_key(self, context: Context, event: Event) -> bool:
        """Whether it was one of the mode's."""
        raise NotImplementedError

    def store(self, context: Context) -> None:
        if self._session.finish_stroke(context):
            bpy.ops.ed.undo_push(message=f"Softness: {self.bl_label}")

    def hit(self, context: Context, event: Event) -> Hit | None:
        objects = [obj for each in self._session.subjects for obj in each.group.objects if obj.visible_get()]
        return point_under(context, event, objects, max(each.surface.diagonal for each in self._session.subjects))

    def _end(self) -> None:
        if FixSession.active is self._session:
            FixSession.active = None


class SOFTNESS_OT_parts_mode(_Fixing, Operator):
    bl_label = "Click a Part"

    cursor = "EYEDROPPER"
    hints = "[1-5] Rigid to Pillow     [Drag] Set     [0] Clear     [Tab] Larger part     [T] Twins"
    _place: Pointed | None = None

    def move(self, context: Context, event: Event) -> None:
        cursor, settings = self._session.cursor, context.scene.softness
        if self._is_down:
            self._drag(context, event)
            return
        hit = self.hit(context, event)
        self._place = hit and self._session.pointed_at(hit.obj.name_full, hit.position)
        if not self._place:
            cursor.part, cursor.words = {}, ""
            return
        part = self._session.part_at(self._place, settings.part_reach.lower(), settings.use_twins)
        if part.keys() != cursor.part.keys() or not all(np.array_equal(part[each], cursor.part[each]) for each in part):
            cursor.part = part
        cursor.words = f"{settings.part_reach.title()}: {in_words(self._place.subject.softness[self._place.vertex])}"

    def press(self, context: Context, event: Event) -> None:
        self._is_down = False
        self.move(context, event)
        self._is_down, self._from = True, event.mouse_x

    def on_key(self, context: Context, event: Event) -> bool:
        settings, part = context.scene.softness, self._session.cursor.part
        if (number := _NUMBERS.get(event.type)) is not None and part:
            self._session.set_part(part, (number - 1) / (len(GRADES) - 1) if number else None)
            self.store(context)
        elif event.type == "TAB":
            reaches = [name.upper() for name in REACHES]
            settings.part_reach = reaches[
                (reaches.index(settings.part_reach) + (-1 if event.shift else 1)) % len(reaches)
            ]
        elif event.type == "T":
            settings.use_twins ^= True
        else:
            return False
        return True

    def _drag(self, context: Context, event: Event) -> None:
        moved, part = (event.mouse_x - self._from) / context.preferences.system.ui_scale, self._session.cursor.part
        if part and self._place and (self._place.subject.stroke or abs(moved) > _DRAG_STARTS):
            softness = float(np.clip(self._place.subject.softness[self._place.vertex] + moved / _DRAG_SPAN, 0, 1))
            self._session.set_part(part, softness)
            self._session.cursor.words = in_words(softness)


class SOFTNESS_OT_brush_mode(_Fixing, Operator):
    bl_label = "Brush"

    cursor = "PAINT_CROSS"
    hints = (
        "[1-4] Soften, Firm, Smooth, Erase     [Ctrl] Opposite     [Shift] Smooth     [F] Radius     [Shift F] Strength"
    )
    _last: Hit | None = None

    def move(self, context: Context, event: Event) -> None:
        cursor = self._session.cursor
        cursor.radius, cursor.words = brush_radius(context), context.scene.softness.brush.title()
        if not self._is_down:
            return
        last, self._last = self._last, self.hit(context, event)
        if not (hit := self._last):
            return
        radius = cursor.radius * pixel_size(context, hit.position)
        # The line does not go on through the air where the stroke has jumped to something behind.
        is_joined = last and abs((hit.position - last.position) @ hit.normal) < radius
        line = np.array([(last if last and is_joined else hit).position, hit.position])
        strength = paint_settings(context).strength * (event.pressure if event.is_tablet else 1)
        for start, end in _with_mirror_images(line, hit):
            self._session.dab(self._brush, start, end, radius, strength)

    def press(self, context: Context, event: Event) -> None:
        brush = context.scene.softness.brush.lower()
        opposite = {"soften": "firm", "firm": "soften"}.get(brush, brush)
        self._brush = "smooth" if event.shift else opposite if event.ctrl else brush
        self._last = None

    def on_key(self, context: Context, event: Event) -> bool:
        if 0 < (number := _NUMBERS.get(event.type, 0)) <= len(BRUSHES):
            context.scene.softness.brush = [*BRUSHES][number - 1].upper()
        elif event.type == "F":
            path = f"{paint_settings_path()}.{'strength' if event.shift else 'size'}"
            with context.temp_override(region=scene_region(context)):
                bpy.ops.wm.radial_control("INVOKE_DEFAULT", data_path_primary=path)
        elif event.type in _RESIZE:
            paint_settings(context).size = max(round(paint_settings(context).size * _RESIZE[event.type]), 6)
        else:
            return False
        return True


def _with_mirror_images(line: Floats, hit: Hit) -> list[Floats]:
    """By the symmetry of the mesh that it is on, which Blender's own brushes go by too."""
    matrix, mesh = np.array(hit.obj.matrix_world), hit.obj.data
    own = transformed(line, np.array(hit.obj.matrix_world.inverted_safe()))
    flips = product(*((1, -1)[: 1 + is_on] for is_on in (mesh.use_mirror_x, mesh.use_mirror_y, mesh.use_mirror_z)))
    return [transformed(own * flip, matrix) for flip in flips]

"""Drawing zones of a class on the grid."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.props import FloatProperty, FloatVectorProperty, IntProperty
from bpy.types import Context, Event, Operator

from ...core.arrays import Floats, unit
from ...core.errors import SoftnessError
from ...core.felt.grid import Dabs
from ...core.geometry.shape import turn_upright
from ...scene.blender.meshes import outside_edit_mode
from ...scene.blender.side_by_side import box_corners
from ...scene.felt.live_grid import Brush, LiveGrid
from ...scene.felt.settings import felt_settings
from ...scene.felt.zones import ZonePen, remove_zones
from ...scene.shapes.reading import read_shapes
from ...scene.shapes.selected import one_selected_group, selected_groups
from ..framework import needs
from ..framework.base import Action, OnSelection, redraw
from ..framework.modal import FINISHED, PASSED, USED
from ..framework.modes import FINISH_KEYS, Mode
from ..framework.mouse import ray_under

_DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN")
_RESIZE = {"LEFT_BRACKET": 0.8, "MINUS": 0.8, "RIGHT_BRACKET": 1.25, "EQUAL": 1.25, "PLUS": 1.25}
_RESIZE_BY_WHEEL = {"WHEELDOWNMOUSE": 0.8, "WHEELUPMOUSE": 1.25}
_BRUSH_CELLS, _BRUSH_LIMITS = 14, (2, 100)


def _dabs(centres: Floats, radius: float, felt_class: int, classes: int) -> Dabs:
    level = (felt_class - 1) / (classes - 1) if felt_class else -1
    return Dabs(centres, np.full(len(centres), radius), np.full(len(centres), level))


class SOFTNESS_OT_add_zone(Action, Operator):
    bl_label = "Add Zone"
    bl_description = "Give a round zone of the selected shape a felt class, whatever its map says"

    centre: FloatVectorProperty(name="Centre", description="In the world", subtype="TRANSLATION")
    radius: FloatProperty(name="Radius", description="In the world", unit="LENGTH", min=0, default=0.03)
    felt_class: IntProperty(name="Class", description="From 1, the hardest; 0 erases", min=0, default=1)

    def act(self, context: Context) -> Sequence[str]:
        settings = context.scene.softness
        if self.felt_class > settings.classes:
            raise SoftnessError(f"There is no class {self.felt_class}: the last is {settings.classes}")
        direction = np.array(felt_settings(settings).axis) @ turn_upright(settings.up_axis)
        with outside_edit_mode(context):
            dabs = _dabs(np.array([self.centre]), self.radius, self.felt_class, settings.classes)
            group = one_selected_group(context)
            corners = box_corners(group.objects)
            off_axis = np.linalg.norm(np.cross(corners.mean(axis=0) - self.centre, unit(direction)))
            if off_axis > self.radius + np.ptp(corners, axis=0).max():
                raise SoftnessError(f"The zone lies beside {group.name}. Its centre is a position in the world")
            ZonePen(group, read_shapes(context, [group])[0].as_posed).draw(group, dabs, direction)
        return []


class SOFTNESS_OT_clear_zones(OnSelection, Operator):
    bl_label = "Clear Zones"
    bl_description = "Erase the zones that were drawn on the selected shapes"

    def act(self, context: Context) -> Sequence[str]:
        for mesh in {mesh for group in selected_groups(context) for mesh in group.meshes if not mesh.library}:
            remove_zones(mesh)
        return []


class SOFTNESS_OT_draw_zones(Mode, Operator):
    bl_label = "Draw Zones"
    bl_description = "Brush a class onto the shape, such as a soft heel or a firm arch"

    felt_class: IntProperty(name="Class", description="The class to start with", min=1, default=1)
    requires = [needs.that(lambda _: LiveGrid.active, "Press Show Classes first")]

    def invoke(self, context: Context, event: Event) -> set[str]:
        if LiveGrid.active and (brush := LiveGrid.active.brush):  # Another class's button was pressed while drawing.
            brush.felt_class = self.felt_class
            redraw(context)
            return FINISHED
        return super().invoke(context, event)

    def enter(self, context: Context) -> str:
        assert LiveGrid.active
        self._live, self._drawing = LiveGrid.active, False
        self._brush = self._live.brush = Brush(self.felt_class, _BRUSH_CELLS * self._live.grid.cell)
        self.cleanup.callback(setattr, self._live, "brush", None)
        keys = f"[1-{context.scene.softness.classes}] Class     [0] Erase     [Ctrl Wheel] Size     [Ctrl Z] Undo"
        return f"[Drag] Draw     {keys}     [Enter / Esc] Finish"

    def can_go_on(self, context: Context, event: Event) -> bool:
        if not (shown := LiveGrid.current(context)):
            return False
        live, self._group = shown
        return live.brush is self._brush

    def on_event(self, context: Context, event: Event) -> set[str] | None:
        pressed, classes = event.value == "PRESS", context.scene.softness.classes
        ray = ray_under(context, event, 400 * self._live.grid.cell)
        if event.type == "MOUSEMOVE":
            self._move_to(self._live.under(*ray) if ray else None, classes)
            redraw(context, only="WINDOW")
            return PASSED
        if event.type == "LEFTMOUSE" and pressed and ray and not event.alt:
            self._drawing, self._brush.centre = True, None
            self._move_to(self._live.under(*ray), classes)
        elif event.type == "LEFTMOUSE" and self._drawing:
            self._end_stroke()
        elif pressed and ray and event.type in _DIGITS[: classes + 1]:
            self._brush.felt_class = _DIGITS.index(event.type)
        elif pressed and ray and event.type in _RESIZE:
            self._resize(_RESIZE[event.type])
        elif pressed and ray and event.ctrl and event.type in _RESIZE_BY_WHEEL:
            self._resize(_RESIZE_BY_WHEEL[event.type])
        elif pressed and event.type in FINISH_KEYS:
            return FINISHED
        else:  # The sidebar and undo stay in reach.
            undoes = event.type == "Z" and (event.ctrl or event.oskey)
            return PASSED if not ray or undoes else None
        redraw(context)
        return USED

    def _move_to(self, centre: Floats | None, classes: int) -> None:
        last, self._brush.centre = self._brush.centre, centre
        if self._drawing:
            self._draw_from(last, classes)

    def _end_stroke(self) -> None:
        stroke, self._brush.stroke = self._brush.stroke, Dabs()
        self._drawing = False
        if len(stroke.radii):
            self._live.store(self._group, stroke)
            bpy.ops.ed.undo_push(message="Draw Zone")

    def _resize(self, factor: float) -> None:
        least, most = self._live.grid.cell * np.array(_BRUSH_LIMITS)
        self._brush.radius = float(np.clip(self._brush.radius * factor, least, most))

    def _draw_from(self, last: Floats | None, classes: int) -> None:
        brush = self._brush
        if brush.centre is None or (last is not None and np.array_equal(last, brush.centre)):
            return
        start = brush.centre if last is None else last
        steps = 1 + int(4 * np.linalg.norm(brush.centre - start) / brush.radius)
        centres = np.linspace(start, brush.centre, steps + 1)[1:]
        brush.stroke += _dabs(centres, brush.radius, min(brush.felt_class, classes), classes)

"""The map over each painted object, and its legend."""

from collections import defaultdict
from dataclasses import dataclass, replace

import gpu
import numpy as np
from bpy.types import Context, Object
from gpu.types import GPUBatch, GPUIndexBuf, GPUVertBuf
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.fingerprint import MEASURE_MISSING, MESH_CHANGED
from ...core.maps.painting import Painting
from ...scene.blender import side_by_side
from ...scene.blender.meshes import is_being_changed, positions_of
from ...scene.felt.live_grid import LiveGrid
from ...scene.fixing.session import FixSession
from ...scene.maps import maps
from ...scene.maps.difference import has_difference, shown_difference
from ...scene.maps.pressing import Press
from ...scene.maps.shown import shown_map, staleness
from ...scene.shapes.groups import groups_of
from ...scene.teaching.session import TeachingSession
from ..found import with_values
from ..visibility import opacity_setting, why_hidden_while_sculpting
from . import drawing
from .legend import draw_legend
from .map_shader import MapShader, indexed_triangles, loose_triangles, vertex_buffer

_EDIT_LIFT, _MOST_FOLLOWED = 0.02, 100_000
_FADES = 0.85, 0.4  # of a stale map: in Object Mode, and where every edit makes it stale


@dataclass(frozen=True)
class _Drawn:
    positions: GPUVertBuf
    triangles: GPUIndexBuf
    batches: list[GPUBatch]  # one for each measure
    measures: list[str]
    scales: list[str]
    outdated: bool
    values: list[Floats]
    live: Painting | None = None  # the session's painting that the batch has


class MapOverlay:
    """Draws the maps, and caches each object's buffers until it is told to `forget` them."""

    def __init__(self) -> None:
        self._by_object: dict[int, _Drawn | None] = {}
        self._shader = MapShader()
        self._changes: dict[int, str] | None = None  # by object: what has made its shape's map stale
        self._moved: set[int] = set()
        self._unpressed: tuple[Press, GPUBatch] | None = None

    def reconsider(self) -> None:
        """Check again at the next draw which maps are stale. During a drag that can wait."""
        if not is_being_changed():
            self._changes = None

    def forget(self, obj: Object | None = None) -> None:
        """Drop the buffers of an object whose geometry has changed, or of all."""
        if obj:
            # Storing an answer updates the mesh, but leaves its geometry as it was.
            drawn = self._by_object.get(obj.session_uid)
            if not (TeachingSession.active and drawn and drawn.live):
                self._by_object.pop(obj.session_uid, None)
        else:
            self._by_object.clear()

    def note_moved(self, obj: Object) -> None:
        """A frame or a pose has moved its vertices, and left its map as it was."""
        self._moved.add(obj.session_uid)

    def draw_maps(self, context: Context) -> None:
        """Draw the maps and any dent, in the 3D pass."""
        if not (painted := self._painted(context)) and not Press.active:
            return
        beside, changes = _with_second_measure(painted), self._stale(context, painted)
        shift = Matrix.Translation(side_by_side.offset(beside, context.region_data)) if beside else None
        colormap = context.scene.softness.colormap.lower()
        fixed = (
            {part.name for each in FixSession.active.subjects for part in each.shape.parts} if FixSession.active else ()
        )
        with self._shader.drawing(getattr(context.scene.softness, opacity_setting(context))):
            for obj, drawn in painted.items():
                for index, batch in enumerate(drawn.batches if obj.name_full not in fixed else ()):
                    with gpu.matrix.push_pop():
                        gpu.matrix.multiply_matrix(shift @ obj.matrix_world if index else obj.matrix_world)
                        self._shader.draw(
                            batch,
                            colormap,
                            _FADES[obj.mode != "OBJECT"] * (obj.session_uid in changes),
                            _EDIT_LIFT if obj.mode == "EDIT" else 1,
                        )
        with self._shader.drawing(1):
            self._draw_press(colormap)

    def draw_words(self, context: Context) -> None:
        """Draw the legends, and the names of measures that stand side by side, in the 2D pass."""
        if not (painted := self._painted(context)):
            return
        if beside := _with_second_measure(painted):
            corners = side_by_side.box_corners(beside)
            shifts = (np.zeros(3), np.array(side_by_side.offset(beside, context.region_data)))
            for name, shift in zip(painted[beside[0]].measures, shifts, strict=True):
                x, y = drawing.on_screen(context, corners + shift).T
                if np.isfinite(x).all():
                    drawing.caption(name, x.mean(), y.min() - 10, 13 * drawing.ui_scale(context))
        by_scale: dict[str, set[str]] = defaultdict(set)
        for drawn in painted.values():
            for measure, scale in zip(drawn.measures, drawn.scales, strict=True):
                by_scale[scale].add(measure)
        change = min(self._stale(context, painted).values(), default=None)
        for row, (scale, names) in enumerate(sorted(by_scale.items())):
            title = min(names) if len(names) == 1 else f"{len(names)} measures"
            remedy = "choose another" if change == MEASURE_MISSING else "paint again"
            draw_legend(context, row, f"{change}: {remedy}" if change else title, scale)

    def _draw_press(self, colormap: str) -> None:
        if not (press := Press.active):
            self._unpressed = None
            return
        if not self._unpressed or self._unpressed[0] is not press:
            self._unpressed = press, loose_triangles(press.dent.still[..., :3], press.dent.still[..., 3])
        dented = loose_triangles(press.dent.pressed(press.amount), press.dent.moving[..., 3])
        for batch in (self._unpressed[1], dented):
            self._shader.draw(batch, colormap)

    def _stale(self, context: Context, painted: dict[Object, _Drawn]) -> dict[int, str]:
        if _shows_difference(context):
            return {}
        if self._changes is None:
            self._changes = {obj.session_uid: MESH_CHANGED for obj, drawn in painted.items() if drawn.outdated}
            for group in groups_of(context, painted):
                taught = TeachingSession.active and TeachingSession.active.group.name == group.name
                is_edited = any(obj.mode == "EDIT" for obj in group.objects)
                if change := not (taught or is_edited) and staleness(context, group, while_drawing=True):
                    self._changes |= {obj.session_uid: change for obj in group.objects if obj in painted}
        return self._changes

    def _painted(self, context: Context) -> dict[Object, _Drawn]:
        if not context.scene.softness.show_map or LiveGrid.active:
            return {}
        painted, has_values = {}, has_difference if _shows_difference(context) else maps.is_painted
        for obj in with_values(context):
            if obj.visible_get(viewport=context.space_data) and has_values(obj.data):
                if _is_hidden_by_its_mode(obj, context):
                    self.forget(obj)
                    continue
                if obj.session_uid in self._moved:
                    self._move(obj, context)
                if obj.session_uid not in self._by_object:
                    self._by_object[obj.session_uid], self._changes = self._prepare(obj, context), None
                if drawn := self._by_object[obj.session_uid]:
                    painted[obj] = self._by_object[obj.session_uid] = _following_session(drawn, obj, context)
        return painted

    def _move(self, obj: Object, context: Context) -> None:
        """Only the positions go to the graphics card again, so that an animation keeps its speed."""
        self._moved.discard(obj.session_uid)
        drawn, mesh = self._by_object.pop(obj.session_uid, None), obj.evaluated_get(context.view_layer.depsgraph).data
        if drawn and obj.mode != "EDIT" and len(places := positions_of(mesh)) == len(drawn.values[0]):
            positions = vertex_buffer("position", places)
            batches = [indexed_triangles(positions, drawn.triangles, values) for values in drawn.values]
            self._by_object[obj.session_uid] = replace(drawn, positions=positions, batches=batches, live=None)

    def _prepare(self, obj: Object, context: Context) -> _Drawn | None:
        read = shown_difference if _shows_difference(context) else shown_map
        if not (shown := read(obj, context.view_layer.depsgraph, context.scene.softness)):
            return None
        positions = vertex_buffer("position", shown.surface.vertices)
        triangles = GPUIndexBuf(type="TRIS", seq=shown.surface.triangles)
        batches = [indexed_triangles(positions, triangles, values) for values in shown.values]
        return _Drawn(positions, triangles, batches, shown.measures, shown.scales, shown.outdated, shown.values)


def _is_hidden_by_its_mode(obj: Object, context: Context) -> bool:
    """Blender does not tell where a sculpted surface is during a stroke, and a dense mesh is slow to follow."""
    if obj.mode == "OBJECT":
        return False
    is_dense = len(obj.data.vertices) > _MOST_FOLLOWED
    is_late = (obj.mode == "SCULPT" or is_dense) and is_being_changed()
    return is_late or _shows_difference(context) or bool(why_hidden_while_sculpting(obj))


def _shows_difference(context: Context) -> bool:
    return bool(context.scene.softness.shows == "DIFFERENCE")


def _following_session(drawn: _Drawn, obj: Object, context: Context) -> _Drawn:
    """While teaching, only the values go to the graphics card again after an answer."""
    session = TeachingSession.active
    if not session or drawn.live is session.painting or drawn.outdated:
        return drawn
    for part, scored in zip(session.shape.parts, session.painting.shown, strict=True):
        if part.name == obj.name_full:
            scale, values = maps.to_show(scored, session.spans, context.scene.softness)
            batch = indexed_triangles(drawn.positions, drawn.triangles, values)
            return replace(drawn, batches=[batch], scales=[scale], live=session.painting)
    return drawn


def _with_second_measure(painted: dict[Object, _Drawn]) -> list[Object]:
    return [obj for obj, drawn in painted.items() if len(drawn.batches) > 1]

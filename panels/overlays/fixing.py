"""While a map is being fixed: its live state, the part under the pointer, and the brush."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Context
from gpu.types import GPUBatch, GPUIndexBuf, GPUVertBuf

from ...core.arrays import Bools
from ...scene.fixing.session import FixSession, Subject
from ...scene.maps.maps import scale_ranges_of
from . import drawing
from .map_shader import MapShader, indexed_triangles, vertex_buffer


@dataclass
class _Drawn:
    positions: GPUVertBuf
    triangles: GPUIndexBuf
    batch: GPUBatch | None = None
    of: object = None  # the state that the batch has


class FixOverlay:
    """Only the values go to the graphics card again during a stroke."""

    def __init__(self) -> None:
        self._by_subject: dict[Subject, _Drawn] = {}
        self._lit: tuple[object, list[GPUBatch]] = None, []
        self._shader = MapShader()

    def draw_maps(self, context: Context) -> None:
        """In the 3D pass."""
        if not (session := FixSession.active):
            self._by_subject, self._lit = {}, (None, [])
            return
        settings = context.scene.softness
        with self._shader.drawing(settings.opacity):
            for subject in session.subjects:
                if any(obj.visible_get() for obj in subject.group.objects):
                    self._shader.draw(self._batch(subject, session, context), settings.colormap.lower())
            if self._lit[0] is not (part := session.cursor.part):
                self._lit = part, [batch for each in part.items() if (batch := self._hatching(*each))]
            for batch in self._lit[1] if not any(each.stroke for each in part) else ():
                self._shader.draw_hatching(batch)

    def draw_words(self, context: Context) -> None:
        """In the 2D pass."""
        if not (session := FixSession.active) or not (cursor := session.cursor).pixel:
            return
        at, scale = np.subtract(cursor.pixel, (context.region.x, context.region.y)), drawing.ui_scale(context)
        if cursor.radius:
            drawing.ring(at + cursor.radius * drawing.CIRCLE, drawing.WHITE, 0.6 * scale)
        if cursor.words:
            drawing.caption(cursor.words, at[0], at[1] - cursor.radius - 34 * scale, 12 * scale)

    def _hatching(self, subject: Subject, chosen: Bools) -> GPUBatch | None:
        faces = subject.surface.triangles[chosen[subject.surface.triangles].sum(axis=1) > 1].astype(np.int32)
        if not len(faces) or not (drawn := self._by_subject.get(subject)):
            return None
        return indexed_triangles(drawn.positions, GPUIndexBuf(type="TRIS", seq=faces), subject.softness)

    def _batch(self, subject: Subject, session: FixSession, context: Context) -> GPUBatch:
        if subject not in self._by_subject:
            triangles = GPUIndexBuf(type="TRIS", seq=subject.surface.triangles.astype(np.int32))
            self._by_subject[subject] = _Drawn(vertex_buffer("position", subject.surface.vertices), triangles)
        drawn, scale = self._by_subject[subject], context.scene.softness.scale.lower()
        state = scale, id(subject.softness), subject.stroke and session.revision
        if drawn.batch is None or drawn.of != state:
            scores = subject.scale.low + subject.live * (subject.scale.high - subject.scale.low)
            values = scale_ranges_of(subject.group.objects[0].data)[0].on(scale)[1](scores)
            drawn.batch, drawn.of = indexed_triangles(drawn.positions, drawn.triangles, values), state
        return drawn.batch

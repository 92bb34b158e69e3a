"""While a map is being fixed: its live state, the part under the pointer, and the brush."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Context
from gpu.types import GPUBatch, GPUIndexBuf, GPUVertBuf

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
        self._lit: tuple[object, GPUBatch | None] = None, None
        self._shader = MapShader()

    def draw_maps(self, context: Context) -> None:
        """In the 3D pass."""
        if not (session := FixSession.active):
            self._by_subject, self._lit = {}, (None, None)
            return
        settings = context.scene.softness
        with self._shader.drawing(settings.opacity):
            for subject in session.subjects:
                if any(obj.visible_get() for obj in subject.group.objects):
                    self._shader.draw(self._batch(subject, session, context), settings.colormap.lower())
            if (part := session.cursor.part) and not part[0].stroke and (drawn := self._by_subject.get(part[0])):
                if self._lit[0] is not part:
                    faces = part[0].surface.triangles[part[1][part[0].surface.triangles].sum(axis=1) > 1]
                    lit = GPUIndexBuf(type="TRIS", seq=faces.astype(np.int32)) if len(faces) else None
                    self._lit = part, lit and indexed_triangles(drawn.positions, lit, part[0].softness)
                if self._lit[1]:
                    self._shader.draw_hatching(self._lit[1])

    def draw_words(self, context: Context) -> None:
        """In the 2D pass."""
        if not (session := FixSession.active) or not (cursor := session.cursor).pixel:
            return
        at, scale = np.subtract(cursor.pixel, (context.region.x, context.region.y)), drawing.ui_scale(context)
        if cursor.radius:
            drawing.ring(at + cursor.radius * drawing.CIRCLE, drawing.WHITE, 0.6 * scale)
        if cursor.words:
            drawing.caption(cursor.words, at[0], at[1] - cursor.radius - 34 * scale, 12 * scale)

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

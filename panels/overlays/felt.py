"""The felt classes on their shape, with their key and the brush."""

import gpu
import numpy as np
from bpy.types import Context
from gpu.types import GPUBatch
from gpu_extras.batch import batch_for_shader

from ...core.arrays import Floats, Ints
from ...core.maps.display import DEFAULT_COLORMAP, class_levels, colours_of
from ...scene.felt.live_grid import LiveGrid
from ...scene.felt.settings import shown_limits, shown_treatments
from . import drawing
from .legend import corner_of

# In cells: how far the grid floats above the shape, and the step in height at which it tears.
_LIFT, _CLIFF = 0.7, 6


class GridOverlay:
    """Draws the live grid, and keeps its batch until the classes change."""

    def __init__(self) -> None:
        self._drawn: tuple[Ints, GPUBatch] | None = None

    def draw_grid(self, context: Context) -> None:
        """Draw the classes on the shape, in the 3D pass."""
        if not (shown := LiveGrid.current(context)):
            self._drawn = None
            return
        (live, group), settings = shown, context.scene.softness
        shader, classes = gpu.shader.from_builtin("SMOOTH_COLOR"), live.classes(group, shown_limits(settings))
        if not self._drawn or self._drawn[0] is not classes:
            heights = live.grid.heights
            light = 0.55 + 0.45 / np.hypot(1, np.nan_to_num(np.hypot(*np.gradient(heights, live.grid.cell))))
            colours = _colours(settings.classes)[classes] * np.dstack([light] * 3 + [np.ones_like(light)])
            places = np.nan_to_num(live.places) + _LIFT * live.grid.cell * live.direction
            content = {
                "pos": places.reshape(-1, 3).astype(np.float32),
                "color": colours.reshape(-1, 4).astype(np.float32),
            }
            batch = batch_for_shader(shader, "TRIS", content, indices=_triangles(heights, live.grid.cell))
            self._drawn = classes, batch
        gpu.state.depth_test_set("LESS_EQUAL")
        self._drawn[1].draw(shader)
        gpu.state.depth_test_set("NONE")

    def draw_words(self, context: Context) -> None:
        """Draw the key and the brush, in the 2D pass."""
        if not (live := LiveGrid.active):
            return
        settings, scale = context.scene.softness, drawing.ui_scale(context)
        (left, bottom), size, colours = corner_of(context), 11 * scale, _colours(settings.classes)
        rows = bottom + 1.8 * size * np.arange(settings.classes)[::-1]
        drawing.boxes(np.array([[left - size, bottom - size]]), (13 * size, rows[0] - bottom + 3 * size), drawing.DARK)
        drawing.boxes(np.c_[np.full(len(rows), left), rows - 0.2 * size], (1.3 * size, 1.3 * size), colours)
        for number, (name, y) in enumerate(zip(shown_treatments(settings), rows, strict=True), 1):
            end = {1: ", hardest", settings.classes: ", softest"}.get(number, "")
            drawing.text(f"{number}  {name.title()}{end}", left + 2 * size, y, size)
        if live.brush and live.brush.centre is not None:
            rim = drawing.on_screen(
                context, live.brush.centre + live.brush.radius * drawing.CIRCLE @ live.grid.from_shape[:2, :3]
            )
            colour = [drawing.WHITE, *colours][min(live.brush.felt_class, settings.classes)]
            drawing.ring(rim, colour, scale)


def _colours(count: int) -> Floats:
    return np.c_[colours_of(class_levels(count), DEFAULT_COLORMAP), np.ones(count)]


def _triangles(heights: Floats, cell: float) -> Ints:
    index = np.arange(heights.size, dtype=np.int32).reshape(heights.shape)
    squares = np.dstack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]]).reshape(-1, 4)
    triangles = np.concatenate([squares[:, :3], squares[:, [0, 2, 3]]])
    return np.ascontiguousarray(triangles[np.ptp(heights.ravel()[triangles], axis=1) < _CLIFF * cell])

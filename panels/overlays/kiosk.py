"""What a guest sees, over the whole viewport. Nothing here tells a level, a vertex count or a softness."""

import textwrap
from collections.abc import Callable
from functools import cached_property

import gpu
import numpy as np
from bpy.types import Context
from gpu.types import GPUBatch, GPUOffScreen, GPUShader
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ...core.geometry.surface import Surface
from ...core.geometry.views import ball_around
from ...core.perception.metrics import AMBIENT, DIFFUSE, SHININESS, SPECULAR
from ...core.perception.session import StudySession
from ...core.surveys.in_person import InPersonSession
from ...core.surveys.survey import INSTRUCTIONS
from ...scene.kiosk import Box, Kiosk, Layout
from ...scene.teaching.keys import teach_hints
from . import drawing

_VERTEX = """
void main() {
    seenNormal = mat3(turn) * normal;
    gl_Position = toClip * vec4(position, 1.0);
}
"""
# The light of core/perception/distances.py.
_FRAGMENT = f"""
void main() {{
    float facing = abs(normalize(seenNormal).z);
    float gleam = pow(max(2.0 * facing * facing - 1.0, 1e-6), {SHININESS:.1f});
    colour = vec4(vec3({AMBIENT} + {DIFFUSE} * facing + {SPECULAR} * gleam), 1.0);
}}
"""
_BACKDROP, _TRACK, _KNOB = (0.13, 0.13, 0.13, 1), (0.35, 0.35, 0.35, 1), (0.3, 0.5, 0.8, 1)
_LINE = 0.13  # of the shape's radius
_TASK = "Slide until the middle model looks as different from the left one as from the right one."
_KEYS = "Drag: turn     Wheel: zoom     Arrow keys: fine steps     Enter: next     Esc: pause"


class KioskOverlay:
    """Draws a study's trial or a survey's question over the viewport that a guest has."""

    def __init__(self) -> None:
        self._shown: tuple[Kiosk, int] | None = None  # and the model
        self._batches: dict[int, GPUBatch] = {}
        self._canvas: GPUOffScreen | None = None

    def draw(self, context: Context) -> None:
        kiosk = Kiosk.active
        if not kiosk or kiosk.area != context.area or kiosk.guest.finished:
            return
        _fill(Box(0, 0, context.region.width, context.region.height), _BACKDROP)
        if isinstance(kiosk.guest, InPersonSession):
            self._draw_in_person(context, kiosk)
        else:
            self._draw_study(context, kiosk)

    def _draw_in_person(self, context: Context, kiosk: Kiosk[InPersonSession]) -> None:
        session, scale, middle = kiosk.guest, drawing.ui_scale(context), context.region.width // 2
        side = max(32, int(min(context.region.width, context.region.height - 130 * scale)))
        box = Box(middle - side // 2, int(35 * scale), side, side)
        self._show(kiosk, session.question.shape, lambda: [session.survey.shapes[session.question.shape].shaded])
        self._draw_model(kiosk, 0, box)
        centre, radius = self._ball
        for letter, point in zip("AB", np.array(session.question.points), strict=True):
            in_view = np.array([point[:3] - centre, _LINE * radius * point[3:]]) @ kiosk.frame[:2].T
            foot, normal = in_view * (kiosk.zoom * side / 2 / radius)
            drawing.marker(letter, foot + np.array([middle, box.y + side / 2]), normal, scale)
        top = box.y + side
        drawing.text(f"Pair {session.place + 1} of {len(session.questions)}", middle, top + 65 * scale, 17 * scale, 0.5)
        for row, line in enumerate(textwrap.wrap(kiosk.notice or INSTRUCTIONS, 115)):
            drawing.text(line, middle, top + (38 - 19 * row) * scale, 13 * scale, 0.5)
        drawing.text(
            f"{teach_hints(context, ('A', 'B', 'SAME', 'BACK'))}     [Drag] Turn     [Esc] Pause",
            middle,
            12 * scale,
            12 * scale,
            0.5,
        )

    def _draw_study(self, context: Context, kiosk: Kiosk[StudySession]) -> None:
        session, layout, middle = kiosk.guest, Layout.of(context, context.area), context.region.width / 2
        scale = drawing.ui_scale(context)
        self._show(kiosk, session.trial.model, lambda: session.study.models[session.trial.model].levels)
        for box, level in zip(layout.views, (session.trial.left, session.level, session.trial.right), strict=True):
            self._draw_model(kiosk, level, box)

        top, slider, button = layout.views[0].y + layout.views[0].height, layout.slider, layout.button
        drawing.text(session.title, middle, top + 45 * scale, 17 * scale, 0.5)
        drawing.text(
            kiosk.notice or _TASK, middle, top + 16 * scale, 13 * scale, 0.5, _KNOB if kiosk.notice else drawing.WHITE
        )
        _fill(Box(slider.x, slider.y + slider.height / 2 - 2 * scale, slider.width, 4 * scale), _TRACK)
        drawing.discs(
            np.array([[slider.x + session.slider * slider.width, slider.y + slider.height / 2]]), 11 * scale, _KNOB
        )
        _fill(button, _KNOB if session.touched else _TRACK)
        drawing.text("Next", middle, button.y + 10 * scale, 13 * scale, 0.5)
        drawing.text(_KEYS, middle, 10 * scale, 11 * scale, 0.5, (0.7, 0.7, 0.7, 1))

    def _show(self, kiosk: Kiosk, model: int, levels: Callable[[], list[Surface]]) -> None:
        if self._shown != (kiosk, model):
            self._shown, self._batches, self._levels = (kiosk, model), {}, levels()
            self._ball = ball_around(self._levels)

    def _draw_model(self, kiosk: Kiosk, level: int, box: Box) -> None:
        centre, radius = self._ball
        if level not in self._batches:
            surface = self._levels[level]
            content = {"position": (surface.vertices - centre) / radius, "normal": surface.vertex_normals}
            content = {name: np.ascontiguousarray(values, np.float32) for name, values in content.items()}
            self._batches[level] = batch_for_shader(self._shader, "TRIS", content, indices=surface.triangles)
        if not self._canvas or self._canvas.width != box.width:
            self._canvas = GPUOffScreen(int(box.width), int(box.height))

        turn = Matrix(kiosk.frame.tolist()).to_4x4()
        with self._canvas.bind():
            gpu.state.active_framebuffer_get().clear(color=(0, 0, 0, 1), depth=1)
            gpu.state.depth_test_set("LESS")
            gpu.state.depth_mask_set(True)
            self._shader.bind()
            self._shader.uniform_float("turn", turn)
            self._shader.uniform_float("toClip", Matrix.Diagonal((kiosk.zoom, kiosk.zoom, -1, 1)) @ turn)
            self._batches[level].draw(self._shader)
            gpu.state.depth_mask_set(False)
            gpu.state.depth_test_set("NONE")
        drawing.picture(self._canvas.texture_color, box.x, box.y)

    @cached_property
    def _shader(self) -> GPUShader:
        between = gpu.types.GPUStageInterfaceInfo("softness_kiosk")
        between.smooth("VEC3", "seenNormal")
        info = gpu.types.GPUShaderCreateInfo()
        info.push_constant("MAT4", "turn")
        info.push_constant("MAT4", "toClip")
        info.vertex_in(0, "VEC3", "position")
        info.vertex_in(1, "VEC3", "normal")
        return drawing.shader_from(info, between, _VERTEX, _FRAGMENT)


def _fill(box: Box, colour: drawing.Colour) -> None:
    drawing.boxes(np.array([[box.x, box.y]]), (box.width, box.height), colour)

"""Flat drawing over the viewport, in pixels. Colours are sRGB."""

from collections.abc import Sequence
from functools import cache

import blf
import gpu
import numpy as np
from bpy.types import Context
from gpu.types import GPUShader, GPUShaderCreateInfo, GPUStageInterfaceInfo, GPUTexture
from gpu_extras.batch import batch_for_shader

from ...core.arrays import Floats

Colour = Sequence[float]
WHITE, DARK = (1.0, 1.0, 1.0, 1.0), (0.08, 0.08, 0.08, 0.8)
_MARKER, _OUTLINE = (1.0, 0.85, 0.2, 1.0), (0.0, 0.0, 0.0, 1.0)
_RIM = np.column_stack([np.cos(np.linspace(0, 2 * np.pi, 17)), np.sin(np.linspace(0, 2 * np.pi, 17))])
CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 49)).view(float).reshape(-1, 2)
_DISC = np.stack([np.zeros((16, 2)), _RIM[:-1], _RIM[1:]], axis=1).reshape(-1, 2)
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]])


def ui_scale(context: Context) -> float:
    return context.preferences.system.ui_scale


def on_screen(context: Context, positions: Floats) -> Floats:
    """(N, 2) pixels of (N, 3) world positions; NaN behind the camera."""
    clip = np.c_[positions, np.ones(len(positions))] @ np.array(context.region_data.perspective_matrix).T
    depth = np.where(clip[:, 3:] > 0, clip[:, 3:], np.nan)
    return (clip[:, :2] / depth + 1) / 2 * [context.region.width, context.region.height]


def discs(centres: Floats, radius: float, colours: Floats | Colour) -> None:
    """Draw a disc at each of (N, 2) centres, in one RGBA colour or in (N, 4)."""
    _triangles(centres[:, None] + radius * _DISC, colours)


def boxes(corners: Floats, size: Sequence[float], colours: Floats | Colour) -> None:
    """Draw a rectangle of one size from each of (N, 2) lower left corners, in one RGBA colour or in (N, 4)."""
    _triangles(corners[:, None] + _SQUARE * size, colours)


def lines(starts: Floats, ends: Floats, width: float, colours: Floats | Colour) -> None:
    """Draw a line from each of (N, 2) starts to its end, in one RGBA colour or in (N, 4)."""
    along = ends - starts
    across = along[:, ::-1] * [-1, 1] * width / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-6)
    _triangles(starts[:, None] + _SQUARE[:, :1] * along[:, None] + (_SQUARE[:, 1:] - 0.5) * across[:, None], colours)


def ring(rim: Floats, colour: Floats | Colour, width: float) -> None:
    """Draw a brush's outline through (N, 2) points, so that it shows on any ground."""
    lines(rim[:-1], rim[1:], 5 * width, DARK)
    lines(rim[:-1], rim[1:], 2.5 * width, colour)


def text(words: str, x: float, y: float, size: float, align: float = 0.0, colour: Colour = WHITE) -> None:
    """Draw the words. `align` is 0 to start at x, 0.5 to be centred on it, and 1 to end at it."""
    blf.size(0, size)
    blf.color(0, *colour)
    blf.position(0, round(x - align * blf.dimensions(0, words)[0]), round(y), 0)
    blf.draw(0, words)


def caption(words: str, x: float, y: float, size: float, colour: Colour = WHITE) -> None:
    """Draw centred text on a dark plate."""
    blf.size(0, size)
    width = blf.dimensions(0, words)[0] + size
    boxes(np.array([[x - width / 2, y - size / 2]]), (width, 1.8 * size), DARK)
    text(words, x, y, size, 0.5, colour)


def marker(letter: str, foot: Floats, stalk: Floats, scale: float) -> None:
    """Draw a line from the (2,) `foot` along `stalk`, with the letter at its end and always clear of the point."""
    if not np.isfinite([foot, stalk]).all():
        return
    length = float(np.linalg.norm(stalk))
    badge = foot + (stalk / length if length > 1e-3 else np.array([0, 1])) * (max(length, 10 * scale) + 12 * scale)
    for colour, outline in ((_OUTLINE, 1.5 * scale), (_MARKER, 0)):
        lines(foot[None], badge[None], 2 * scale + 2 * outline, colour)
        discs(foot[None], 3 * scale + outline, colour)
        discs(badge[None], 12 * scale + outline, colour)
    text(letter, badge[0], badge[1] - 6 * scale, 16 * scale, 0.5, _OUTLINE)


def picture(texture: GPUTexture, x: float, y: float) -> None:
    """Draw a texture of sRGB values pixel for pixel, from its lower left corner."""
    shader = _picture_shader()
    shader.bind()
    shader.uniform_sampler("picture", texture)
    places = _SQUARE * [texture.width, texture.height] + [x, y]
    content = {"position": places.astype(np.float32), "corner": _SQUARE.astype(np.float32)}
    batch_for_shader(shader, "TRIS", content).draw(shader)


def shader_from(info: GPUShaderCreateInfo, between: GPUStageInterfaceInfo, vertex: str, fragment: str) -> GPUShader:
    """Compile a shader from its two GLSL sources. The fragment source writes `colour`."""
    info.vertex_out(between)
    info.fragment_out(0, "VEC4", "colour")
    info.vertex_source(vertex)
    info.fragment_source(fragment)
    return gpu.shader.create_from_info(info)


@cache
def _picture_shader() -> GPUShader:
    """The viewport's overlay encodes what is drawn as sRGB, so this decodes it first."""
    between, info = GPUStageInterfaceInfo("softness_picture"), GPUShaderCreateInfo()
    between.smooth("VEC2", "place")
    info.push_constant("MAT4", "ModelViewProjectionMatrix")
    info.sampler(0, "FLOAT_2D", "picture")
    info.vertex_in(0, "VEC2", "position")
    info.vertex_in(1, "VEC2", "corner")
    vertex = "void main() { place = corner; gl_Position = ModelViewProjectionMatrix * vec4(position, 0.0, 1.0); }"
    fragment = """void main() {
        vec3 shown = texture(picture, place).rgb;
        colour = vec4(mix(shown / 12.92, pow((shown + 0.055) / 1.055, vec3(2.4)), step(0.04045, shown)), 1.0);
    }"""
    return shader_from(info, between, vertex, fragment)


def _triangles(figures: Floats, colours: Floats | Colour) -> None:
    """(N, corners, 2) figures, with one colour for all or one for each."""
    if not len(figures):
        return
    by_corner = np.repeat(np.broadcast_to(colours, (len(figures), 4)), figures.shape[1], axis=0)
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    corners = np.pad(figures.reshape(-1, 2), ((0, 0), (0, 1)))
    content = {"pos": np.ascontiguousarray(corners, np.float32), "color": np.ascontiguousarray(by_corner, np.float32)}
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "TRIS", content).draw(shader)
    gpu.state.blend_set("NONE")

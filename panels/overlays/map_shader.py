"""Drawing triangles in the colours of their softness."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache

import gpu
import numpy as np
from gpu.types import GPUBatch, GPUIndexBuf, GPUShader, GPUTexture, GPUVertBuf

from ...core.arrays import Floats
from ...core.maps.display import DEFAULT_COLORMAP, linear_rgba
from . import drawing

_RAMP_STEPS = 256

# The map is drawn a few pixels' worth nearer than the object, or the two would flicker through each other.
_VERTEX = """
void main() {
    vec4 seen = ModelViewMatrix * vec4(position, 1.0);
    bool flat_view = ProjectionMatrix[3][3] == 1.0;
    inView = seen.xyz;
    value = softness;
    float lift = texelFetch(ramp, ivec2(0, 1), 0).y;
    seen.xyz += lift * (flat_view ? vec3(0.0, 0.0, 0.008 / ProjectionMatrix[0][0]) : -0.003 * seen.xyz);
    gl_Position = ProjectionMatrix * seen;
    gl_Position.z -= lift * 6e-7 * gl_Position.w;  // Far from the near plane, that is under one step of depth.
}
"""
# Normals come from the screen, so flipped faces and negative scale are lit like any other.
_FRAGMENT = """
void main() {
    vec3 normal = normalize(cross(normalize(dFdx(inView)), normalize(dFdy(inView))));
    float light = 0.3 + 0.7 * abs(dot(normal, normalize(vec3(-0.3, 0.5, 0.8))));
    vec4 style = texelFetch(ramp, ivec2(0, 1), 0);
    int steps = textureSize(ramp, 0).x - 1;
    colour = vec4(light * texelFetch(ramp, ivec2(int(clamp(value, 0.0, 1.0) * float(steps)), 0), 0).rgb, style.x);
    if (style.z > 0.5) {
        colour = vec4(1.0, 1.0, 1.0, mod(gl_FragCoord.x + gl_FragCoord.y, 10.0) < 3.0 ? 0.6 : 0.08);
    }
}
"""


class MapShader:
    """Draws batches whose vertices have a softness from 0 to 1, through a colour map."""

    def __init__(self) -> None:
        self._ramp, self._opacity = lru_cache(maxsize=8)(_ramp), 1.0

    @contextmanager
    def drawing(self, opacity: float) -> Iterator[None]:
        """Set the graphics card up for `draw`."""
        self._opacity = opacity
        gpu.state.depth_test_set("LESS_EQUAL")
        gpu.state.depth_mask_set(True)
        gpu.state.blend_set("ALPHA")
        yield
        gpu.state.blend_set("NONE")
        gpu.state.depth_mask_set(False)
        gpu.state.depth_test_set("NONE")

    def draw(self, batch: GPUBatch, colormap: str, fade: float = 0.0, lift: float = 1.0) -> None:
        """A `lift` of under 1 lays it closer to the object, and so under what Edit Mode draws."""
        self._shader.bind()
        self._shader.uniform_sampler("ramp", self._ramp(colormap, fade, self._opacity, lift, False))
        if self._opacity < 1:  # Depth first, or what lies just behind would be blended in too.
            gpu.state.color_mask_set(False, False, False, False)
            batch.draw(self._shader)
            gpu.state.color_mask_set(True, True, True, True)
        batch.draw(self._shader)

    def draw_hatching(self, batch: GPUBatch) -> None:
        """Mark triangles whose map has just been drawn."""
        self._shader.bind()
        self._shader.uniform_sampler("ramp", self._ramp(DEFAULT_COLORMAP, 0.0, 1.0, 1.0, True))
        batch.draw(self._shader)

    @cached_property
    def _shader(self) -> GPUShader:
        between = gpu.types.GPUStageInterfaceInfo("softness_map")
        between.smooth("VEC3", "inView")
        between.smooth("FLOAT", "value")
        info = gpu.types.GPUShaderCreateInfo()
        info.push_constant("MAT4", "ModelViewMatrix")
        info.push_constant("MAT4", "ProjectionMatrix")
        info.sampler(0, "FLOAT_2D", "ramp")
        info.vertex_in(0, "VEC3", "position")
        info.vertex_in(1, "FLOAT", "softness")
        return drawing.shader_from(info, between, _VERTEX, _FRAGMENT)


def _ramp(colormap: str, fade: float, opacity: float, lift: float, hatched: bool) -> GPUTexture:
    """A row of colours, and one of the style: the two matrices take all the constants that Vulkan promises."""
    colours = linear_rgba(np.linspace(0, 1, _RAMP_STEPS), colormap)
    colours[:, :3] += fade * (0.35 - colours[:, :3])
    rows = np.r_[colours, np.tile([opacity, lift, hatched, 0], (_RAMP_STEPS, 1))]
    return GPUTexture(
        (_RAMP_STEPS, 2), format="RGBA16F", data=gpu.types.Buffer("FLOAT", rows.size, rows.ravel().tolist())
    )


def indexed_triangles(positions: GPUVertBuf, triangles: GPUIndexBuf, values: Floats) -> GPUBatch:
    """A batch with new (V,) softness values, on buffers that are on the graphics card already."""
    batch = GPUBatch(type="TRIS", buf=positions, elem=triangles)
    batch.vertbuf_add(vertex_buffer("softness", values))
    return batch


def loose_triangles(corners: Floats, values: Floats) -> GPUBatch:
    """A batch from (T, 3, 3) corners and their (T, 3) softness."""
    # An empty buffer is an error, so there is always a triangle without area.
    batch = GPUBatch(type="TRIS", buf=vertex_buffer("position", np.r_[corners.reshape(-1, 3), np.zeros((3, 3))]))
    batch.vertbuf_add(vertex_buffer("softness", np.r_[values.ravel(), 0, 0, 0]))
    return batch


def vertex_buffer(name: str, values: Floats) -> GPUVertBuf:
    """A buffer with one float attribute, from (V,) or (V, N) values."""
    layout = gpu.types.GPUVertFormat()
    layout.attr_add(id=name, comp_type="F32", len=values[0].size, fetch_mode="FLOAT")
    buffer = GPUVertBuf(layout, len(values))
    buffer.attr_fill(name, np.ascontiguousarray(values, np.float32))
    return buffer

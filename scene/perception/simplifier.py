"""Quadric simplification by Blender's Decimate, which carries UVs, materials and attributes along. For the worker."""

import math
from collections.abc import Iterable, Sequence

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...core.geometry.shading import CREASE
from ...core.geometry.surface import Surface
from ..meshes import surface_of

# Decimate's thresholds are absolute, so every shape is brought to one size.
_SIZE = 10.0
_WELD = 1e-6 * _SIZE
# A light level of a large mesh starts from a rung this many times its size, and not from the whole.
_RUNG, _LEAST_RUNG = 4, 20_000


class Simplifier:
    def __init__(self, meshes: Sequence[Mesh], whole: Surface) -> None:
        """`whole` is the meshes together, which become one."""
        whole.check_has_area()
        self._to_working = Matrix.Scale(_SIZE / whole.diagonal, 4) @ Matrix.Translation(-whole.bounds.mean(axis=0))
        self._had_normals = any(mesh.has_custom_normals for mesh in meshes)
        objects = []
        for mesh in meshes:
            mesh.transform(self._to_working)
            # Seams that a file format split would tear open.
            objects.append(_linked(_modified(mesh, "WELD", merge_threshold=_WELD)))
        with bpy.context.temp_override(active_object=objects[0], object=objects[0], selected_editable_objects=objects):
            if len(objects) > 1:
                bpy.ops.object.join()
            if self._had_normals:
                bpy.ops.mesh.customdata_custom_splitnormals_clear()
        self._rungs = [objects[0].data]
        bpy.data.objects.remove(objects[0])
        self.vertices = len(self._rungs[0].vertices)

    def mesh(self, vertices: int) -> Mesh:
        """With as near that many vertices as Decimate gets."""
        while (smallest := len(self._rungs[-1].vertices) // _RUNG) >= max(_RUNG * vertices, _LEAST_RUNG):
            self._rungs.append(_decimated(self._rungs[-1], smallest))
            if len(self._rungs[-1].vertices) > 2 * smallest:
                break
        source = next(
            (each for each in reversed(self._rungs) if len(each.vertices) >= _RUNG * vertices), self._rungs[0]
        )
        mesh = _decimated(source, vertices)
        mesh.transform(self._to_working.inverted())
        if self._had_normals:
            mesh.set_sharp_from_angle(angle=math.radians(CREASE))
        return mesh

    def level(self, vertices: int) -> Surface:
        surface = surface_of(mesh := self.mesh(vertices))
        bpy.data.meshes.remove(mesh)
        return surface

    def levels(self, counts: Iterable[int]) -> dict[int, Surface]:
        """By the count that was aimed at, lightest first. Those that come out empty or repeated are left out."""
        made = {
            len(level.vertices): (count, level) for count in counts if (level := self.level(count)).face_areas.any()
        }
        return dict(made[size] for size in sorted(made) if size < self.vertices)


def _decimated(source: Mesh, vertices: int) -> Mesh:
    # Decimate counts triangles. A collapse takes two with each vertex, or one at a border, so it is aimed twice.
    had, faces = len(source.vertices), len(source.loop_triangles)
    ratio = max(1 - 2 * (had - vertices) / faces, 0.5 * vertices / had)
    mesh = _modified(source, "DECIMATE", ratio=ratio)
    if abs(missed := len(mesh.vertices) - vertices) > 0.005 * vertices and ratio < 1:
        ratio = float(np.clip(ratio - missed * len(mesh.loop_triangles) / faces / len(mesh.vertices), 0, 1))
        bpy.data.meshes.remove(mesh)
        mesh = _modified(source, "DECIMATE", ratio=ratio)
    return mesh


def _linked(mesh: Mesh) -> Object:
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new("part", mesh))
    return obj


def _modified(mesh: Mesh, kind: str, **settings: float) -> Mesh:
    obj = _linked(mesh)
    modifier = obj.modifiers.new(kind, kind)
    for name, value in settings.items():
        setattr(modifier, name, value)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    result = bpy.data.meshes.new_from_object(
        obj.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
    )
    bpy.data.objects.remove(obj)
    return result

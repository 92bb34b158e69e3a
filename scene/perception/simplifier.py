"""Quadric simplification by Blender's Decimate, which carries UVs, materials and attributes along. For the worker."""

from collections.abc import Iterable, Sequence

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...core.arrays import row_keys, unit
from ...core.geometry.connectivity import cell_keys
from ...core.geometry.surface import Surface
from ..blender.attributes import active_attributes_kept, remove_attributes, write_attribute
from ..blender.meshes import corner_vertices_of, modified_copy, read_floats, surface_of

# Decimate's thresholds are absolute, so every shape is brought to one size.
_SIZE = 10.0
_WELD = 1e-6 * _SIZE
# A light level of a large mesh starts from a rung this many times its size, and not from the whole.
_RUNG, _LEAST_RUNG = 4, 20_000
_NORMALS = "softness_normal"


class Simplifier:
    """Makes lighter forms of meshes, which it joins and welds first."""

    def __init__(self, meshes: Sequence[Mesh], whole: Surface) -> None:
        """`whole` is the meshes together, which become one."""
        whole.check_has_area()
        self._to_working = Matrix.Scale(_SIZE / whole.diagonal, 4) @ Matrix.Translation(-whole.bounds.mean(axis=0))
        meshes = [mesh for mesh in meshes if mesh.polygons]
        _share_a_uv_map(meshes)
        objects, self._keeps_normals = [], False
        for mesh in meshes:
            mesh.transform(self._to_working)
            objects.append(_linked(welded := _welded(mesh)))
            # Welding would smooth over the hard edges that split vertices made.
            reshaded = len(welded.vertices) < len(mesh.vertices) and mesh.normals_domain != "FACE"
            self._keeps_normals |= mesh.has_custom_normals or reshaded
        if len(objects) > 1:
            with bpy.context.temp_override(active_object=objects[0], selected_editable_objects=objects):
                bpy.ops.object.join()
        self._rungs, self._made = [objects[0].data], dict[int, Mesh]()
        bpy.data.objects.remove(objects[0])
        self.vertices = _size(_without_loose(self._rungs[0]))

    def mesh(self, vertices: int) -> Mesh:
        """A mesh with all its layers, and as near that many vertices as Decimate gets."""
        mesh = _without_loose(self._made.pop(vertices, None) or self._decimated(vertices))
        normals = unit(read_floats(mesh.attributes[_NORMALS].data, "vector", 3))
        remove_attributes(mesh, [_NORMALS])
        if self._keeps_normals:
            mesh.shade_smooth()
            mesh.normals_split_custom_set(normals)
        return mesh

    def level(self, vertices: int) -> Surface:
        """Only the surface, with as near that many vertices as Decimate gets."""
        self._made[vertices] = self._decimated(vertices)
        return surface_of(self._made[vertices]).part(slice(None))[0]

    def levels(self, counts: Iterable[int]) -> dict[int, Surface]:
        """The surfaces by the count that was aimed at, lightest first, without any that are empty or repeated."""
        by_size = {}
        for count in counts:
            level = self.level(count)
            bpy.data.meshes.remove(self._made.pop(count))
            if level.face_areas.any():
                by_size[len(level.vertices)] = count, level
        return dict(by_size[size] for size in sorted(by_size) if size < self.vertices)

    def _decimated(self, vertices: int) -> Mesh:
        while (smallest := _size(self._rungs[-1]) // _RUNG) >= max(_RUNG * vertices, _LEAST_RUNG):
            self._rungs.append(_decimated(self._rungs[-1], smallest))
            if _size(self._rungs[-1]) > 2 * smallest:
                break
        source = next((each for each in reversed(self._rungs) if _size(each) >= _RUNG * vertices), self._rungs[0])
        mesh = _decimated(source, vertices)
        mesh.transform(self._to_working.inverted())
        return mesh


def _size(mesh: Mesh) -> int:
    """Vertices without a face do not count."""
    return int(np.count_nonzero(np.bincount(corner_vertices_of(mesh))))


def _share_a_uv_map(meshes: Sequence[Mesh]) -> None:
    """Joining matches UV maps by name, and one of them is rendered."""
    rendered = {mesh: layer.name for mesh in meshes for layer in mesh.uv_layers if layer.active_render}
    shared = next(iter(rendered.values()), "")
    for mesh, name in rendered.items():
        if shared not in mesh.uv_layers:
            uvs = read_floats(mesh.uv_layers[name].uv, "vector", 2)
            write_attribute(mesh, shared, "FLOAT2", uvs, "CORNER")


def _welded(mesh: Mesh) -> Mesh:
    """Seams that a file format split would tear open. Normals go along as an attribute."""
    with active_attributes_kept(mesh):
        write_attribute(mesh, _NORMALS, "FLOAT_VECTOR", read_floats(mesh.corner_normals, "vector", 3), "CORNER")
    surface = surface_of(mesh)
    if surface.face_areas.any():
        # The back of a two-sided sheet is moved a hair's breadth, or it would be merged into the front.
        first = np.unique(row_keys(np.c_[cell_keys(surface)])[surface.triangles].sum(axis=1), return_index=True)[1]
        backs = surface.triangles[~np.isin(surface.triangles, surface.triangles[first], kind="table")]
        surface.vertices[backs] += 5 * _WELD
        mesh.vertices.foreach_set("co", surface.vertices.astype(np.float32).ravel())
    return _modified(mesh, "WELD", merge_threshold=_WELD)


def _without_loose(mesh: Mesh) -> Mesh:
    if _size(mesh) < len(mesh.vertices):
        bpy.context.view_layer.objects.active = obj = _linked(mesh)
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.reveal()
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.mesh.delete_loose()
        bpy.ops.object.mode_set(mode="OBJECT")
        bpy.data.objects.remove(obj)
    return mesh


def _decimated(source: Mesh, vertices: int) -> Mesh:
    # Decimate counts triangles. A collapse takes two with each vertex, or one at a border, so it is aimed twice.
    had, faces = _size(source), len(source.loop_triangles)
    ratio = max(1 - 2 * (had - vertices) / faces, 0.5 * vertices / had)
    mesh = _modified(source, "DECIMATE", ratio=ratio)
    if abs(missed := _size(mesh) - vertices) > 0.005 * vertices and ratio < 1:
        ratio = float(np.clip(ratio - missed * len(mesh.loop_triangles) / faces / max(_size(mesh), 1), 0, 1))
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
    result = modified_copy(bpy.context, obj)
    bpy.data.objects.remove(obj)
    return result

"""Reading meshes in bulk."""

from collections.abc import Iterator
from contextlib import contextmanager

import bmesh
import bpy
import numpy as np
from bpy.types import Context, Depsgraph, Mesh, Object, bpy_prop_collection

from ...core.arrays import Bools, Floats, Ints
from ...core.geometry.surface import Surface


def read_floats(items: bpy_prop_collection, field: str, width: int = 1) -> Floats:
    """One field of all the items, by `foreach_get`: (N,), or (N, width)."""
    values = np.empty(len(items) * width, np.float32)
    items.foreach_get(field, values)
    return values.reshape(-1, width) if width > 1 else values


def read_ints(items: bpy_prop_collection, field: str, width: int = 1) -> Ints:
    """One field of all the items, by `foreach_get`: (N,), or (N, width)."""
    # With the wrong sign, Blender converts each number by itself, which takes a hundred times as long.
    is_unsigned = len(items) and items[0].bl_rna.properties[field].subtype == "UNSIGNED"
    values = np.empty(len(items) * width, np.uintc if is_unsigned else np.intc)
    items.foreach_get(field, values)
    values = values.view(np.intc)
    return values.reshape(-1, width) if width > 1 else values


def positions_of(mesh: Mesh) -> Floats:
    """(V, 3), in the mesh's own space and in single precision."""
    if not mesh.vertices:
        return np.empty((0, 3), np.float32)
    return read_floats(mesh.attributes["position"].data, "vector", 3)


def corner_vertices_of(mesh: Mesh) -> Ints:
    """The vertex of each face corner."""
    return read_ints(mesh.attributes[".corner_vert"].data, "value") if mesh.loops else np.empty(0, np.int32)


def selected_vertices(mesh: Mesh) -> Bools:
    selected = np.empty(len(mesh.vertices), bool)
    mesh.vertices.foreach_get("select", selected)
    return selected


def triangles_of(mesh: Mesh) -> Ints:
    """(T, 3): the vertices of each triangle."""
    return corner_vertices_of(mesh).take(read_ints(mesh.loop_triangles, "loops", 3))


def surface_of(mesh: Mesh) -> Surface:
    """The mesh's triangles, in its own space."""
    return Surface(positions_of(mesh).astype(float), triangles_of(mesh))


def mesh_from(surface: Surface, name: str) -> Mesh:
    """A new flat-shaded mesh in `bpy.data`."""
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(surface.vertices))
    mesh.loops.add(surface.triangles.size)
    mesh.polygons.add(len(surface.triangles))
    mesh.vertices.foreach_set("co", surface.vertices.astype(np.float32).ravel())
    mesh.loops.foreach_set("vertex_index", surface.triangles.astype(np.uintc).ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, surface.triangles.size, 3, dtype=np.uintc))
    mesh.update(calc_edges=True)
    mesh.shade_flat()
    return mesh


@contextmanager
def readable(mesh: Mesh) -> Iterator[Mesh]:
    """The mesh or, in Edit Mode, where its arrays are empty, a copy of what is being edited."""
    if not mesh.is_editmode:
        yield mesh
        return
    copy = bpy.data.meshes.new(".softness")
    try:
        bmesh.from_edit_mesh(mesh).to_mesh(copy)
        yield copy
    finally:
        bpy.data.meshes.remove(copy)


@contextmanager
def as_shown(obj: Object, depsgraph: Depsgraph) -> Iterator[Mesh]:
    """The object's mesh after shape keys and modifiers."""
    if obj.mode == "SCULPT" and not (obj.modifiers or obj.data.shape_keys):
        yield obj.data  # A stroke changes only this, and Blender evaluates nothing.
        return
    evaluated = obj.evaluated_get(depsgraph)
    try:
        yield evaluated.to_mesh()
    finally:
        evaluated.to_mesh_clear()


def modified_copy(context: Context, obj: Object) -> Mesh:
    """A new mesh of the object as it is shown."""
    depsgraph = context.evaluated_depsgraph_get()
    return bpy.data.meshes.new_from_object(
        obj.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
    )


def enter_object_mode(context: Context) -> None:
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


@contextmanager
def outside_edit_mode(context: Context) -> Iterator[None]:
    """Leave Edit Mode for a moment, and come back to the same objects."""
    if context.mode != "EDIT_MESH":
        yield
        return
    edited, selected = list(context.objects_in_mode), list(context.selected_objects)
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        # Entering Edit Mode takes in whatever is selected.
        for obj in {*edited, *selected}:
            obj.select_set(obj in edited)
        bpy.ops.object.mode_set(mode="EDIT")
        for obj in {*edited, *selected}:
            obj.select_set(obj in selected)


def is_being_changed() -> bool:
    """Whether the artist is in the middle of a drag, a bevel, a stroke or the like."""
    return any(
        operator.bl_idname.startswith(("MESH_OT", "TRANSFORM_OT", "SCULPT_OT", "PAINT_OT", "OBJECT_OT"))
        for window in bpy.context.window_manager.windows
        for operator in window.modal_operators
    )

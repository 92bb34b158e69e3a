"""A shape's geometry, as the viewport shows it."""

from collections.abc import Iterable

import numpy as np
from bpy.types import Context, Object

from ..core.arrays import Floats
from ..core.errors import SoftnessError
from ..core.geometry.shape import Part, Shape
from .corrections import read_corrections
from .meshes import as_shown, corner_vertices_of, outside_edit_mode, read_floats, surface_of
from .shapes import Group

MOST_VERTICES = 10_000_000


def read_shapes(context: Context, groups: Iterable[Group]) -> list[Shape]:
    with outside_edit_mode(context):
        context.view_layer.update()
        return [_read_shape(context, group) for group in groups]


def _read_shape(context: Context, group: Group) -> Shape:
    depsgraph = context.evaluated_depsgraph_get()
    if (count := sum(len(obj.evaluated_get(depsgraph).data.vertices) for obj in group.objects)) > MOST_VERTICES:
        raise SoftnessError(
            f"{group.name} has {count:,} vertices; the most is {MOST_VERTICES:,}. Lower its subdivision, or decimate it"
        )
    return Shape(group.name, [_read_part(context, obj) for obj in group.objects])


def _read_part(context: Context, obj: Object) -> Part:
    mesh, modified, origins, shown_corrections = surface_of(obj.data), None, None, None
    # A parent can deform its child too, through an armature or a lattice.
    if obj.modifiers or obj.data.shape_keys or obj.parent_type in ("ARMATURE", "LATTICE"):
        with as_shown(obj, context.evaluated_depsgraph_get()) as shown:
            modified, shown_corrections = surface_of(shown), read_corrections(shown)
            same_vertices = len(shown.vertices) == len(mesh.vertices) and np.array_equal(
                corner_vertices_of(shown), corner_vertices_of(obj.data)
            )
        if not same_vertices:
            origins = _origins(context, obj, modified.vertices)
    part = Part(
        obj.name_full,
        np.array(obj.matrix_world),
        mesh,
        modified,
        origins,
        read_corrections(obj.data),
        shown_corrections,
    )
    if not (np.isfinite(part.in_world.vertices).all() and np.isfinite(mesh.vertices).all()):
        raise SoftnessError(f"{obj.name} has vertices whose coordinates are not numbers")
    return part


def _origins(context: Context, obj: Object, shown_vertices: Floats) -> Floats:
    """Modifiers carry a rest position along with each vertex. Remeshing drops it, but does not move the surface."""
    had_rest_position = obj.add_rest_position_attribute
    obj.add_rest_position_attribute = True
    try:
        with as_shown(obj, context.evaluated_depsgraph_get()) as shown:
            rest = shown.attributes.get("rest_position")
            if rest is None or len(rest.data) != len(shown_vertices):
                return shown_vertices
            origins = read_floats(rest.data, "vector", 3).astype(float)
    finally:
        obj.add_rest_position_attribute = had_rest_position
    # Geometry that a modifier adds from elsewhere has zeros.
    return np.where(origins.any(axis=1, keepdims=True), origins, shown_vertices)

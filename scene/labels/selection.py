"""The two vertices that are selected in Edit Mode, and which of them is A."""

from operator import attrgetter
from typing import NamedTuple

import bmesh
import bpy
from bpy.types import Context, Object
from mathutils import Vector

from ...core.labels.label import Label
from ..blender.meshes import enter_object_mode

# A box around one point of an imported mesh takes a vertex for each face at its seam.
_MOST_COINCIDENT = 64


class Picked(NamedTuple):
    """A selected vertex."""

    obj: Object
    vertex: int
    position: Vector  # in the object's space

    @property
    def in_world(self) -> Vector:
        return self.obj.matrix_world @ self.position


def selected_count(context: Context) -> int:
    """How many vertices are selected in Edit Mode."""
    return sum(obj.data.total_vert_sel for obj in context.objects_in_mode_unique_data)


def picked_pair(context: Context) -> tuple[Picked, Picked] | None:
    """A and B, or None unless exactly two points are selected. A is the vertex that was clicked first.

    A box has no order, so there it is the lower number.
    """
    if context.mode != "EDIT_MESH" or not 2 <= selected_count(context) <= _MOST_COINCIDENT:
        return None
    # Each object has its own click history, but the last click makes its object the active one.
    objects = sorted(context.objects_in_mode_unique_data, key=lambda obj: (obj == context.active_object, obj.name))
    points: list[Picked] = []
    for picked in (picked for obj in objects for picked in _selected(obj)):
        tolerance = 1e-6 * picked.obj.dimensions.length
        if not any((picked.in_world - point.in_world).length <= tolerance for point in points):
            points.append(picked)
    return (points[0], points[1]) if len(points) == 2 else None


def select_pair(context: Context, label: Label) -> None:
    """Enter Edit Mode with the label's A and B selected, in that order."""
    enter_object_mode(context)
    by_name = {obj.name_full: obj for obj in context.view_layer.objects}
    ends = [(by_name[place.part], place.spot.vertex) for place in (label.a, label.b)]
    for obj, _ in ends:
        obj.hide_viewport = False
        obj.hide_set(False)
        obj.select_set(True)
    context.view_layer.objects.active = ends[1][0]
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_mode(type="VERT")
    bpy.ops.mesh.select_all(action="DESELECT")
    for obj, vertex in ends:
        edited = bmesh.from_edit_mesh(obj.data)
        edited.verts.ensure_lookup_table()
        edited.verts[vertex].select = True
        edited.select_history.add(edited.verts[vertex])
        bmesh.update_edit_mesh(obj.data, loop_triangles=False, destructive=False)


def _selected(obj: Object) -> list[Picked]:
    if not obj.data.total_vert_sel:
        return []
    edited = bmesh.from_edit_mesh(obj.data)
    history = list(edited.select_history)
    vertices = [element for element in history if isinstance(element, bmesh.types.BMVert) and element.select]
    if len(vertices) < obj.data.total_vert_sel:
        vertices += filter(attrgetter("select"), edited.verts)
    edited.verts.index_update()
    return [Picked(obj, vertex.index, vertex.co.copy()) for vertex in vertices]

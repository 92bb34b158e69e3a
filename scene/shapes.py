"""Which objects make up a shape, and its geometry."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Context, Mesh, Object, Scene

from ..core.arrays import Floats
from ..core.errors import SoftnessError
from ..core.geometry.shape import Part, Shape
from .corrections import read_corrections
from .label_ledger import read_ledger
from .meshes import as_shown, corner_vertices_of, outside_edit_mode, read_floats, surface_of

# An object's shape is its parent's, unless this property names another object, or is 0 to stand alone.
PART_OF = "softness_part_of"
# Marks an object that the add-on made to be looked at, with its role. It is no part of any shape.
STAND_IN = "softness_stand_in"


@dataclass(frozen=True)
class Group:
    """The mesh objects of one shape, by name."""

    name: str
    objects: tuple[Object, ...]

    @property
    def origin(self) -> Floats:
        return np.array(root_of(self.objects[0]).matrix_world.translation)

    @property
    def meshes(self) -> dict[Mesh, Object]:
        """Each mesh once, with the first object that uses it."""
        meshes: dict[Mesh, Object] = {}
        for obj in self.objects:
            meshes.setdefault(obj.data, obj)
        return meshes


def root_of(obj: Object) -> Object:
    chain = [obj]
    while above := chain[-1].get(PART_OF, chain[-1].parent):
        if above in chain:  # Parenting after a join can close a ring.
            return min(chain[chain.index(above) :], key=lambda member: member.name_full)
        chain.append(above)
    return chain[-1]


def groups_of(context: Context, objects: Iterable[Object]) -> list[Group]:
    """The shapes that any of the objects belong to. Hidden parts count only if labelled, or if all are hidden."""
    members: dict[Object, list[Object]] = defaultdict(list)
    roots = {root_of(obj) for obj in objects}
    for obj in context.view_layer.objects:
        if obj and obj.type == "MESH" and STAND_IN not in obj and (root := root_of(obj)) in roots:
            members[root].append(obj)
    groups = []
    for root, parts in members.items():
        counted = [obj for obj in parts if not (obj.hide_get() or obj.hide_viewport) or read_ledger(obj.data).ends]
        groups.append(Group(root.name_full, tuple(sorted(counted or parts, key=lambda obj: obj.name_full))))
    return sorted(groups, key=lambda group: group.name)


def selected_groups(context: Context) -> list[Group]:
    edited = context.objects_in_mode if context.mode == "EDIT_MESH" else ()
    if not (groups := groups_of(context, [*context.selected_objects, *edited])):
        if previews := [obj.name for obj in context.selected_objects if STAND_IN in obj]:
            raise SoftnessError(f"{previews[0]} is only a preview. Select the shape that it was made from")
        raise SoftnessError("None of the selected objects is a mesh")
    return groups


def one_selected_group(context: Context) -> Group:
    if len(groups := selected_groups(context)) > 1:
        raise SoftnessError(f"{len(groups)} shapes are selected. Select one, or press Join under Shape")
    return groups[0]


def all_groups(context: Context) -> list[Group]:
    return groups_of(context, filter(None, context.view_layer.objects))


def groups_named(context: Context, names: Sequence[str]) -> list[Group]:
    present = {group.name: group for group in all_groups(context)}
    if gone := [name for name in names if name not in present]:
        raise SoftnessError(f"{gone[0]} is no longer in the scene")
    return [present[name] for name in names]


def select_groups(context: Context, groups: Sequence[Group]) -> None:
    chosen = [obj for group in groups for obj in group.objects]
    for obj in {*context.selected_objects, *chosen}:
        obj.select_set(obj in chosen)
    if chosen:
        context.view_layer.objects.active = chosen[-1]


def stand_ins(scene: Scene, role: str) -> list[Object]:
    return [obj for obj in scene.objects if obj.get(STAND_IN) == role]


def remove_stand_ins(scene: Scene, role: str) -> None:
    meshes = {obj.data for obj in stand_ins(scene, role)}
    bpy.data.batch_remove(stand_ins(scene, role))
    bpy.data.batch_remove([mesh for mesh in meshes if not mesh.users])


def join(objects: Sequence[Object], leader: Object) -> None:
    """Make the objects' shapes one, named after the leader's."""
    root = root_of(leader)
    for other in {root_of(obj) for obj in objects} - {root}:
        other[PART_OF] = root


def split(objects: Iterable[Object]) -> None:
    """Make each object, with its children, a shape of its own."""
    for obj in objects:
        obj[PART_OF] = 0


def read_shapes(context: Context, groups: Iterable[Group]) -> list[Shape]:
    with outside_edit_mode(context):
        context.view_layer.update()
        return [Shape(group.name, [_read_part(context, obj) for obj in group.objects]) for group in groups]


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

"""Sending a shape to be simplified, and putting what comes back in the scene."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Context, Material, Mesh, Object
from mathutils import Matrix

from ...core.errors import count_of
from ...core.perception.metrics import METRICS
from ..blender.meshes import outside_edit_mode, read_ints
from ..blender.serializing import deserialize_meshes, serialize_meshes
from ..blender.side_by_side import box_corners
from ..maps.copies import baked_mesh, inherit_map
from ..shapes.groups import Group


@dataclass(frozen=True)
class Lod:
    obj: Object
    distance: float

    def line(self, metric: str, start: str) -> str:
        """The LOD in words. `start` is what its distance is measured from."""
        size = count_of(len(self.obj.data.vertices), "vertex", "vertices")
        return f"{self.obj.name}: {size}, {self.distance:.3g} from {start} by {METRICS[metric].label}"


def serialized_shape(context: Context, group: Group) -> bytes:
    """A .blend of the parts as they are shown, around the shape's origin, with one list of material slots."""
    with outside_edit_mode(context):
        depsgraph, materials = context.evaluated_depsgraph_get(), _materials(context, group)
        meshes = []
        for obj in group.objects:
            shown = obj.evaluated_get(depsgraph)
            mesh = baked_mesh(context, obj)
            mesh.transform(Matrix.Translation(-group.origin) @ obj.matrix_world)
            if obj.matrix_world.is_negative:
                mesh.flip_normals()
            _renumber_slots(mesh, [materials.index(each) for each in _slots(shown)], len(materials))
            meshes.append(mesh)
        return serialize_meshes(meshes)


def add_lods(context: Context, group: Group, made: tuple[bytes, list[float]], beside: bool) -> list[Lod]:
    """Make objects of a job's serialized meshes and distances: in a row `beside` the shape, or on it."""
    (blend, distances), first, lods = made, group.objects[0], []
    materials, sides = _materials(context, group), np.ptp(box_corners(group.objects), axis=0)
    step = sides[0] + 0.12 * np.linalg.norm(sides)
    for number, (mesh, distance) in enumerate(zip(deserialize_meshes(blend), distances, strict=True), 1):
        obj = bpy.data.objects.new(f"{group.name}_LOD{number}", mesh)
        mesh.name, obj.location = obj.name, group.origin
        obj.location.x += number * step * beside
        for slot, material in enumerate(materials):
            mesh.materials[slot] = material
        if materials == [None]:
            mesh.materials.clear()
        collections = [each for each in first.users_collection if not (each.library or each.override_library)]
        (collections or [context.scene.collection])[0].objects.link(obj)
        lods.append(Lod(obj, distance))
    context.view_layer.update()
    inherit_map(context, group, [lod.obj for lod in lods])
    return lods


def _slots(shown: Object) -> list[Material | None]:
    return [slot.material and slot.material.original for slot in shown.material_slots] or [None]


def _materials(context: Context, group: Group) -> list[Material | None]:
    depsgraph = context.evaluated_depsgraph_get()
    return list(dict.fromkeys(each for obj in group.objects for each in _slots(obj.evaluated_get(depsgraph))))


def _renumber_slots(mesh: Mesh, numbers: list[int], count: int) -> None:
    own = read_ints(mesh.polygons, "material_index").clip(max=len(numbers) - 1)
    mesh.materials.clear()
    for _ in range(count):
        mesh.materials.append(None)
    mesh.polygons.foreach_set("material_index", np.array(numbers, np.int32)[own])

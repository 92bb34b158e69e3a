"""Putting Squash and Jiggle on objects."""

import math
from collections.abc import Callable, Sequence

import bpy
import numpy as np
from bpy.types import Collection, Context, Modifier, NodeTree, Object

from ...core.arrays import transformed
from ...core.errors import SoftnessError
from ...core.geometry.surface import Surface
from ...core.maps.display import GIVING
from ..blender.node_inputs import inputs_of, set_inputs
from ..blender.side_by_side import box_corners
from ..maps.effects import EFFECT, effects_on, point_effects_at_map
from ..maps.shown import shown_scores
from .jiggle import jiggle_group
from .squash import squash_group

SQUASH, JIGGLE = "squash 1", "jiggle 1"  # with the version of the node group
# Meshes are subdivided until their soft faces are this share of the shape across, but not beyond that many faces.
_FINE, _MOST_FACES = 0.01, 40_000


def add_squash(context: Context, objects: Sequence[Object], collider: Object | Collection) -> None:
    """Have the collider dent a shape's painted objects, unless it does so already."""
    key = "Object" if isinstance(collider, Object) else "Collection"
    for obj, detail in zip(objects, _details(context, objects), strict=True):
        if all(inputs_of(each)[key] != collider for each in effects_on(obj, SQUASH)):
            values = {key: collider, "Detail": 0 if effects_on(obj, SQUASH) else detail}
            set_inputs(_added(obj, "Squash", SQUASH, squash_group), values)


def add_jiggle(obj: Object) -> None:
    """Have a painted object jiggle, unless it does so already. That comes before any Squash, whose dents must hold."""
    if not effects_on(obj, JIGGLE):
        modifier = _added(obj, "Jiggle", JIGGLE, jiggle_group)
        for squash in effects_on(obj, SQUASH)[:1]:
            obj.modifiers.move(obj.modifiers.find(modifier.name), obj.modifiers.find(squash.name))


def collider_named(name: str) -> Object | Collection:
    """The object or else the collection. For a rig or an empty, a collection of the meshes under it."""
    obj = bpy.data.objects.get(name)
    if not obj:
        if name not in bpy.data.collections:
            raise SoftnessError(f'There is no object or collection called "{name}"' if name else "Choose a collider")
        return bpy.data.collections[name]
    if _has_surface(obj):
        return obj
    if not (members := {each for each in obj.children_recursive if _has_surface(each)}):
        raise SoftnessError(f"{name} has no surface to press with. Choose a mesh, or a collection of them")
    if earlier := [each for each in bpy.data.collections if EFFECT in each and {*each.objects} == members]:
        return earlier[0]
    collection = bpy.data.collections.new(f"{name} Colliders")
    collection[EFFECT] = SQUASH
    for each in members:
        collection.objects.link(each)
    return collection


def _has_surface(obj: Object) -> bool:
    return obj.type in ("MESH", "CURVE", "FONT", "META", "SURFACE") or bool(obj.instance_collection)


def _added(obj: Object, name: str, effect: str, build: Callable[[], NodeTree]) -> Modifier:
    tree = next((each for each in bpy.data.node_groups if each.get(EFFECT) == effect and not each.library), None)
    if not tree:
        tree = build()
        tree[EFFECT] = effect
    modifier = obj.modifiers.new(name, "NODES")
    modifier.node_group, modifier.show_in_editmode = tree, False
    point_effects_at_map(obj)
    return modifier


def _details(context: Context, objects: Sequence[Object]) -> list[int]:
    """How often to subdivide each. The coarsest goes first, for as long as the shape stays light."""
    depsgraph, size = context.evaluated_depsgraph_get(), np.linalg.norm(np.ptp(box_corners(objects), axis=0))
    faces, coarseness, details = np.zeros((3, len(objects)))
    for index, obj in enumerate(objects):
        own, ((scores, _), *_) = shown_scores(obj, depsgraph)
        areas = Surface(transformed(own.vertices, np.array(obj.matrix_world)), own.triangles).face_areas
        soft = areas * (scores[own.triangles].max(axis=1) > GIVING[0])
        coarseness[index] = math.sqrt(2 * np.average(areas, weights=soft)) / size if soft.any() else 0
        faces[index] = len(obj.evaluated_get(depsgraph).data.loops) / 4
    while coarseness[index := int(coarseness.argmax())] > _FINE:
        if faces.sum() + 3 * faces[index] > _MOST_FACES:
            coarseness[index] = 0
        else:
            details[index], faces[index], coarseness[index] = (
                details[index] + 1,
                4 * faces[index],
                coarseness[index] / 2,
            )
    return [*map(int, details)]

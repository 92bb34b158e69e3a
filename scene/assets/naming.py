"""What an exported asset is called."""

import math

from ..blender.hierarchy import root_of
from ..shapes.groups import Group


def asset_name(group: Group) -> str:
    """The shape's name or, where only a rig heads it, that of its own collection or its largest mesh."""
    root = root_of(group.objects[0])
    if root.type != "ARMATURE":
        return group.name
    for collection in (each for obj in (root, *group.objects) for each in obj.users_collection):
        is_own = all(root_of(obj) == root for obj in collection.all_objects if obj.type == "MESH" and obj.visible_get())
        is_named = (
            not collection.is_embedded_data and collection.name.partition(".")[0].rstrip(" 0123456789") != "Collection"
        )
        if is_own and is_named and {*group.objects} <= {*collection.all_objects}:
            return str(collection.name)
    return str(max(group.objects, key=lambda obj: math.hypot(*obj.dimensions)).name)

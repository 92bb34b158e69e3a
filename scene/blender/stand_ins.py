"""Objects that the add-on made to be looked at."""

import bpy
from bpy.types import Object, Scene

# Marks an object that the add-on made to be looked at, with its role. It is no part of any shape.
STAND_IN = "softness_stand_in"


def stand_ins(scene: Scene, role: str) -> list[Object]:
    """The scene's preview objects that have that role."""
    return [obj for obj in scene.objects if obj.get(STAND_IN) == role]


def remove_stand_ins(scene: Scene, role: str) -> None:
    """Delete the scene's stand-in objects of that role, and the meshes that only they use."""
    meshes = {obj.data for obj in stand_ins(scene, role)}
    bpy.data.batch_remove(stand_ins(scene, role))
    bpy.data.batch_remove([mesh for mesh in meshes if not mesh.users])

"""The stack as an object beside its shape. A shape key draws the layers apart."""

import bpy
import numpy as np
from bpy.types import Context, Object, Scene

from ...core.arrays import Floats
from ...core.felt.stack_mesh import StackMesh
from ...core.geometry.surface import Surface
from ..blender.meshes import mesh_from
from ..blender.side_by_side import box_corners
from ..blender.stand_ins import STAND_IN, remove_stand_ins, stand_ins
from ..shapes.groups import Group

_ROLE = "felt stack"
_KEY = "Exploded"
_MATERIALS = {"Felt": (0.78, 0.55, 0.25, 1), "Felt, Next Layer": (0.62, 0.38, 0.15, 1), "Card": (0.1, 0.2, 0.6, 1)}


def previews_in(scene: Scene) -> list[Object]:
    return stand_ins(scene, _ROLE)


def show_stack(context: Context, group: Group, stack: StackMesh, turn: Floats) -> Object:
    """Put the stack beside its shape, in place of the last preview. `turn` stood the shape upright."""
    remove_previews(context.scene)
    vertices, step = stack.surface.vertices @ turn, stack.step @ turn
    middle = (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    mesh = mesh_from(Surface(vertices - middle, stack.surface.triangles), f"{group.name} in Felt")
    for name, colour in _MATERIALS.items():
        material = bpy.data.materials.get(f"Softness {name}") or bpy.data.materials.new(f"Softness {name}")
        material.diffuse_color, material.roughness = colour, 1
        mesh.materials.append(material)
    materials = np.where(stack.is_card, 2, stack.layers[stack.surface.triangles[:, 0]] % 2).astype(np.int32)
    mesh.attributes.new("material_index", "INT", "FACE").data.foreach_set("value", materials)

    obj = bpy.data.objects.new(mesh.name, mesh)
    obj[STAND_IN] = _ROLE
    context.scene.collection.objects.link(obj)
    # Beside the shape, and not where the layers will spread.
    aside = np.eye(3)[int(abs(step[0]) > 0.7 * np.linalg.norm(step))]
    low, high = np.sort(box_corners(group.objects) @ aside)[[0, -1]]
    obj.location = middle + aside * (high + 0.15 * (high - low) - (vertices @ aside).min())

    # A thin stack opens far enough to see into; a tall one to three times its height.
    spread = max(2, 0.8 * np.ptp(vertices, axis=0).max() / np.linalg.norm(step) / max(stack.layers.max(), 1))
    on_card = np.bincount(stack.surface.triangles[stack.is_card].ravel(), minlength=len(vertices)) > 0
    lifts = stack.layers + 0.5 * on_card
    obj.shape_key_add(name="Basis")
    exploded = vertices - middle + spread * lifts[:, None] * step
    obj.shape_key_add(name=_KEY).data.foreach_set("co", exploded.astype(np.float32).ravel())
    set_explosion(context.scene, context.scene.softness.explode)
    return obj


def set_explosion(scene: Scene, amount: float) -> None:
    """Draw the previews' layers apart, from 0 to 1."""
    for obj in previews_in(scene):
        if obj.data.shape_keys and _KEY in obj.data.shape_keys.key_blocks:
            obj.data.shape_keys.key_blocks[_KEY].value = amount


def remove_previews(scene: Scene) -> None:
    remove_stand_ins(scene, _ROLE)

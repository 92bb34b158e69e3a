"""A material that renders the map. It is linked to the object, so the mesh keeps the artist's own."""

import bpy
from bpy.types import Material, Object

from ...core.maps import COLOR

_NAME = "Softness Map"
# On an object that wears it: by slot, the object's own material from before, or "" for none, or 0 for the mesh's.
_BEFORE = "softness_slots"
_ADDED = "added"


def wears_map(obj: Object) -> bool:
    return _BEFORE in obj


def put_on(obj: Object) -> None:
    if wears_map(obj):
        return
    before: dict[str, object] = {}
    if not obj.material_slots:
        obj.data.materials.append(None)
        before[_ADDED] = 1
    for index, slot in enumerate(obj.material_slots):
        before[str(index)] = (slot.material or "") if slot.link == "OBJECT" else 0
        slot.link = "OBJECT"
        slot.material = _material()
    obj[_BEFORE] = before


def take_off(obj: Object) -> None:
    """A slot that the artist has changed in the meantime stays as they left it."""
    if not wears_map(obj):
        return
    before = obj[_BEFORE]
    for index, slot in enumerate(obj.material_slots):
        if slot.material and _NAME in slot.material:
            earlier = before.get(str(index), 0)
            slot.material = earlier or None
            slot.link = "DATA" if earlier == 0 else "OBJECT"
    added = _ADDED in before
    del obj[_BEFORE]
    sharing = [each for each in bpy.data.objects if each.data == obj.data] if added else []
    if wearing := [each for each in sharing if wears_map(each)]:
        wearing[0][_BEFORE][_ADDED] = 1  # The slot is the mesh's, so the last to take the map off removes it.
    elif added and all([slot.material for slot in each.material_slots] == [None] for each in sharing):
        obj.data.materials.clear()


def remove_material() -> None:
    bpy.data.batch_remove([each for each in bpy.data.materials if _NAME in each and not each.users])


def _material() -> Material:
    if found := [each for each in bpy.data.materials if _NAME in each and not each.library]:
        return found[0]
    material = bpy.data.materials.new(_NAME)
    material[_NAME] = True
    if not material.node_tree:  # Blender 4 starts a material without nodes.
        material.use_nodes = True
    nodes = material.node_tree.nodes
    shader, colours = next(node for node in nodes if node.type == "BSDF_PRINCIPLED"), nodes.new("ShaderNodeVertexColor")
    colours.layer_name, colours.location = COLOR, (-250, 250)
    shader.inputs["Roughness"].default_value = 0.9
    material.node_tree.links.new(colours.outputs["Color"], shader.inputs["Base Color"])
    return material

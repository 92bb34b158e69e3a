"""A material that renders the map. It is linked to the object, so the mesh keeps the artist's own.

There is one for each of the artist's, so that a join of objects that wear them keeps their slots apart.
"""

import bpy
from bpy.types import Material, MaterialSlot, Node, Object

from ...core.maps.display import COLOR
from ..blender.attributes import public_name
from ..shapes.appearance import IN_PLACE_OF, MAP_MATERIAL

# On an object that wears it: by slot, the object's own material from before, or "" for none, or 0 for the mesh's.
_BEFORE = "softness_slots"
_ADDED = "added"


def wears_map(obj: Object) -> bool:
    """Whether the object has the map's material on."""
    return _BEFORE in obj or any(map(_is_map, obj.material_slots))


def put_on(obj: Object) -> None:
    """Put the map's material in each of the object's slots, and note what they had."""
    take_off(obj)
    before: dict[str, object] = {}
    if not obj.material_slots:
        obj.data.materials.append(None)
        before[_ADDED] = 1
    attribute = public_name(obj.data, COLOR) or COLOR
    for index, slot in enumerate(obj.material_slots):
        own = slot.material
        before[str(index)] = (own or "") if slot.link == "OBJECT" else 0
        slot.link = "OBJECT"
        slot.material = _material(attribute, own)
    obj[_BEFORE] = before


def follow_map(obj: Object) -> None:
    """Point the map's material at the colour attribute, which a Paint may have given another name."""
    if worn := [slot for slot in obj.material_slots if _is_map(slot) and not obj.library]:
        attribute = public_name(obj.data, COLOR) or COLOR
        for slot in worn:
            slot.material = _material(attribute, slot.material.get(IN_PLACE_OF))


def take_off(obj: Object) -> None:
    """Put the object's own materials back. A slot that the artist has changed meanwhile stays as they left it."""
    before = obj.get(_BEFORE, {})
    for index, slot in enumerate(obj.material_slots):
        if _is_map(slot) and slot.link == "DATA":  # A join has put it on the mesh.
            slot.material = slot.material.get(IN_PLACE_OF)
        elif _is_map(slot):
            earlier = before.get(str(index), 0)
            slot.material = earlier or None
            slot.link = "DATA" if earlier == 0 else "OBJECT"
    if _BEFORE not in obj:
        return
    added = _ADDED in before
    del obj[_BEFORE]
    sharing = [each for each in bpy.data.objects if each.data == obj.data] if added else []
    if wearing := [each for each in sharing if _BEFORE in each]:
        wearing[0][_BEFORE][_ADDED] = 1  # The slot is the mesh's, so the last to take the map off removes it.
    elif added and all([slot.material for slot in each.material_slots] == [None] for each in sharing):
        obj.data.materials.clear()


def remove_material() -> None:
    """Delete the map's materials that nothing uses."""
    bpy.data.batch_remove([each for each in bpy.data.materials if MAP_MATERIAL in each and not each.users])


def upgrade() -> None:
    """Replace the node in Softness 0.1.0's material, which reads only vertex colours."""
    for material in (each for each in bpy.data.materials if MAP_MATERIAL in each and each.node_tree):
        for node in [node for node in material.node_tree.nodes if getattr(node, "layer_name", "") == COLOR]:
            colours = _colours_node(material, COLOR)
            for link in node.outputs["Color"].links:
                material.node_tree.links.new(colours.outputs["Color"], link.to_socket)
            material.node_tree.nodes.remove(node)


def _is_map(slot: MaterialSlot) -> bool:
    return bool(slot.material) and MAP_MATERIAL in slot.material


def _material(attribute: str, in_place_of: Material | None) -> Material:
    for each in bpy.data.materials:
        nodes = each.node_tree.nodes if MAP_MATERIAL in each and not each.library and each.node_tree else ()
        reads_attribute = any(getattr(node, "attribute_name", "") == attribute for node in nodes)
        if reads_attribute and each.get(IN_PLACE_OF) == in_place_of:
            return each
    material = bpy.data.materials.new(MAP_MATERIAL)
    material[MAP_MATERIAL] = True
    if in_place_of:
        material[IN_PLACE_OF] = in_place_of
    if not material.node_tree:  # Blender 4 starts a material without nodes.
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Roughness"].default_value = 0.9
    material.node_tree.links.new(_colours_node(material, attribute).outputs["Color"], shader.inputs["Base Color"])
    return material


def _colours_node(material: Material, attribute: str) -> Node:
    node = material.node_tree.nodes.new("ShaderNodeAttribute")
    node.attribute_name, node.location = attribute, (-250, 250)
    return node

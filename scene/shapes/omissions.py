"""Geometry that the viewport shows and a shape cannot hold: curves, text and instances."""

from collections.abc import Collection
from itertools import pairwise

import bpy
from bpy.types import Context, NodeTree, Object

_KINDS = {
    "CURVE": "a curve",
    "CURVES": "hair or curves",
    "FONT": "text",
    "META": "a metaball",
    "POINTCLOUD": "a point cloud",
    "SURFACE": "a NURBS surface",
}


def omitted_from(context: Context, objects: Collection[Object]) -> list[str]:
    """For each of the visible objects that has such geometry: what it is, and how to make it count."""
    shown = sorted((obj for obj in objects if obj.visible_get()), key=lambda obj: obj.name_full)
    omitted = [f"{obj.name} is {_KINDS[obj.type]}. Use Object > Convert > Mesh" for obj in shown if obj.type in _KINDS]
    instancers = _instancers(context, [obj for obj in shown if obj.type not in _KINDS])
    for obj in (obj for obj in shown if obj in instancers):
        remedy = "Add a Realize Instances node" if _has_nodes(obj) else "Use Object > Apply > Make Instances Real"
        omitted.append(f"{obj.name} shows instances. {remedy}")
    return omitted


def make_real(context: Context) -> None:
    """Turn the visible curves, text and instances into meshes. For a file that is open only to be read."""

    def select(objects: Collection[Object]) -> bool:
        for obj in context.view_layer.objects:
            obj.hide_select = False
            obj.select_set(obj in objects)
        context.view_layer.objects.active = next(iter(objects), None)
        return bool(objects)

    if instancers := _instancers(context, [obj for obj in context.visible_objects if obj.type not in _KINDS]):
        bpy.ops.object.make_local(type="ALL")
        for obj in filter(_has_nodes, instancers):
            obj.modifiers.new("Realize", "NODES").node_group = _realizer()
        if select(_instancers(context, [*instancers])):
            bpy.ops.object.duplicates_make_real(use_base_parent=True)
    if any(obj.type in _KINDS for obj in context.visible_objects):
        bpy.ops.object.make_local(type="ALL")
        if select([obj for obj in context.visible_objects if obj.type in ("CURVE", "FONT", "META", "SURFACE")]):
            bpy.ops.object.convert(target="MESH")
    context.view_layer.update()


def _has_nodes(obj: Object) -> bool:
    return any(modifier.type == "NODES" for modifier in obj.modifiers)


def _realizer() -> NodeTree:
    tree = bpy.data.node_groups.new("Realize", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    nodes = [tree.nodes.new(kind) for kind in ("NodeGroupInput", "GeometryNodeRealizeInstances", "NodeGroupOutput")]
    for source, target in pairwise(nodes):
        tree.links.new(source.outputs[0], target.inputs[0])
    return tree


def _instancers(context: Context, objects: list[Object]) -> set[Object]:
    # Going through a scene's instances is slow, and most objects plainly have none.
    able = {
        obj
        for obj in objects
        if obj.instance_type != "NONE" or any(each.type in ("NODES", "PARTICLE_SYSTEM") for each in obj.modifiers)
    }
    found = set()
    for instance in context.evaluated_depsgraph_get().object_instances if able else ():
        if instance.is_instance and instance.object.type == "MESH" and instance.parent.original in able:
            found.add(instance.parent.original)
            if found == able:
                break
    return found

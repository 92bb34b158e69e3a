"""The inputs of a Geometry Nodes modifier, and the nodes behind them."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Modifier, Node, NodeTree


def inputs_of(modifier: Modifier) -> dict[str, Any]:
    """Each input's value by its name, or the attribute's name where it reads one."""
    found = {}
    for name, key in _keys(modifier).items():
        if hasattr(modifier, "properties"):  # Blender 5.2
            socket = getattr(modifier.properties.inputs, key, None)
            reads = getattr(socket, "type", "") == "ATTRIBUTE"
            found[name] = getattr(socket, "attribute_name" if reads else "value", None)
        else:
            found[name] = modifier.get(f"{key}_attribute_name" if modifier.get(f"{key}_use_attribute") else key)
    return found


def set_inputs(modifier: Modifier, values: dict[str, Any]) -> None:
    """Set inputs by their names."""
    keys = _keys(modifier)
    for name, value in values.items():
        if hasattr(modifier, "properties"):
            getattr(modifier.properties.inputs, keys[name]).value = value
        else:
            modifier[keys[name]] = value
    modifier.id_data.update_tag()


def nodes_in(tree: NodeTree | None) -> Iterator[Node]:
    """Those of the tree and of the groups in it, each group once."""
    waiting, seen = [tree] if tree else [], {tree}
    while waiting:
        for node in waiting.pop().nodes:
            yield node
            if (inner := getattr(node, "node_tree", None)) and inner not in seen:
                seen.add(inner)
                waiting.append(inner)


def _keys(modifier: Modifier) -> dict[str, str]:
    items = modifier.node_group.interface.items_tree if modifier.node_group else ()
    return {each.name: each.identifier for each in items if each.item_type == "SOCKET" and each.in_out == "INPUT"}

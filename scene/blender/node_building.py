"""Writing a Geometry Nodes group as formulas."""

from collections import Counter
from typing import Any

import bpy
from bpy.types import Node, NodeSocket, NodeTree

_COLUMN, _ROW = 220, 260


class Field:
    """An output socket. Arithmetic on it adds Math nodes, or Vector Math nodes if either side is a vector."""

    def __init__(self, group: "Group", socket: NodeSocket) -> None:
        self.group, self.socket = group, socket

    def __add__(self, other: Any) -> "Field":
        return self.math("ADD", other)

    def __sub__(self, other: Any) -> "Field":
        return self.math("SUBTRACT", other)

    def __mul__(self, other: Any) -> "Field":
        return self.math("MULTIPLY", other)

    def __truediv__(self, other: Any) -> "Field":
        return self.math("DIVIDE", other)

    def __rsub__(self, other: float) -> "Field":
        return self * -1 + other

    def __lt__(self, other: Any) -> "Field":
        return self.math("LESS_THAN", other)

    def __gt__(self, other: Any) -> "Field":
        return self.math("GREATER_THAN", other)

    __radd__, __rmul__ = __add__, __mul__

    def math(self, operation: str, *others: Any) -> "Field":
        """By the name of either node's operation, such as "LENGTH" or "EXPONENT"."""
        is_vector = any(isinstance(each, Field) and each.socket.type == "VECTOR" for each in (self, *others))
        kind = "ShaderNodeVectorMath" if is_vector else "ShaderNodeMath"
        values = [(each,) * 3 if is_vector and isinstance(each, int | float) else each for each in others]
        return self.group.node(kind, self, *values, operation=operation)[0]

    def dot(self, other: "Field") -> "Field":
        return self.math("DOT_PRODUCT", other)

    def between(self, low: Any, high: Any, smooth: bool = False) -> "Field":
        """From 0 at `low` to 1 at `high`, and no further."""
        way = "SMOOTHSTEP" if smooth else "LINEAR"
        return self.group.node("ShaderNodeMapRange", self, low, high, interpolation_type=way)[0]

    def choose(self, if_true: "Field", otherwise: "Field") -> "Field":
        kind = {"VALUE": "FLOAT"}.get(if_true.socket.type, if_true.socket.type)
        return self.group.node("Switch", self, otherwise, if_true, input_type=kind)[0]


class Outputs:
    """A node's outputs, by name or by their place among those in use."""

    def __init__(self, group: "Group", node: Node) -> None:
        self.group, self.node = group, node

    def __getitem__(self, key: int | str) -> Field:
        return Field(self.group, _socket(self.node.outputs, key))

    def feed(self, *values: Any, **named: Any) -> "Outputs":
        """Link or set the node's inputs, by place and by name. None leaves one as it is."""
        given: list[tuple[int | str, Any]] = [*enumerate(values), *named.items()]
        for key, value in given:
            if isinstance(value, Field):
                self.group.tree.links.new(value.socket, _socket(self.node.inputs, key))
            elif value is not None:
                _socket(self.node.inputs, key).default_value = value
        return self


class Group:
    """A modifier's node group while it is being built."""

    def __init__(self, name: str, description: str) -> None:
        self.tree: NodeTree = bpy.data.node_groups.new(name, "GeometryNodeTree")
        self.tree.is_modifier, self.tree.description = True, description
        self._inputs = self.node("NodeGroupInput")
        self.geometry = self.input("Geometry", "Geometry")

    def input(self, name: str, kind: str, **settings: Any) -> Field:
        """A new input of the group. `settings` are its socket's, such as `default_value`."""
        socket = self.tree.interface.new_socket(name, socket_type=f"NodeSocket{kind}")
        for key, value in settings.items():
            setattr(socket, key, value)
        return self._inputs[name]

    def node(self, kind: str, *values: Any, **named: Any) -> Outputs:
        """A new node. A keyword that starts with a capital is an input, and any other is a setting."""
        node = self.tree.nodes.new(kind if "Node" in kind else f"GeometryNode{kind}")
        for key in [key for key in named if key.islower()]:
            setattr(node, key, named.pop(key))
        return Outputs(self, node).feed(*values, **named)

    def zone(self, kind: str) -> tuple[Outputs, Outputs]:
        """The two ends of a "Repeat" or a "Simulation" zone."""
        start, end = self.node(f"{kind}Input"), self.node(f"{kind}Output")
        start.node.pair_with_output(end.node)
        return start, end

    def finish(self, geometry: Field) -> NodeTree:
        """Give the group its output, and lay its nodes out in columns for whoever opens it."""
        self.tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        self.node("NodeGroupOutput", geometry)
        columns, rows = dict.fromkeys(self.tree.nodes, 0), Counter[int]()
        for link in self.tree.links:
            columns[link.to_node] = max(columns[link.to_node], columns[link.from_node] + 1)
        for node, column in columns.items():
            node.location = _COLUMN * column, -_ROW * rows[column]
            rows[column] += 1
        return self.tree


def _socket(sockets: Any, key: int | str) -> NodeSocket:
    in_use = [each for each in sockets if each.enabled]
    return in_use[key] if isinstance(key, int) else {each.name.replace(" ", "_"): each for each in in_use}[key]

"""Cutting a material's node tree down to the few operations that tell of softness."""

import bpy
import numpy as np
from bpy.types import Material as BlenderMaterial
from bpy.types import Node as BlenderNode
from bpy.types import NodeSocket

from ...core.geometry.appearance import Node
from .textures import Tile

UV, COLOURS = "uv:", "colours:"  # before a layer's name, which is empty for the one that is rendered

_PRINCIPLED = "Base Color", "Roughness", "Metallic", "Transmission Weight", "Alpha", "Sheen Weight"
_MATTE, _UNSEEN = (0.9, 0, 0, 1, 0), (0.5, 0, 0, 0, 0)
# By shader: its roughness, metallic, transmission, alpha and sheen. None is for its own Roughness.
_SHADERS: dict[str, tuple[float | None, ...]] = {
    **dict.fromkeys(("BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC"), (None, 1, 0, 1, 0)),
    **dict.fromkeys(("BSDF_GLASS", "BSDF_REFRACTION"), (None, 0, 1, 1, 0)),
    **dict.fromkeys(("BSDF_SHEEN", "BSDF_VELVET", "BSDF_HAIR", "BSDF_HAIR_PRINCIPLED"), (1, 0, 0, 1, 1)),
    **dict.fromkeys(("BSDF_TRANSPARENT", "HOLDOUT"), _UNSEEN),
}
_RAMP_STEPS, _DEEPEST = 33, 100

# The group nodes that a node lies in, outermost first.
Nesting = tuple[BlenderNode, ...]


class Compiler:
    """Makes the `nodes` for one material, and finds the `images` that they read, by name.

    A procedural texture gives its middle value. Any other node that is not known passes on its first input.
    """

    def __init__(self, material: BlenderMaterial) -> None:
        self.nodes: list[Node] = []
        self.images: dict[str, Tile] = {}
        self._done: dict[tuple[NodeSocket, Nesting], int] = {}
        self._depth = 0
        tree = material.node_tree if bpy.app.version >= (5, 0) or material.use_nodes else None
        outputs = [tree.get_output_node(target) for target in ("ALL", "CYCLES", "EEVEE")] if tree else []
        surface = next((each.inputs["Surface"] for each in outputs if each and each.inputs["Surface"].is_linked), None)
        if surface:
            last = self._shader(surface, ())
            self.nodes.append(self.nodes[last])
        else:
            others = material.roughness, material.metallic, 0, material.diffuse_color[3], 0
            self._add("bsdf", self._constant(*material.diffuse_color), *map(self._constant, others))

    def _add(self, operation: str, *inputs: int, setting: object = None) -> int:
        self.nodes.append(Node(operation, inputs, setting))
        return len(self.nodes) - 1

    def _constant(self, *values: float) -> int:
        return self._add("constant", setting=[round(float(each), 5) for each in values])

    def _shader(self, socket: NodeSocket, nesting: Nesting) -> int:
        """A colour that is plugged in as a shader is a matte one."""
        number = self._value(socket, nesting)
        if self.nodes[number].operation in ("bsdf", "mix"):
            return number
        return self._add("bsdf", number, *map(self._constant, _MATTE))

    def _value(self, socket: NodeSocket, nesting: Nesting) -> int:
        """The number of the node that gives an input its value."""
        link = (
            next((each for each in socket.links if each.is_valid and not each.is_muted), None)
            if socket.is_linked
            else None
        )
        if not link or self._depth > _DEEPEST:
            return self._default(socket)
        if (key := (link.from_socket, nesting)) not in self._done:
            self._depth += 1
            self._done[key] = self._output(link.from_node, link.from_socket, nesting)
            self._depth -= 1
        number = self._done[key]
        # Blender draws a shader that is plugged in as a colour in red, and ignores it.
        is_misplaced = socket.type != "SHADER" and self.nodes[number].operation in ("bsdf", "mix")
        return self._default(socket) if is_misplaced else number

    def _default(self, socket: NodeSocket) -> int:
        if socket.type == "SHADER":
            return self._add("bsdf", self._constant(0.5), *map(self._constant, _UNSEEN))
        return (
            self._constant(*np.ravel(socket.default_value))
            if socket.type in ("RGBA", "VALUE", "VECTOR", "INT", "BOOLEAN")
            else self._constant(0.5)
        )

    def _output(self, node: BlenderNode, output: NodeSocket, nesting: Nesting) -> int:
        inputs = [each for each in node.inputs if each.enabled]

        def value(socket: NodeSocket) -> int:
            return self._value(socket, nesting)

        if node.mute:
            through = next((link.from_socket for link in node.internal_links if link.to_socket == output), None)
            return value(through) if through else self._default(output)
        match node.type:
            case "GROUP" if node.node_tree:
                ends = [each for each in node.node_tree.nodes if each.type == "GROUP_OUTPUT" and each.is_active_output]
                inner = [each for end in ends for each in end.inputs if each.identifier == output.identifier]
                return self._value(inner[0], (*nesting, node)) if inner else self._default(output)
            case "GROUP_INPUT" if nesting:
                outer = [each for each in nesting[-1].inputs if each.identifier == output.identifier]
                return self._value(outer[0], nesting[:-1]) if outer else self._default(output)
            case "REROUTE":
                return value(inputs[0])
            case "BSDF_PRINCIPLED":
                return self._add("bsdf", *(value(node.inputs[name]) for name in _PRINCIPLED))
            case "MIX_SHADER" | "ADD_SHADER":
                share = value(inputs[0]) if node.type == "MIX_SHADER" else self._constant(0.5)
                return self._add("mix", share, *(self._shader(each, nesting) for each in inputs[-2:]))
            case _ if output.type == "SHADER":
                colour = next((value(each) for each in inputs if each.type == "RGBA"), None)
                others = [
                    value(node.inputs["Roughness"]) if each is None else self._constant(each)
                    for each in _SHADERS.get(node.type, _MATTE)
                ]
                return self._add("bsdf", self._constant(0.5) if colour is None else colour, *others)
            case "MIX" | "MIX_RGB":
                mode = node.blend_type if output.type == "RGBA" else "MIX"
                return self._add("blend", *map(value, inputs[:3]), setting=mode)
            case "MATH" if len(inputs) > 1:
                return self._add("blend", self._constant(1), *map(value, inputs[:2]), setting=node.operation)
            case "INVERT":
                inverse = self._add("blend", *(self._constant(1),) * 2, value(inputs[1]), setting="SUBTRACT")
                return self._add("blend", *map(value, inputs[:2]), inverse, setting="MIX")
            case "VALTORGB":
                steps = [list(node.color_ramp.evaluate(each)) for each in np.linspace(0, 1, _RAMP_STEPS)]
                return self._with_alpha(self._add("ramp", value(inputs[0]), setting=steps), output)
            case "SEPARATE_COLOR" | "SEPRGB" | "SEPXYZ":
                return self._add("channel", value(inputs[0]), setting=[*node.outputs].index(output))
            case "RGB" | "VALUE":
                return self._default(output)
            case "SHADERTORGB":
                return self._constant(0.5)
        return self._source(node, output, inputs, nesting)

    def _source(self, node: BlenderNode, output: NodeSocket, inputs: list[NodeSocket], nesting: Nesting) -> int:
        """For textures, coordinates and attributes."""
        match node.type:
            case "TEX_IMAGE" if node.image:
                place = self._value(inputs[0], nesting) if inputs[0].is_linked else self._add("layer", setting=UV)
                return self._with_alpha(self._image(node, place), output)
            case "TEX_CHECKER" | "TEX_BRICK" if output.type == "RGBA":
                colours = (self._value(each, nesting) for each in inputs[1:3])
                return self._add("blend", self._constant(0.5), *colours, setting="MIX")
            case "UVMAP" | "TEX_COORD" if output.name == "UV":
                return self._add("layer", setting=UV + getattr(node, "uv_map", ""))
            case "VERTEX_COLOR" | "ATTRIBUTE":
                name = node.layer_name if node.type == "VERTEX_COLOR" else node.attribute_name
                if output.name == "Vector":
                    return self._add("layer", setting=UV + name)
                return self._with_alpha(self._add("layer", self._constant(1), setting=COLOURS + name), output)
            case "MAPPING":
                given = {each.name: each.default_value for each in inputs}
                (x, y, _), turn, (wide, high, _) = (
                    given.get("Location", (0, 0, 0)),
                    given["Rotation"][2],
                    given["Scale"],
                )
                cosine, sine = float(np.cos(turn)), float(np.sin(turn))
                matrix = [[wide * cosine, wide * sine], [-high * sine, high * cosine], [x, y]]
                return self._add("mapping", self._value(inputs[0], nesting), setting=matrix)
        if output.name == "Alpha":
            return self._constant(1)
        alike = [each for each in inputs if each.type == output.type and not node.type.startswith("TEX_")]
        passed = next((each for each in alike if each.is_linked), alike[0] if alike and output.type == "RGBA" else None)
        return self._value(passed, nesting) if passed else self._constant(0.5)

    def _image(self, node: BlenderNode, place: int) -> int:
        """The first UDIM tile also serves wherever there is no other."""
        image, result = node.image, None
        for number in [each.number for each in image.tiles] if image.source == "TILED" else [1001]:
            self.images[name := f"{image.name_full} {number}"] = Tile(image, number)
            colour = self._add("image", place, setting=(name, node.extension != "EXTEND" or image.source == "TILED"))
            result = colour if result is None else self._add("tile", place, colour, result, setting=number)
        return self._constant(0.5) if result is None else result

    def _with_alpha(self, colour: int, output: NodeSocket) -> int:
        return self._add("channel", colour, setting=3) if output.name == "Alpha" else colour

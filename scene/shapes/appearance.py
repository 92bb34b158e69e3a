"""Reading objects' materials, textures and names."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from bpy.types import Attribute, Mesh, Object
from bpy.types import Material as BlenderMaterial

from ...core.arrays import Floats, Ints
from ...core.geometry.appearance import MATERIALS, NAMES, Material, Node, ObjectAppearance, Texture
from ...core.maps.display import COLOR
from ..blender.meshes import read_floats, read_ints, triangles_of
from .shaders import COLOURS, UV, Compiler
from .textures import Tile, read_texture, tile_key

# Marks the material that renders a map, and points at the artist's that it stands in for.
MAP_MATERIAL, IN_PLACE_OF = "Softness Map", "softness_in_place_of"
# On a mesh whose vertex colours are the map: the names of the active and the rendered ones from before.
COLOURS_BEFORE = "softness_colours_before"

_PLAIN_COLOURS = [
    Node("layer", (), COLOURS),
    *(Node("constant", (), [value]) for value in (0.5, 0, 1)),
    Node("bsdf", (0, 1, 2, 2, 3, 2)),
]


class AppearanceReader:
    """Reads what the cues need, and each material and image only once. Without `pixels` it is safe while drawing."""

    def __init__(self, cues: Collection[str], pixels: bool = True) -> None:
        self._cues, self._pixels = cues, pixels
        self._materials: dict[BlenderMaterial, Material] = {}
        self._textures: dict[Tile, Texture] = {}

    def __call__(self, shown: Object) -> ObjectAppearance:
        """That of an evaluated object, or of an original without its modifiers. Not in Edit Mode."""
        obj, mesh, materials = shown.original, shown.data, self.materials(shown)
        face_materials = triangle_slots(mesh, len(materials))
        wanted = {
            node.setting
            for slot in np.flatnonzero(np.bincount(face_materials))
            for node in materials[slot].nodes
            if node.operation == "layer"
        }
        layers = {name: layer for name in sorted(wanted) if (layer := _layer(obj, mesh, name)) is not None}
        return ObjectAppearance(self.names(obj), materials, face_materials, layers)

    def names(self, obj: Object) -> list[str]:
        names = [obj.name, obj.data.name]
        while obj := obj.parent:
            names.append(obj.name)
        return names if NAMES in self._cues else []

    def materials(self, shown: Object) -> list[Material]:
        """One for each slot, and at least one. Where there is none, vertex colours stand for it."""
        if not {MATERIALS, NAMES} & {*self._cues}:
            return [Material()]
        worn = artists_materials(shown)
        has_colours = MATERIALS in self._cues and _colours_name(shown.original, shown.data)
        plain = Material(COLOURS, _PLAIN_COLOURS) if has_colours else Material()
        return [self._material(each) if each else plain for each in worn or [None]]

    def _material(self, material: BlenderMaterial) -> Material:
        if material not in self._materials:
            compiled, read = Compiler(material), Material()
            if MATERIALS in self._cues:
                textures = {name: self._texture(image) for name, image in compiled.images.items()}
                read = Material(material.name_full, compiled.nodes, textures)
            if NAMES in self._cues:
                read = replace(
                    read,
                    name=material.name,
                    image_names=" ".join(dict.fromkeys(each.image.name for each in compiled.images.values())),
                )
            self._materials[material] = read
        return self._materials[material]

    def _texture(self, tile: Tile) -> Texture:
        if tile not in self._textures:
            self._textures[tile] = read_texture(tile) if self._pixels else Texture(tile_key(tile), np.empty(0), True)
        return self._textures[tile]


def artists_materials(obj: Object) -> list[BlenderMaterial | None]:
    """By slot. Where the map's material is on, the one that it stands in for."""
    worn = [slot.material and slot.material.original for slot in obj.material_slots]
    return [each.get(IN_PLACE_OF) if each and MAP_MATERIAL in each else each for each in worn]


def triangle_slots(mesh: Mesh, count: int) -> Ints:
    """(T,): which of that many material slots each triangle wears."""
    if count > 1 and (indices := mesh.attributes.get("material_index")) and indices.domain == "FACE":
        return read_ints(indices.data, "value")[read_ints(mesh.loop_triangle_polygons, "value")].clip(0, count - 1)
    return np.zeros(len(mesh.loop_triangles), np.int32)


def _colours_name(obj: Object, mesh: Mesh) -> str:
    """The artist's rendered vertex colours. A map's own are never a cue."""
    names = [each.name for each in mesh.color_attributes if not each.name.startswith(COLOR) and not _is_blank(each)]
    rendered = obj.data.get(COLOURS_BEFORE, {}).get("rendered", mesh.attributes.default_color_name)
    return rendered if rendered in names else next(iter(names), "")


def _is_blank(colours: Attribute) -> bool:
    """Merely entering Vertex Paint Mode gives a mesh white ones."""
    some = range(0, len(colours.data), 1 + len(colours.data) // 16)
    return (
        all(min(colours.data[each].color) == 1 for each in some) and (read_floats(colours.data, "color", 4) == 1).all()
    )


def _layer(obj: Object, mesh: Mesh, name: str) -> Floats | None:
    """(T, 3, 2 or 4), or None if the mesh has no such UV map or colours."""
    if name.startswith(UV):
        rendered = next((each for each in mesh.uv_layers if each.active_render), None)
        uvs = mesh.uv_layers.get(name.removeprefix(UV), rendered)
        return (
            read_floats(uvs.uv, "vector", 2).take(read_ints(mesh.loop_triangles, "loops", 3), axis=0) if uvs else None
        )
    colours = mesh.color_attributes.get(name.removeprefix(COLOURS) or _colours_name(obj, mesh))
    if not colours or colours.name.startswith(COLOR):
        return None
    corners = read_ints(mesh.loop_triangles, "loops", 3) if colours.domain == "CORNER" else triangles_of(mesh)
    return read_floats(colours.data, "color", 4).astype(np.float16).take(corners, axis=0)

"""Keeping the map's colours out of the artist's glTF exports.

The exporter writes every colour attribute, active or not, and the first one tints a mesh without a material.
"""

import bpy
from bpy.types import Mesh

from ..core.maps import COLOR
from . import maps
from .attributes import remove_attributes


def hide_colours() -> None:
    for mesh in bpy.data.meshes:
        if maps.RECORD in mesh and not mesh.library and not mesh.is_editmode and not _artist_uses_colours(mesh):
            remove_attributes(mesh, [COLOR])


def restore_colours() -> None:
    for mesh in bpy.data.meshes:
        if COLOR not in mesh.attributes:
            maps.restyle(mesh, bpy.context.scene.softness)


def _artist_uses_colours(mesh: Mesh) -> bool:
    trees = [material.node_tree for material in bpy.data.materials if material.node_tree]
    return COLOR in (mesh.attributes.active_color_name, mesh.attributes.default_color_name) or any(
        COLOR in (getattr(node, "layer_name", ""), getattr(node, "attribute_name", ""))
        for tree in [*trees, *bpy.data.node_groups]
        for node in tree.nodes
    )

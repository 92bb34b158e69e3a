"""Keeping the modifiers that read a map in step with it."""

import numpy as np
from bpy.types import Modifier, Object

from ...core.arrays import transformed
from ...core.geometry.surface import Surface
from ...core.maps.display import SCORE, SOFTNESS
from ...core.maps.holding import distances_from_rigid
from ..blender.attributes import active_attributes_kept, public_name, read_own, write_attribute
from ..blender.meshes import surface_of
from ..blender.node_inputs import inputs_of, set_inputs
from ..shapes.groups import Group
from ..shapes.motion import rest_matrix
from .maps import FROM_RIGID, absolute_range, is_painted, scale_ranges_of

# On a node group of ours, which effect it is. Its input of this name has the attribute that it goes by.
EFFECT, MAP_INPUT = "softness_effect", "Map"


def effects_on(obj: Object, effect: str | None = None) -> list[Modifier]:
    """The object's Squash and Jiggle modifiers, or those of one effect."""
    ours = [each for each in obj.modifiers if each.type == "NODES" and each.node_group and EFFECT in each.node_group]
    return [each for each in ours if effect in (None, each.node_group[EFFECT])]


def note_what_holds(group: Group, anew: bool = False) -> None:
    """Write how far each vertex of a painted shape is from a rigid part: `anew`, or else only if it has been."""
    if not (anew or any(FROM_RIGID in mesh.attributes for mesh in group.meshes)):
        return
    objects = [obj for obj in group.objects if obj.data.vertices and is_painted(obj.data)]
    own = [surface_of(obj.data) for obj in objects]
    if not own:
        return
    placed = (
        Surface(transformed(each.vertices, rest_matrix(obj)), each.triangles)
        for obj, each in zip(objects, own, strict=True)
    )
    softness = [absolute_range(obj.data)(read_own(obj.data, SCORE)) for obj in objects]
    distances = distances_from_rigid(Surface.joined([*placed]), np.concatenate(softness)).astype(np.float32)
    for obj, values in zip(objects, np.split(distances, np.cumsum([*map(len, softness)])), strict=False):
        with active_attributes_kept(obj.data):
            write_attribute(obj.data, FROM_RIGID, "FLOAT", values)
        obj.data.update_tag()


def point_effects_at_map(obj: Object) -> None:
    """A measure that gives only an order has its 0 to 1 in another attribute. One of the artist's own choice stays."""
    for modifier in effects_on(obj) if not obj.library else ():
        name = SCORE if scale_ranges_of(obj.data)[0].absolute else SOFTNESS
        name, present = public_name(obj.data, name) or name, inputs_of(modifier).get(MAP_INPUT, "")
        if present != name and present.partition(".")[0] in (SCORE, SOFTNESS):
            set_inputs(modifier, {MAP_INPUT: name})

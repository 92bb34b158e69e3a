"""Keeping the modifiers that read a map pointed at it."""

from bpy.types import Modifier, Object

from ...core.maps.display import SCORE, SOFTNESS
from ..blender.attributes import public_name
from ..blender.node_inputs import inputs_of, set_inputs
from .maps import scale_ranges_of

# On a node group of ours, which effect it is. Its input of this name has the attribute that it goes by.
EFFECT, MAP_INPUT = "softness_effect", "Map"


def effects_on(obj: Object, effect: str | None = None) -> list[Modifier]:
    """The object's Squash and Jiggle modifiers, or those of one effect."""
    ours = [each for each in obj.modifiers if each.type == "NODES" and each.node_group and EFFECT in each.node_group]
    return [each for each in ours if effect in (None, each.node_group[EFFECT])]


def point_effects_at_map(obj: Object) -> None:
    """A measure that gives only an order has its 0 to 1 in another attribute. One of the artist's own choice stays."""
    for modifier in effects_on(obj) if not obj.library else ():
        name = SCORE if scale_ranges_of(obj.data)[0].absolute else SOFTNESS
        name, present = public_name(obj.data, name) or name, inputs_of(modifier).get(MAP_INPUT, "")
        if present != name and present.partition(".")[0] in (SCORE, SOFTNESS):
            set_inputs(modifier, {MAP_INPUT: name})

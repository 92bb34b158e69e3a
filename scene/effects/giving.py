"""What Squash and Jiggle share: how much a place gives."""

from ...core.maps.display import GIVING, SCORE
from ..blender.node_building import Field, Group
from ..maps.effects import MAP_INPUT


def giving(group: Group) -> Field:
    """From 0 where the shape is rigid to 1 on a pillow, by an attribute that is a new input of the group."""
    name = group.input(MAP_INPUT, "String", default_value=SCORE, description="The attribute that holds the softness")
    return group.node("InputNamedAttribute", name, data_type="FLOAT")[0].between(*GIVING)


def diagonal(group: Group, geometry: Field) -> Field:
    box = group.node("BoundBox", geometry)
    return (box["Max"] - box["Min"]).math("LENGTH")

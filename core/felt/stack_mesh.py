"""A stack as Blender is to show it. Apart from `preview`, so that Blender's process needs no shapely."""

from dataclasses import dataclass

from ..arrays import Bools, Floats, Ints
from ..geometry.surface import Surface


@dataclass(frozen=True, eq=False)
class StackMesh:
    surface: Surface  # in the shape's space, where the shape is
    layers: Ints  # by vertex
    is_card: Bools  # by face
    step: Floats  # (3,): from one layer to the next

"""How a map is made and shown."""

from ..geometry.shape import TO_Z_UP
from ..settings import Setting
from .display import COLORMAPS, DEFAULT_COLORMAP, SCALES

UP = Setting(
    "Z",
    "Up",
    "The scene's axis that is up for the shapes. A seat looks softer than the same board as a wall",
    choices={axis: f"{axis} is up" for axis in TO_Z_UP},
)
SCALE = Setting(
    "absolute",
    "Scale",
    "What the colours and classes span. A measure that gives only an order has no absolute scale",
    choices={name: words[0] for name, words in SCALES.items()},
)
COLORMAP = Setting(
    DEFAULT_COLORMAP,
    "Colours",
    "The colours of the map, from hard to soft",
    choices={name: f"The {name} colour scale" for name in COLORMAPS},
)
MOST_CLASSES = 7
CLASSES = Setting(3, "Classes", "How many classes of softness there are, in the map and in the felt", (2, MOST_CLASSES))
CORRECTION = Setting(0.75, "Softness", "0 is rigid and 1 a pillow", (0, 1))

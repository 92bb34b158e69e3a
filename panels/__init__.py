"""What an artist sees."""

import bpy

from . import (
    felt,
    fixing,
    map_tools,
    maps,
    measures,
    overlays,
    perception,
    ranking,
    shapes,
    surveys,
    swatches,
    teaching,
)

# In the sidebar's order, which is the job's.
_CLASSES = [
    *(each for module in (maps, fixing, teaching, map_tools, ranking, felt) for each in module.CLASSES),
    *maps.OPTIONS,
    *(each for module in (shapes, measures, surveys, perception) for each in module.CLASSES),
]
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    _register_classes()
    overlays.register()


def unregister() -> None:
    overlays.unregister()
    _unregister_classes()
    swatches.unregister()

"""What an artist sees."""

import bpy

from . import felt, map_tools, maps, measures, overlays, perception, ranking, shapes, surveys, teaching

# In the sidebar's order, which is the job's.
_MODULES = maps, teaching, felt, map_tools, ranking, measures, surveys, perception, shapes
_CLASSES = [each for module in _MODULES for each in module.CLASSES]
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    _register_classes()
    overlays.register()


def unregister() -> None:
    overlays.unregister()
    _unregister_classes()

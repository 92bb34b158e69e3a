"""What an artist sees."""

import bpy

from . import felt, overlays, paint, perception, shape, surveys, teach, train, uses

# In the sidebar's order, which is the job's.
_CLASSES = [each for module in (paint, teach, felt, uses, train, surveys, perception, shape) for each in module.CLASSES]
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    _register_classes()
    overlays.register()


def unregister() -> None:
    overlays.unregister()
    _unregister_classes()

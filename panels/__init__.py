"""What an artist sees."""

import bpy

from . import overlays, sidebar

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(sidebar.CLASSES)


def register() -> None:
    _register_classes()
    overlays.register()


def unregister() -> None:
    overlays.unregister()
    _unregister_classes()

"""What an artist can do. Every operator in these files is registered, under the name of its class."""

from importlib import import_module
from pkgutil import walk_packages

import bpy

from ..scene.blender.handlers import Handlers
from ..scene.jobs.worker import end_idle_worker
from .framework import modal, shortcuts

_CLASSES = [
    member
    for found in walk_packages(__path__, f"{__name__}.")
    for name, member in vars(import_module(found.name)).items()
    if name.startswith("SOFTNESS_OT_") and member.__module__ == found.name
]
for _each in _CLASSES:
    _each.bl_idname = _each.__name__.replace("SOFTNESS_OT_", "softness.")
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)
_handlers = Handlers(load_pre=lambda *_: end_idle_worker())


def register() -> None:
    _register_classes()
    _handlers.register()
    shortcuts.register()


def unregister() -> None:
    modal.end_all()
    end_idle_worker()
    shortcuts.unregister()
    _handlers.unregister()
    _unregister_classes()

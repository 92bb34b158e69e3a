"""What an artist can do. Every operator in these files is registered."""

from importlib import import_module
from pkgutil import walk_packages

import bpy

from ..scene.kiosk import Kiosk
from ..scene.maps.pressing import Press
from ..scene.teaching.session import TeachingSession
from .framework import jobs, shortcuts, traces

_CLASSES = [
    member
    for found in walk_packages(__path__, f"{__name__}.")
    for name, member in vars(import_module(found.name)).items()
    if name.startswith("SOFTNESS_OT_") and member.__module__ == found.name
]
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    _register_classes()
    shortcuts.register()


def unregister() -> None:
    jobs.stop_window_job()
    traces.remove_all()
    if TeachingSession.active:
        TeachingSession.active.end()
    if Press.active:
        Press.active.end(bpy.context)
    if Kiosk.active:
        Kiosk.active.leave(bpy.context)
    shortcuts.unregister()
    _unregister_classes()

"""What an artist can do."""

import bpy

from ..scene.booth import Booth
from ..scene.teaching import Session
from ..scene.uses.pressing import Press
from . import (
    felt,
    grouping,
    jobs,
    label,
    label_files,
    measures,
    paint,
    perception,
    remove,
    replacing,
    shortcuts,
    surveys,
    teach,
    traces,
    train,
    uses,
)

_MODULES = (
    felt,
    jobs,
    grouping,
    label,
    label_files,
    measures,
    paint,
    perception,
    remove,
    replacing,
    surveys,
    teach,
    train,
    uses,
)
_CLASSES = [operator for module in _MODULES for operator in module.OPERATORS]
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    _register_classes()
    shortcuts.register()


def unregister() -> None:
    jobs.stop_window_job()
    traces.remove_all()
    if Session.active:
        Session.active.end()
    if Press.active:
        Press.active.end(bpy.context)
    if Booth.active:
        Booth.active.leave(bpy.context)
    shortcuts.unregister()
    _unregister_classes()

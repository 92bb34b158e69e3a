"""What an artist can do."""

import bpy

from ..scene.booth import Booth
from ..scene.uses.pressing import Press
from . import (
    base,
    felt,
    grouping,
    label,
    label_files,
    measures,
    paint,
    perception,
    remove,
    shortcuts,
    surveys,
    teach,
    train,
    uses,
)

_MODULES = base, felt, grouping, label, label_files, measures, paint, perception, remove, surveys, teach, train, uses
_CLASSES = [operator for module in _MODULES for operator in module.OPERATORS]
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    _register_classes()
    shortcuts.register()


def unregister() -> None:
    base.stop_window_job()
    teach.stop_teaching()
    if Press.active:
        Press.active.end(bpy.context)
    if Booth.active:
        Booth.active.leave(bpy.context)
    shortcuts.unregister()
    _unregister_classes()

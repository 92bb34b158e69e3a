"""What an artist can do."""

import bpy

from . import base, felt, grouping, label, label_files, measures, paint, remove, train

_CLASSES = [
    operator
    for module in (base, felt, grouping, label, label_files, measures, paint, remove, train)
    for operator in module.OPERATORS
]
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    _register_classes()
    label.add_shortcuts()


def unregister() -> None:
    base.stop_window_job()
    label.remove_shortcuts()
    _unregister_classes()

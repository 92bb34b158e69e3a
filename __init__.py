"""Softness: learn which parts of a mesh look soft, paint them, and cut the shape from felt.

Blender is imported only inside these functions, so that the worker and `core` run without it.
"""

import atexit
from types import ModuleType


def _registrants() -> tuple[ModuleType, ...]:
    from . import cli, operators, panels
    from .scene import settings
    from .scene.annotations import watch
    from .scene.io import privacy
    from .scene.maps import unmarked

    return settings, privacy, watch, unmarked, operators, panels, cli


def register() -> None:
    for module in _registrants():
        module.register()
    if __name__ == "softness":
        # Imported by a script, so Blender will not unregister it, and the bpy module would hang on exit.
        atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    for module in reversed(_registrants()):
        module.unregister()

"""What drawing finds by going through the scene, kept until Blender says that something has changed."""

from collections.abc import Callable
from typing import Any, TypeVar

from bpy.types import Context

Found = TypeVar("Found")
_found: dict[tuple[object, ...], Any] = {}


def kept(context: Context, find: Callable[[Context], Found], *key: object) -> Found:
    """What `find` gives. Only for drawing, which comes after Blender's update; a script may not have waited for it."""
    if (key := (context.view_layer.as_pointer(), find, *key)) not in _found:
        _found[key] = find(context)
    return _found[key]


def forget() -> None:
    _found.clear()

"""Attaching functions to Blender's events."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph


class Handlers:
    """Functions for `bpy.app.handlers`, by event. That for `load_post` also runs on the file that is open already."""

    def __init__(self, **by_event: Callable[..., Any]) -> None:
        self._by_event = {event: persistent(handler) for event, handler in by_event.items()}

    def register(self) -> None:
        for event, handler in self._by_event.items():
            getattr(bpy.app.handlers, event).append(handler)
        if "load_post" not in self._by_event:
            return
        if has_open_file():
            self._by_event["load_post"]()
        elif not bpy.app.background:
            bpy.app.timers.register(self._by_event["load_post"])

    def unregister(self) -> None:
        for event, handler in self._by_event.items():
            getattr(bpy.app.handlers, event).remove(handler)
        if "load_post" in self._by_event and bpy.app.timers.is_registered(self._by_event["load_post"]):
            bpy.app.timers.unregister(self._by_event["load_post"])


def has_open_file() -> bool:
    """Whether `bpy.data` can be read. Blender hides it while it enables an add-on."""
    return hasattr(bpy.data, "meshes")


def is_the_viewports(depsgraph: Depsgraph) -> bool:
    """Whether this is the viewport's graph. A render or an exporter has its own, and perhaps a thread."""
    return bool(depsgraph == depsgraph.view_layer.depsgraph)

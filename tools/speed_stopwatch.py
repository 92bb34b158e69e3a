"""Runs inside a Blender window: how long the add-on's own code takes in each turn of the event loop.

The window is drawn in software here, which says nothing of a graphics card, so Blender's own drawing is left out.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import bpy

add_on = sys.modules["bl_ext.user_default.softness"]
# For each turn, the seconds by kind of work. And when an operator first ran and last ended.
turns: list[dict[str, float]] = [defaultdict(float)]
span: list[float] = []
_running: list[str] = []


def reset() -> None:
    turns[:], span[:] = [defaultdict(float)], []


def within(function: Callable[..., Any], kind: str) -> Callable[..., Any]:
    """The function, timed apart though it runs within other work."""

    def run(*arguments: Any) -> Any:
        start, result = time.perf_counter(), function(*arguments)
        turns[-1][kind] += time.perf_counter() - start
        return result

    return run


def _timed(function: Callable[..., Any], kind: str) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        is_key = kind == "operator" and getattr(arguments[-1], "value", "") == "PRESS"
        _running.append(kind)
        start = time.perf_counter()
        try:
            return function(*arguments)
        finally:
            _running.pop()
            if not _running:
                turns[-1]["key" if is_key else kind] += (end := time.perf_counter()) - start
                if kind == "operator" and not isinstance(arguments[0], add_on.operators.framework.modes.Mode):
                    span[:] = [*span, start][0], end

    # Blender counts a function's arguments.
    by_count: list[Callable[..., Any]] = [
        lambda: run(),
        lambda a: run(a),
        lambda a, b: run(a, b),
        lambda a, b, c: run(a, b, c),
    ]
    return by_count[function.__code__.co_argcount]


def _next_turn() -> float:
    if turns[-1]:
        turns.append(defaultdict(float))
    return 0.005


def _start() -> None:
    for kind in (getattr(bpy.types, name) for name in dir(bpy.types) if name.startswith("SOFTNESS_PT_")):
        for name in {"draw", "draw_header"} & {*vars(kind)}:
            setattr(kind, name, _timed(getattr(kind, name), "sidebar"))
    framework = add_on.operators.framework
    framework.base.Action.poll = classmethod(_timed(framework.base.Action.poll.__func__, "sidebar"))
    for kind, name in ((framework.base.Action, "execute"), (framework.modal.Modal, "modal")):
        setattr(kind, name, _timed(getattr(kind, name), "operator"))
    handlers = bpy.app.handlers.depsgraph_update_post
    handlers[:] = [bpy.app.handlers.persistent(_timed(each, "update")) for each in handlers]
    overlays = add_on.panels.overlays
    for draw, stage in ((overlays._draw_in_scene, "POST_VIEW"), (overlays._draw_on_top, "POST_PIXEL")):
        bpy.types.SpaceView3D.draw_handler_remove(overlays._draw_handles.pop(0), "WINDOW")
        overlays._draw_handles.append(bpy.types.SpaceView3D.draw_handler_add(_timed(draw, stage), (), "WINDOW", stage))
    bpy.app.timers.register(_next_turn, persistent=True)


_start()

"""The add-on's keys. They are ordinary keymap items, so Preferences > Keymap can rebind them."""

import sys

import bpy
from bpy.types import Context, Event, KeyMap, KeyMapItem

from ...scene.teaching.keys import GRADE_ACTIONS, TEACH_KEY, TEACH_KEYMAP

# The keymap, the operator, its one property, and for each value of that the key with its modifiers.
_DEFAULTS = (
    ("Mesh", "softness.label", "answer", [("A", "shift alt A"), ("B", "shift alt B"), ("SAME", "shift alt E")]),
    (
        TEACH_KEYMAP,
        TEACH_KEY,
        "action",
        [
            ("A", "A"),
            ("B", "B"),
            ("SAME", "S"),
            *zip(GRADE_ACTIONS, ("ONE", "TWO", "THREE", "FOUR", "FIVE"), strict=True),
            ("SKIP", "SPACE"),
            ("BACK", "BACK_SPACE"),
            ("BACK", "oskey Z" if sys.platform == "darwin" else "ctrl Z"),
            ("FINISH", "ESC"),
        ],
    ),
)
_added: list[tuple[KeyMap, KeyMapItem]] = []


def register() -> None:
    if not (keys := bpy.context.window_manager.keyconfigs.addon):
        return
    for name, operator, option, bindings in _DEFAULTS:
        keymap = keys.keymaps.new(name=name)
        for value, binding in bindings:
            *modifiers, key = binding.split()
            item = keymap.keymap_items.new(operator, key, "PRESS", **dict.fromkeys(modifiers, True))
            setattr(item.properties, option, value)
            _added.append((keymap, item))
    for name in ("Object Mode", "Pose", "Vertex Paint", "Weight Paint"):
        keymap = keys.keymaps.new(name=name)
        _added.append((keymap, keymap.keymap_items.new("softness.point", "MOUSEMOVE", "ANY")))


def unregister() -> None:
    while _added:
        keymap, item = _added.pop()
        keymap.keymap_items.remove(item)


def is_for_the_view(context: Context, event: Event) -> bool:
    """Whether the event is no key, or one with which the artist's keymap turns, pans or zooms the view."""
    if any(word in event.type for word in ("MOUSE", "TRACKPAD", "TIMER", "WINDOW_")):
        return True
    item = context.window_manager.keyconfigs.user.keymaps["3D View"].keymap_items.match_event(event)
    prefixes = ("view3d.rotate", "view3d.move", "view3d.zoom", "view3d.dolly", "view3d.view_", "view3d.ndof")
    return bool(item and item.idname.startswith(prefixes))

"""The labelling mode's keys, as the artist has bound them."""

from collections.abc import Iterable

from bpy.types import Context, Event, KeyMapItem

from ...core.maps.display import GRADES

TEACH_KEY, TEACH_KEYMAP = "softness.teach_key", "Object Mode"
ACTIONS = {"A": "A softer", "B": "B softer", "SAME": "Same", "SKIP": "Skip", "BACK": "Back", "FINISH": "Finish"}
# By action, the softness that it gives a clicked place.
GRADE_ACTIONS = {name.upper(): number / (len(GRADES) - 1) for number, name in enumerate(GRADES)}


def teach_action(context: Context, event: Event) -> str | None:
    """The one of ACTIONS or GRADE_ACTIONS that the event is bound to, if any."""
    return next((item.properties.action for item in _items(context) if _matches(item, event)), None)


def teach_hints(context: Context, actions: Iterable[str] = ACTIONS) -> str:
    """The actions' keys, as text for the status bar."""
    keys = {action: keys_of(context, action) for action in actions}
    return "     ".join(f"[{bound}] {ACTIONS[action]}" for action, bound in keys.items() if bound)


def keys_of(context: Context, action: str) -> str:
    return " / ".join(item.to_string() for item in _items(context) if item.properties.action == action)


def _items(context: Context) -> list[KeyMapItem]:
    items = context.window_manager.keyconfigs.user.keymaps[TEACH_KEYMAP].keymap_items
    return [item for item in items if item.idname == TEACH_KEY and item.active]


def _matches(item: KeyMapItem, event: Event) -> bool:
    held = all(bool(getattr(item, key)) == getattr(event, key) for key in ("shift", "ctrl", "alt", "oskey"))
    return item.type == event.type and event.value == "PRESS" and (item.any or held)

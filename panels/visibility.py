"""How the viewport shows a map, and why it may not."""

from bpy.types import Context, Object

from ..scene.maps.maps import is_painted
from ..scene.teaching.session import TeachingSession


def opacity_setting(context: Context) -> str:
    """The name of the one that counts now. Work on a mesh needs to see what is under the map."""
    return "opacity" if context.mode in ("OBJECT", "POSE") and not TeachingSession.active else "working_opacity"


def why_hidden(context: Context) -> str | None:
    """Of the active object's map, where the reason is not in plain sight."""
    obj, settings = context.active_object, context.scene.softness
    if not (obj and obj.type == "MESH" and is_painted(obj.data) and settings.show_map):
        return None
    if not context.space_data.overlay.show_overlays:
        return "The map is hidden, as the viewport's overlays are off."
    return why_hidden_while_sculpting(obj)


def why_hidden_while_sculpting(obj: Object) -> str | None:
    is_own_surface = obj.use_dynamic_topology_sculpting or any(each.type == "MULTIRES" for each in obj.modifiers)
    return (
        "The map is hidden while you sculpt with Dyntopo or Multires."
        if obj.mode == "SCULPT" and is_own_surface
        else None
    )

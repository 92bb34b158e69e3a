"""What the sidebar and the overlays need to know of the whole scene, without going through it at each redraw."""

from bpy.types import Context, Object

from ..scene.blender.until_changed import kept
from ..scene.labels import notices
from ..scene.maps.difference import has_difference
from ..scene.maps.maps import is_painted
from ..scene.shapes.groups import Group, groups_of


def active_group(context: Context) -> Group | None:
    """The shape that the active object belongs to, if any."""
    return (obj := context.active_object) and kept(context, _active_group, obj.session_uid)


def with_values(context: Context) -> list[Object]:
    """The view layer's objects that have a map or a comparison, whether they are visible or not."""
    return kept(context, _with_values)


def lost_notice(context: Context) -> list[str]:
    return kept(context, _notices)[0]


def parted_notice(context: Context) -> list[str]:
    return kept(context, _notices)[1]


def _active_group(context: Context) -> Group | None:
    return next(iter(groups_of(context, [context.active_object])), None)


def _with_values(context: Context) -> list[Object]:
    meshes = (obj for obj in context.view_layer.objects if obj and obj.type == "MESH")
    return [obj for obj in meshes if is_painted(obj.data) or has_difference(obj.data)]


def _notices(_context: Context) -> tuple[list[str], list[str]]:
    return notices.lost_notice(), notices.parted_notice()

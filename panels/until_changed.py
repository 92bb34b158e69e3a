"""What drawing finds by going through the scene, kept until Blender says that something has changed."""

from collections.abc import Callable
from typing import Any, TypeVar

from bpy.types import Context, Object

from ..scene.labels import notices
from ..scene.maps.difference import has_difference
from ..scene.maps.maps import is_painted
from ..scene.shapes.groups import Group, groups_of

Found = TypeVar("Found")
_found: dict[tuple[object, ...], Any] = {}


def forget() -> None:
    _found.clear()


def active_group(context: Context) -> Group | None:
    """The shape that the active object belongs to, if any."""
    obj = context.active_object
    return obj and _kept(context, lambda: next(iter(groups_of(context, [obj])), None), "shape", obj.session_uid)


def with_values(context: Context) -> list[Object]:
    """The view layer's objects that have a map or a comparison, whether they are visible or not."""

    def find() -> list[Object]:
        meshes = (obj for obj in context.view_layer.objects if obj and obj.type == "MESH")
        return [obj for obj in meshes if is_painted(obj.data) or has_difference(obj.data)]

    return _kept(context, find, "objects")


def lost_notice(context: Context) -> list[str]:
    return _kept(context, notices.lost_notice, "lost")


def parted_notice(context: Context) -> list[str]:
    return _kept(context, notices.parted_notice, "parted")


def _kept(context: Context, find: Callable[[], Found], *key: object) -> Found:
    if (key := (context.view_layer.as_pointer(), *key)) not in _found:
        _found[key] = find()
    return _found[key]

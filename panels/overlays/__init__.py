"""Putting the overlays in the viewport, and telling them when the scene has changed."""

import bpy
from bpy.types import Depsgraph, Object, Scene, SpaceView3D

from ...scene import fingerprints
from ...scene.blender import until_changed
from ...scene.blender.handlers import Handlers
from ...scene.blender.meshes import is_being_changed
from ...scene.felt.live_grid import LiveGrid
from ...scene.maps.pointed import Pointed
from .felt import GridOverlay
from .fixing import FixOverlay
from .kiosk import KioskOverlay
from .labels import LabelOverlay
from .maps import MapOverlay

_labels, _maps, _grid, _kiosk, _fix = LabelOverlay(), MapOverlay(), GridOverlay(), KioskOverlay(), FixOverlay()
_draw_handles: list[object] = []


def _draw_in_scene() -> None:
    if bpy.context.space_data.overlay.show_overlays:
        _grid.draw_grid(bpy.context)
        _maps.draw_maps(bpy.context)
        _fix.draw_maps(bpy.context)


def _draw_on_top() -> None:
    if bpy.context.space_data.overlay.show_overlays:
        _grid.draw_words(bpy.context)
        _maps.draw_words(bpy.context)
        _labels.draw(bpy.context)
        _fix.draw_words(bpy.context)
    _kiosk.draw(bpy.context)


def _on_update(_scene: Scene, depsgraph: Depsgraph) -> None:
    _labels.forget()
    if not _only_moves(depsgraph):
        until_changed.forget()
    _maps.reconsider()
    for obj in _reshaped(depsgraph):
        _maps.forget(obj)
        Pointed.words, Pointed.softness = "", None


def _only_moves(depsgraph: Depsgraph) -> bool:
    """Whether this is a step of a drag, which adds and removes nothing."""
    return is_being_changed() and not any(map(depsgraph.id_type_updated, ("COLLECTION", "MESH")))


def _on_frame(_scene: Scene, depsgraph: Depsgraph) -> None:
    _labels.forget()
    for obj in _reshaped(depsgraph):
        _maps.note_moved(obj)


def _reshaped(depsgraph: Depsgraph) -> list[Object]:
    """The objects whose geometry was updated, with their digests forgotten. Sculpting tells only of shading."""
    updates = [
        (each.id.original, each.is_updated_geometry) for each in depsgraph.updates if isinstance(each.id, Object)
    ]
    reshaped = [obj for obj, is_updated in updates if is_updated or obj.mode == "SCULPT"]
    for obj in reshaped:
        fingerprints.forget(obj)
    return reshaped


def _forget_all(*_: object) -> None:
    Pointed.words, Pointed.softness = "", None
    _labels.forget()
    _maps.forget()
    until_changed.forget()
    fingerprints.forget()


_handlers = Handlers(
    depsgraph_update_post=_on_update,
    frame_change_post=_on_frame,
    undo_post=_forget_all,
    redo_post=_forget_all,
    load_post=_forget_all,
)


def register() -> None:
    _handlers.register()
    for draw, stage in ((_draw_in_scene, "POST_VIEW"), (_draw_on_top, "POST_PIXEL")):
        _draw_handles.append(SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    _handlers.unregister()
    while _draw_handles:
        SpaceView3D.draw_handler_remove(_draw_handles.pop(), "WINDOW")
    _forget_all()
    LiveGrid.active = None

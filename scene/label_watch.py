"""Noticing edits, undo and loading, so that labels and zones are followed as things happen."""

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Mesh, Object, Scene

from . import label_upkeep
from .felt import zones
from .meshes import is_being_changed

_RETRY_SECONDS = 0.2

_edited: set[int] = set()  # the session ids of meshes that wait for a refresh
_paused = False


def _catch_up() -> None:
    """Refresh the meshes that were edited since the last time."""
    _refresh([mesh for mesh in bpy.data.meshes if mesh.session_uid in _edited])


def _refresh(meshes: list[Mesh], after_undo: bool = False) -> None:
    global _paused
    _paused = True  # Refreshing updates the scene too.
    try:
        _edited.clear()
        label_upkeep.refresh(meshes, after_undo)
    finally:
        _paused = False


def _catch_up_when_idle() -> float | None:
    if is_being_changed():
        return _RETRY_SECONDS
    if _edited:
        _catch_up()
        bpy.context.scene.update_tag()  # The overlays redraw on an update.
    return None


@persistent
def _on_update(_scene: Scene, depsgraph: Depsgraph) -> None:
    if _paused:
        return
    for update in depsgraph.updates:
        changed = update.id.original
        if isinstance(changed, Object) and changed.type == "MESH":
            # In Edit Mode a mere click updates the object, and in Sculpt Mode a stroke updates only its shading.
            edited = changed.mode == "SCULPT" or (update.is_updated_geometry and changed.mode != "EDIT")
            changed = changed.data
        else:
            edited = isinstance(changed, Mesh) and update.is_updated_geometry
        if edited:
            zones.follow_edit(changed)
        if edited and label_upkeep.is_labelled(changed):
            _edited.add(changed.session_uid)
    if _edited and not is_being_changed():
        _catch_up()
    elif _edited and not bpy.app.timers.is_registered(_catch_up_when_idle):
        bpy.app.timers.register(_catch_up_when_idle, first_interval=_RETRY_SECONDS)


@persistent
def _before_saving(*_: object) -> None:
    _catch_up()


@persistent
def _before_undo(*_: object) -> None:
    global _paused
    _catch_up()
    _paused = True


@persistent
def _after_undo(*_: object) -> None:
    _refresh(list(bpy.data.meshes), after_undo=True)


@persistent
def _after_loading(*_: object) -> None:
    label_upkeep.forget_file()
    _refresh(list(bpy.data.meshes))


_HANDLERS = (
    ("depsgraph_update_post", _on_update),
    ("save_pre", _before_saving),
    ("undo_pre", _before_undo),
    ("redo_pre", _before_undo),
    ("undo_post", _after_undo),
    ("redo_post", _after_undo),
    ("load_post", _after_loading),
)


def register() -> None:
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)
    if hasattr(bpy.data, "meshes"):
        _after_loading()
    elif not bpy.app.background:  # Blender hides the open file while it enables an add-on.
        bpy.app.timers.register(_after_loading)


def unregister() -> None:
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
    for timer in (_catch_up_when_idle, _after_loading):
        if bpy.app.timers.is_registered(timer):
            bpy.app.timers.unregister(timer)

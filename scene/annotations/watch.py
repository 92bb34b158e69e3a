"""Noticing edits, undo, loading and saving, so that annotations are followed as things happen."""

import sys

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, Object, Scene

from ..blender.handlers import Handlers, has_open_file, is_the_viewports
from ..blender.meshes import is_being_changed
from ..blender.parts import is_scratch_copy
from . import memory, upkeep

_RETRY_SECONDS = 0.2

_edited: set[int] = set()  # the session ids of meshes that wait for a refresh
_undoing = False


def _catch_up() -> None:
    """Refresh the meshes that were edited since the last time."""
    if _edited:
        meshes = [mesh for mesh in bpy.data.meshes if mesh.session_uid in _edited]
        _edited.clear()
        upkeep.refresh(meshes)


def _is_busy() -> bool:
    return is_being_changed() or any(each.screen.is_animation_playing for each in bpy.context.window_manager.windows)


def _catch_up_when_idle() -> float | None:
    if _is_busy():
        return _RETRY_SECONDS
    if _edited:
        _catch_up()
        bpy.context.scene.update_tag()  # The overlays redraw on an update.
    return None


def _on_update(_scene: Scene, depsgraph: Depsgraph) -> None:
    if _undoing or not is_the_viewports(depsgraph):
        return
    for update in depsgraph.updates:
        changed = update.id.original
        if isinstance(changed, Object) and changed.type == "MESH" and not is_scratch_copy(changed):
            # In Edit Mode a mere click updates the object, and in Sculpt Mode a stroke updates only its shading.
            edited = changed.mode == "SCULPT" or (update.is_updated_geometry and changed.mode != "EDIT")
            if edited and (upkeep.was_annotated(changed) or upkeep.is_annotated(changed.data)):
                _edited.add(changed.data.session_uid)
            elif changed.session_uid in memory.objects and changed.data.session_uid not in _edited:
                memory.objects[changed.session_uid].matrix = np.array(changed.matrix_world)
        elif isinstance(changed, Mesh) and update.is_updated_geometry and upkeep.is_annotated(changed):
            _edited.add(changed.session_uid)
    if not upkeep.is_at_work():
        _catch_up_soon(is_being_changed() or _may_be_dragged())


def _on_frame(_scene: Scene, depsgraph: Depsgraph) -> None:
    """Another frame may show another pose, which applying the modifiers would then keep."""
    if not _undoing and not upkeep.is_at_work() and is_the_viewports(depsgraph):
        updated = (each.id.original.session_uid for each in depsgraph.updates if each.is_updated_geometry)
        _edited.update(seen.mesh for uid in updated if (seen := memory.objects.get(uid)) and seen.stages)
        _catch_up_soon(_is_busy() or _may_be_dragged())


def _may_be_dragged() -> bool:
    """Remembering modifiers evaluates them again, which can wait until a slider or the playhead rests.

    A script cannot wait, as it may apply them next. Only then has the handler a caller in Python.
    """
    has_stages = {seen.mesh for seen in memory.objects.values() if seen.stages} if _edited else set()
    return _edited <= has_stages and not bpy.app.background and sys._getframe(1).f_back is None


def _catch_up_soon(must_wait: bool) -> None:
    if bpy.app.timers.is_registered(_catch_up_when_idle):
        bpy.app.timers.unregister(_catch_up_when_idle)
    if not must_wait:
        _catch_up()
    elif _edited:
        bpy.app.timers.register(_catch_up_when_idle, first_interval=_RETRY_SECONDS)


def _before_saving(*_: object) -> None:
    # A script's last change may not have been evaluated yet.
    bpy.context.view_layer.update()
    _catch_up()
    memory.store_in_file()


def _after_saving(*_: object) -> None:
    memory.remove_from_file()


def _before_undo(*_: object) -> None:
    global _undoing
    _catch_up()
    _undoing = True


def _after_undo(*_: object) -> None:
    global _undoing
    _undoing = False
    upkeep.refresh_after_undo()


def _after_loading(*_: object) -> None:
    _edited.clear()
    upkeep.forget_file()
    upkeep.refresh(list(bpy.data.meshes))


_handlers = Handlers(
    depsgraph_update_post=_on_update,
    frame_change_post=_on_frame,
    save_pre=_before_saving,
    save_post=_after_saving,
    save_post_fail=_after_saving,
    undo_pre=_before_undo,
    redo_pre=_before_undo,
    undo_post=_after_undo,
    redo_post=_after_undo,
    load_post=_after_loading,
)
register = _handlers.register


def unregister() -> None:
    if has_open_file() and memory.objects:
        _before_saving()
    _handlers.unregister()
    if bpy.app.timers.is_registered(_catch_up_when_idle):
        bpy.app.timers.unregister(_catch_up_when_idle)
    upkeep.forget_file()

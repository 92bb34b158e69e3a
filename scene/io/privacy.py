"""Keeping the user's own paths out of the .blend file, and them and raters' names out of exports.

While a file is open, its settings have whole paths. It is saved with a relative one for what lies near it, and with
only a name for the rest. Where that is, is noted in the user's own folder.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

import bpy
from bpy.types import Scene

from ...core.fingerprint import checksum
from .. import measures
from ..blender.handlers import Handlers, has_open_file

_SETTINGS = ("measure", "second_measure", "labels_csv", "survey_folder", "study_folder")
_NAMES = ("rater", "visitor", "participant")
_NEAR, _FAR = "near", "far"

# While the file is being saved: by scene and setting, the whole path.
_held: dict[tuple[Scene, str], str] = {}
_looked_at: set[int] = set()


def _before_saving(filepath: str) -> None:
    for scene in (scene for scene in bpy.data.scenes if not scene.library):
        _find_again(scene)  # A relative path would not hold in another folder.
        _on_update(scene)
        settings = scene.softness
        keys = json.loads(settings.path_keys or "{}")
        for name in _SETTINGS:
            if (value := getattr(settings, name)).startswith("//"):
                continue
            keys.pop(name, None)
            if value and (path := Path(value)).is_absolute():
                _held[scene, name] = value
                relative = _relative(path, Path(filepath).absolute().parent) if filepath else None
                setattr(settings, name, f"//{relative or path.name}")
                keys[name] = [_NEAR if relative else _FAR, _note(value), getattr(settings, name)]
        if (text := json.dumps(keys) if keys else "") != settings.path_keys:
            settings.path_keys = text


def _after_saving(*_: object) -> None:
    while _held:
        (scene, name), value = _held.popitem()
        setattr(scene.softness, name, value)


def _after_loading(*_: object) -> None:
    _looked_at.clear()
    for scene in bpy.data.scenes:
        _on_update(scene)


def _on_update(scene: Scene, *_: object) -> None:
    settings = scene.softness
    if scene.session_uid not in _looked_at:  # It has been opened or appended.
        _looked_at.add(scene.session_uid)
        _find_again(scene)
    # With Custom Properties, glTF has all of a scene's settings, unless one of them is something that JSON cannot hold.
    if not settings.not_for_export and any(map(settings.is_property_set, (*_SETTINGS, *_NAMES))):
        settings.not_for_export = b"1"


def _find_again(scene: Scene) -> None:
    keys = json.loads(scene.softness.path_keys or "{}")
    for name in (name for name in _SETTINGS if getattr(scene.softness, name).startswith("//")):
        value = getattr(scene.softness, name)
        places = [Path(os.path.normpath(bpy.path.abspath(value, library=scene.library)))]
        distance, key, saved = keys.get(name, (None, "", None))
        if value == saved:
            places = [*places, *_noted(key)] if distance == _NEAR else [*_noted(key), *places]
            places.append(measures.folder() / bpy.path.basename(value))
        if found := next((each for each in places if each.is_absolute() and each.exists()), None):
            setattr(scene.softness, name, str(found))


def _relative(path: Path, folder: Path) -> str | None:
    """None if the way there would spell out the path, or the user's name."""
    shared = next((each for each in (folder, *folder.parents) if each == path or each in path.parents), None)
    if not shared or shared == shared.parent or shared in Path.home().parents or path.parent == measures.folder():
        return None
    return Path(os.path.relpath(path, folder)).as_posix()


def _notes() -> Path:
    return measures.folder().with_name("paths")


def _note(path: str) -> str:
    key = checksum(path.encode(errors="surrogateescape"))
    with suppress(OSError):  # It is then found by its name, or the sidebar asks for it.
        _notes().mkdir(parents=True, exist_ok=True)
        (_notes() / key).write_text(json.dumps(path))
    return key


def _noted(key: str) -> list[Path]:
    try:
        return [Path(json.loads((_notes() / Path(key).name).read_text()))]
    except (OSError, ValueError):
        return []


_handlers = Handlers(
    depsgraph_update_post=_on_update,
    save_pre=_before_saving,
    save_post=_after_saving,
    save_post_fail=_after_saving,
    load_post=_after_loading,
)
register = _handlers.register


def unregister() -> None:
    if has_open_file():  # It may be saved while the add-on is off.
        _before_saving(bpy.data.filepath)
        _held.clear()
    _handlers.unregister()

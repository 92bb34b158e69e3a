"""Keeping the user's own paths out of the .blend file, which they may hand to others.

While a file is open, its settings have whole paths. It is saved with a relative one for what lies near it, and with
only a name for the rest. Where that is, is noted in the user's own folder.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

import bpy
from bpy.types import Scene

from ..core.fingerprint import checksum
from . import measures
from .handlers import Handlers, has_open_file

_SETTINGS = ("measure", "second_measure", "labels_csv", "survey_folder", "study_folder")
_NEAR, _FAR = "near", "far"

# While the file is being saved: by scene and setting, the whole path.
_held: dict[tuple[Scene, str], str] = {}


def _before_saving(filepath: str) -> None:
    for scene in (scene for scene in bpy.data.scenes if not scene.library):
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
    for scene in bpy.data.scenes:
        for name, (distance, key, saved) in json.loads(scene.softness.path_keys or "{}").items():
            if name in _SETTINGS and getattr(scene.softness, name) == saved:
                beside = [Path(os.path.normpath(bpy.path.abspath(saved, library=scene.library)))]
                noted, among_measures = _noted(key), [measures.folder() / beside[0].name]
                places = [*beside, *noted, *among_measures] if distance == _NEAR else [*noted, *beside, *among_measures]
                if found := next(filter(Path.exists, places), None):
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
    save_pre=_before_saving, save_post=_after_saving, save_post_fail=_after_saving, load_post=_after_loading
)
register = _handlers.register


def unregister() -> None:
    if has_open_file():  # It may be saved while the add-on is off.
        _before_saving(bpy.data.filepath)
        _held.clear()
    _handlers.unregister()

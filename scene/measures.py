"""Where trained measures are kept."""

import re
from itertools import count
from pathlib import Path

import bpy
from bpy.types import PropertyGroup

from ..core.errors import SoftnessError
from ..core.geometry.appearance import CUES
from ..core.measures.kinds import BUNDLED
from .blender.paths import absolute

SUFFIX = ".safetensors"
_PACKAGE = (__package__ or "").rpartition(".")[0]


def folder() -> Path:
    """The folder of the user's trained measures."""
    if _PACKAGE.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(_PACKAGE, path="measures"))
    return Path(bpy.utils.user_resource("DATAFILES", path="softness/measures"))


def stored() -> list[Path]:
    """The files of the user's trained measures, newest first."""
    return sorted(folder().glob(f"*{SUFFIX}"), key=lambda path: path.stat().st_mtime, reverse=True)


def unused_path(subject: str, kind: str) -> Path:
    """A path that no measure has yet. Training never replaces one, as another file may be using it."""
    paths = (folder() / f"{bpy.path.clean_name(subject)[:40]} {kind} {number}{SUFFIX}" for number in count(1))
    return next(path for path in paths if not path.exists())


def named_path(name: str) -> Path:
    """Where the personal measure of that name is kept. The word after it keeps it apart from all others."""
    if not re.fullmatch(r"\w[\w .,'()&+-]{0,59}", name := name.strip()):
        raise SoftnessError("Name the personal measure with up to 60 letters, digits, spaces and simple punctuation")
    return folder() / f"{name} (personal){SUFFIX}"


def path_of(setting: str) -> Path:
    """The measure's file for a setting, which is empty for the bundled one. Raises if it is missing."""
    if is_missing(setting):
        raise SoftnessError(
            f"There is no measure file at {bpy.path.abspath(setting)}."
            " Open it from the menu above Paint, or choose the bundled measure there"
        )
    return absolute(setting) if setting else BUNDLED


def is_missing(setting: str) -> bool:
    """Whether the Measure setting names a file that is not there."""
    return bool(setting) and not Path(bpy.path.abspath(setting)).is_file()


def name_of(setting: str) -> str:
    """What the sidebar calls the measure that the setting names."""
    return bpy.path.basename(setting).removesuffix(SUFFIX) or "Bundled measure"


def cues_in(settings: PropertyGroup) -> tuple[str, ...]:
    """The cues that are turned on."""
    return tuple(cue for cue in CUES if getattr(settings, f"use_{cue}"))


def chosen_cues(settings: PropertyGroup) -> tuple[str, ...]:
    """The cues to measure by. Raises if all are off."""
    if not (cues := cues_in(settings)):
        raise SoftnessError("Every cue is turned off. Turn one on under Paint > Cues")
    return cues


def analysis_cache() -> Path:
    """The folder for cached analyses. It is in Blender's temporary folder, which goes when that quits."""
    return Path(bpy.app.tempdir) / "softness"

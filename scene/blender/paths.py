"""Blender's paths, which may start with // for the folder of the .blend file."""

from pathlib import Path

import bpy

from ...core.errors import SoftnessError

# Blender 4.5 and later warn about such a path in a property unless told that it is expected.
PATH_OPTIONS = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def absolute(blender_path: str) -> Path:
    """The path in full. Raises if it is empty, or relative to a file that is not saved yet."""
    if not blender_path:
        raise SoftnessError("No file or folder was given")
    if blender_path.startswith("//") and not bpy.data.filepath:
        raise SoftnessError(f"{blender_path} is relative to the .blend file, which is not saved yet")
    return Path(bpy.path.abspath(blender_path)).resolve()

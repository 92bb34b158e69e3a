"""Reading a mesh file as one shape, with Blender's importers. This replaces the open file."""

import ctypes
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import bpy
import numpy as np

from ..core.arrays import Floats
from ..core.errors import SoftnessError
from ..core.geometry.shape import Shape
from .settings import mm_per_unit
from .shapes import Group, all_groups, read_shapes

# By suffix: the operator, and the up axis that it assumes.
_IMPORTERS = {
    ".blend": ("wm.open_mainfile", "Z"),
    ".fbx": ("import_scene.fbx", "Y"),
    ".glb": ("import_scene.gltf", "Y"),
    ".gltf": ("import_scene.gltf", "Y"),
    ".obj": ("wm.obj_import", "Y"),
    ".ply": ("wm.ply_import", "Z"),
    ".stl": ("wm.stl_import", "Z"),
}
# By axis: the rotation that turns it to Z.
_TO_Z_UP = {
    "X": [[0, 0, -1], [0, 1, 0], [1, 0, 0]],
    "-X": [[0, 0, 1], [0, 1, 0], [-1, 0, 0]],
    "Y": [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
    "-Y": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    "Z": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "-Z": [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
}


@dataclass(frozen=True)
class MeshFile:
    shape: Shape  # as Blender imports it
    turn: Floats  # (4, 4): stands it on its real up axis
    shape_names: list[str]  # what Blender calls the shapes in it
    mm_per_unit: float

    @property
    def upright(self) -> Shape:
        return Shape(self.shape.name, [replace(part, matrix=self.turn @ part.matrix) for part in self.shape.parts])


def mesh_files_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise SoftnessError(f"There is no folder at {folder}")
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in _IMPORTERS and path.name[0] != ".")
    if not paths:
        raise SoftnessError(f"{folder} has no mesh files ({', '.join(_IMPORTERS)})")
    return paths


def read_mesh_file(path: Path, up: str | None = None) -> MeshFile:
    if not path.is_file():
        raise SoftnessError(f"There is no file at {path}")
    if path.suffix.lower() not in _IMPORTERS:
        raise SoftnessError(f"{path.name} is not a mesh file that Softness reads ({', '.join(_IMPORTERS)})")
    operator, assumed_up = _IMPORTERS[path.suffix.lower()]
    options = {
        "wm.open_mainfile": {"load_ui": False, "use_scripts": False},
        # An FBX file states its own axes, which an axis given by the user overrules.
        "import_scene.fbx": {"use_manual_orientation": up is not None},
        # Otherwise a rigged model comes with a sphere that its bones are drawn as.
        "import_scene.gltf": {"disable_bone_shape": True},
    }.get(operator, {})
    module, name = operator.split(".")
    try:
        with _silenced():
            bpy.ops.wm.read_homefile(use_empty=True)
            getattr(getattr(bpy.ops, module), name)(filepath=str(path.resolve()), **options)
    except RuntimeError as error:
        raise SoftnessError(f"Cannot read {path.name}: {str(error).strip().splitlines()[-1]}") from error

    groups = all_groups(bpy.context)
    objects = sorted((obj for group in groups for obj in group.objects), key=lambda obj: obj.name_full)
    if not (visible := [obj for obj in objects if obj.visible_get()]):
        raise SoftnessError(f"{path.name} has no visible mesh in it, or is damaged")
    turn = np.eye(4)
    turn[:3, :3] = np.array(_TO_Z_UP[up or assumed_up]) @ np.transpose(_TO_Z_UP[assumed_up])
    shape = read_shapes(bpy.context, [Group(path.stem, tuple(visible))])[0]
    return MeshFile(shape, turn, [group.name for group in groups], mm_per_unit(bpy.context.scene))


@contextmanager
def _silenced() -> Iterator[None]:
    """Importers chatter on standard output, from C too, where the command prints its result."""
    sys.stdout.flush()
    kept = os.dup(1)
    with tempfile.TemporaryFile() as sink:
        os.dup2(sink.fileno(), 1)
        try:
            yield
        finally:
            sys.stdout.flush()
            if os.name == "posix":
                ctypes.CDLL(None).fflush(None)
            os.dup2(kept, 1)
            os.close(kept)

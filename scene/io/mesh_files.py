"""Reading a mesh file as one shape, with Blender's importers. This replaces the open file."""

import ctypes
import io
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ...core.arrays import Floats
from ...core.errors import SoftnessError
from ...core.geometry.shape import Shape, turn_upright
from ...core.io.mesh_formats import IMPORTERS
from ...core.labels.label import Label
from ..annotations import upkeep
from ..blender.meshes import enter_object_mode
from ..blender.units import mm_per_unit
from ..labels.labels import labels_of
from ..maps.unmarked import adopt_all_maps
from ..shapes.groups import Group, all_groups
from ..shapes.omissions import make_real
from ..shapes.reading import read_shapes
from .file_coordinates import UNVALIDATED, check_coordinates


@dataclass(frozen=True)
class MeshFile:
    path: Path
    group: Group  # until the next file is read
    shape: Shape  # as Blender imports it
    turn: Floats  # (3, 3): the rotation that stands it upright
    upright: Shape  # stood on its real up axis
    shape_names: list[str]  # what Blender calls the shapes in it
    mm_per_unit: float
    labels: list[Label]  # that a .blend holds


def read_mesh_file(path: Path, up: str | None = None, cues: tuple[str, ...] = ()) -> MeshFile:
    """Open the file in place of the present one, and read its visible meshes.

    `up` overrules the format's axis. A shape that is to be measured needs its `cues`.
    """
    if not path.is_file():
        raise SoftnessError(f"There is no file at {path}")
    if path.suffix.lower() not in IMPORTERS:
        raise SoftnessError(f"{path.name} is not a mesh file that Softness reads ({', '.join(IMPORTERS)})")
    operator, assumed_up = IMPORTERS[path.suffix.lower()]
    options: dict[str, Any] = {
        "wm.open_mainfile": {"load_ui": False, "use_scripts": False},
        # An FBX file states its own axes, which an axis given by the user overrules.
        "import_scene.fbx": {"use_manual_orientation": up is not None},
        # Otherwise a rigged model comes with a sphere that its bones are drawn as.
        "import_scene.gltf": {"disable_bone_shape": True},
        **UNVALIDATED,
    }.get(operator, {})
    module, name = operator.split(".")
    try:
        with silenced():
            upkeep.forget_file()
            bpy.ops.wm.read_homefile(use_empty=True)
            getattr(getattr(bpy.ops, module), name)(filepath=str(path.resolve()), **options)
            check_coordinates(path)
            enter_object_mode(bpy.context)
            upkeep.refresh(list(bpy.data.meshes))
            adopt_all_maps()
            make_real(bpy.context)
    except RuntimeError as error:
        raise SoftnessError(f"Cannot read {path.name}: {str(error).strip().splitlines()[-1]}") from error

    groups = all_groups(bpy.context)
    objects = sorted((obj for group in groups for obj in group.objects), key=lambda obj: obj.name_full)
    if not (visible := [obj for obj in objects if obj.visible_get()]):
        raise SoftnessError(f"{path.name} has no visible mesh in it, or is damaged")
    whole = Group(path.stem, tuple(visible))
    shape = read_shapes(bpy.context, [whole], cues)[0]
    return MeshFile(
        path,
        whole,
        shape,
        turn_upright(up or assumed_up, assumed_up),
        shape.upright(up or assumed_up, assumed_up),
        [group.name for group in groups],
        mm_per_unit(bpy.context.scene),
        labels_of([whole])[whole],
    )


def linked_files(file: MeshFile) -> list[str] | None:
    """The open file's textures and libraries, from its folder. None if some lie outside that, or are UDIM sets."""
    folder = file.path.resolve().parent
    paths = [Path(each).resolve() for each in bpy.utils.blend_paths(absolute=True) if each]
    if all(path.is_relative_to(folder) and "<" not in path.name for path in paths):
        return [path.relative_to(folder).as_posix() for path in paths]
    return None


@contextmanager
def silenced() -> Iterator[None]:
    """Discard standard output during the block. Importers chatter there, from C too, where the command prints."""
    sys.stdout.flush()
    kept = os.dup(1)
    with tempfile.TemporaryFile() as sink:
        os.dup2(sink.fileno(), 1)
        try:
            with redirect_stdout(io.StringIO()):
                yield
        finally:
            sys.stdout.flush()
            if os.name == "posix":
                ctypes.CDLL(None).fflush(None)
            os.dup2(kept, 1)
            os.close(kept)

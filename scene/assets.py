"""Objects as a file for a game engine, by Blender's exporters."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Object
from mathutils import Matrix

from ..core.arrays import Floats
from ..core.maps import SCORE
from .attributes import choices_kept, write_attribute
from .mesh_files import silenced
from .meshes import read_floats


def asset_bytes(objects: Sequence[Object], kind: str, turn: Floats) -> bytes:
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    for obj in objects:
        obj.matrix_basis = Matrix(turn.tolist()).to_4x4() @ obj.matrix_basis
        if SCORE in obj.data.attributes:
            with choices_kept(obj.data):
                write_attribute(obj.data, "_SOFTNESS", "FLOAT", read_floats(obj.data.attributes[SCORE].data, "value"))
    with tempfile.TemporaryDirectory() as folder, silenced():
        path = Path(folder) / f"asset.{kind}"
        if kind == "glb":
            bpy.ops.export_scene.gltf(filepath=str(path), use_selection=True, export_attributes=True)
        else:
            bpy.ops.export_scene.fbx(filepath=str(path), use_selection=True)
        return path.read_bytes()

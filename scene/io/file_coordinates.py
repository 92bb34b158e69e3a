"""Whether a mesh file has coordinates that are not numbers. Blender's importers make them 0 without a word."""

from collections.abc import Iterator
from pathlib import Path

import bpy
import numpy as np

from ...core.errors import SoftnessError
from ..blender.meshes import positions_of

# For the importers that can be told to leave them as they are.
UNVALIDATED = {"wm.obj_import": {"validate_meshes": False}, "wm.stl_import": {"use_mesh_validate": False}}
_PLY_TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
    "double": "f8",
}


def check_coordinates(path: Path) -> None:
    """Raise if the file just imported has coordinates that are not numbers. Also validates what UNVALIDATED put off."""
    if (suffix := path.suffix.lower()) == ".blend":
        return
    imported = [positions_of(mesh) for mesh in bpy.data.meshes]
    read = {".ply": _in_ply, ".fbx": _in_fbx, ".glb": _in_gltf, ".gltf": _in_gltf}.get(suffix)
    in_file = read(path) if read and not all(each.all() for each in imported) else imported
    if not all(np.isfinite(each).all() for each in in_file):
        raise SoftnessError(f"{path.name} has vertices whose coordinates are not numbers. Export it again")
    if not read:
        for mesh in bpy.data.meshes:
            mesh.validate()


def _in_ply(path: Path) -> Iterator[np.ndarray]:
    with path.open("rb") as file:
        header = []
        while (words := file.readline().decode("latin-1").split() or [""])[0] != "end_header" and file.peek(1):
            header.append(words)
        first, *later = [index for index, words in enumerate(header) if words[0] == "element"]
        properties = [words for words in header[first : later[0] if later else None] if words[0] == "property"]
        if header[first][1] != "vertex" or any(words[1] == "list" for words in properties):
            return
        count, names = int(header[first][2]), [words[2] for words in properties]
        if (layout := next(words[1] for words in header if words[0] == "format")) == "ascii":
            yield np.loadtxt(file, usecols=[*map(names.index, "xyz")], max_rows=count, encoding="latin-1")
        else:
            types = np.dtype([(name, _PLY_TYPES.get(kind, kind)) for _, kind, name in properties])
            vertices = np.fromfile(file, types.newbyteorder(">" if "big" in layout else "<"), count)
            yield from (vertices[axis] for axis in "xyz")


def _in_fbx(path: Path) -> Iterator[np.ndarray]:
    from io_scene_fbx import parse_fbx  # Blender's own importer, which is on the path once bpy has started.

    objects = (
        each for section in parse_fbx.parse(str(path))[0].elems if section.id == b"Objects" for each in section.elems
    )
    yield from (np.asarray(each.props[0]) for found in objects for each in found.elems if each.id == b"Vertices")


def _in_gltf(path: Path) -> Iterator[np.ndarray]:
    from io_scene_gltf2.io.imp.gltf2_io_binary import BinaryData
    from io_scene_gltf2.io.imp.gltf2_io_gltf import glTFImporter

    gltf = glTFImporter(str(path), {"import_user_extensions": [], "loglevel": 50})
    gltf.read()
    for primitive in (primitive for mesh in gltf.data.meshes or () for primitive in mesh.primitives):
        if "POSITION" in primitive.attributes:
            yield BinaryData.decode_accessor(gltf, primitive.attributes["POSITION"])

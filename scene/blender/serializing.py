"""Meshes on their way to and from a worker that is itself a Blender, with all their layers."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import bpy
from bpy.types import Mesh

from ...core.errors import SoftnessError


def serialize_meshes(meshes: Sequence[Mesh]) -> bytes:
    """The meshes as a .blend file, with empty material slots. They are removed from `bpy.data`."""
    try:
        for index, mesh in enumerate(meshes):
            mesh.name = f"softness mesh {index:05}"
            for slot in range(len(mesh.materials)):
                mesh.materials[slot] = None
        with tempfile.TemporaryDirectory() as folder:
            bpy.data.libraries.write(str(path := Path(folder) / "meshes.blend"), set(meshes))
            return path.read_bytes()
    except OSError as error:
        raise SoftnessError(f"Cannot write to the temporary folder: {error}") from error
    finally:
        bpy.data.batch_remove(meshes)


def deserialize_meshes(blend: bytes) -> list[Mesh]:
    """Append the meshes that `serialize_meshes` wrote, and return them in their order."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "meshes.blend").write_bytes(blend)
        known = set(bpy.data.libraries)
        with bpy.data.libraries.load(str(path)) as (stored, loaded):
            loaded.meshes = sorted(stored.meshes)
    bpy.data.batch_remove(set(bpy.data.libraries) - known)
    return list(loaded.meshes)


@contextmanager
def copy_of_file() -> Iterator[Path]:
    """The open .blend, saved in Blender's temporary folder for as long as it is needed."""
    path = Path(bpy.app.tempdir) / "softness_copy.blend"
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=False)
    except RuntimeError as error:
        raise SoftnessError(f"Cannot copy the file for the background job: {str(error).strip()}") from error
    try:
        yield path
    finally:
        with suppress(OSError):  # Blender empties that folder when it quits.
            path.unlink()

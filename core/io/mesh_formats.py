"""The mesh files that the command reads."""

from pathlib import Path

from ..errors import SoftnessError

# By suffix: Blender's operator for it, and the up axis that it assumes.
IMPORTERS = {
    ".blend": ("wm.open_mainfile", "Z"),
    ".fbx": ("import_scene.fbx", "Y"),
    ".glb": ("import_scene.gltf", "Y"),
    ".gltf": ("import_scene.gltf", "Y"),
    ".obj": ("wm.obj_import", "Y"),
    ".ply": ("wm.ply_import", "Z"),
    ".stl": ("wm.stl_import", "Z"),
}


def mesh_files_in(folder: Path, pattern: str = "*") -> list[Path]:
    """The folder's mesh files that match, sorted, and without hidden ones. Raises if there are none."""
    if not folder.is_dir():
        raise SoftnessError(f"There is no folder at {folder}")
    found = (path for path in folder.glob(pattern) if path.suffix.lower() in IMPORTERS and not path.is_dir())
    paths = sorted(path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))
    if not paths:
        raise SoftnessError(f"{folder} has no mesh files ({', '.join(IMPORTERS)})")
    return paths

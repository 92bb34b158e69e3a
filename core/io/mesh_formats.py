"""The mesh files that the command reads."""

import json
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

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
# By suffix: a line that names another file. A texture's options come before its name.
_NAMING = {".obj": rb"^\s*mtllib\s+(.+)", ".mtl": rb"^\s*map_\w+\s+(?:-\w+(?:\s+(?:[-\d.]+|on|off)(?=\s))+\s+)*(.+)"}


def mesh_files_in(folder: Path, pattern: str = "*") -> list[Path]:
    """The folder's mesh files that match, sorted, and without hidden ones. Raises if there are none."""
    if not folder.is_dir():
        raise SoftnessError(f"There is no folder at {folder}")
    found = (path for path in folder.glob(pattern) if path.suffix.lower() in IMPORTERS and not path.is_dir())
    paths = sorted(path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))
    if not paths:
        raise SoftnessError(f"{folder} has no mesh files ({', '.join(IMPORTERS)})")
    return paths


def companions_of(path: Path) -> list[Path]:
    """The buffers, material libraries and textures that a .gltf or an .obj names, in its folder or below."""
    names = []
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        if path.suffix.lower() == ".gltf":
            document = json.loads(path.read_bytes())
            uris = [each.get("uri", "data:") for key in ("buffers", "images") for each in document.get(key, [])]
            names = [unquote(uri) for uri in uris if not uri.startswith("data:")]
        elif path.suffix.lower() in _NAMING:
            found = re.findall(_NAMING[path.suffix.lower()], path.read_bytes(), re.MULTILINE)
            names = [name.decode().strip().replace("\\", "/") for name in found]
    inside = [path.parent / name for name in names if not Path(name).anchor and ".." not in Path(name).parts]
    present = [each for each in dict.fromkeys(inside) if each.is_file()]
    libraries = [each for each in present if each.suffix.lower() == ".mtl" and path.suffix.lower() == ".obj"]
    return [*present, *(texture for library in libraries for texture in companions_of(library))]

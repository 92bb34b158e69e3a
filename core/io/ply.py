"""A surface as a binary PLY file, with the vertices in their given order."""

import numpy as np

from ..arrays import Floats
from ..geometry.surface import Surface

_TYPE_NAMES = {"<f4": "float", "<i4": "int", "|u1": "uchar"}


def colour_columns(colours: Floats) -> dict[str, np.ndarray]:
    """PLY's red, green and blue bytes, from (V, 3) colours from 0 to 1."""
    return dict(zip(("red", "green", "blue"), np.rint(255 * colours).T.astype("u1"), strict=True))


def ply_bytes(surface: Surface, columns: dict[str, np.ndarray]) -> bytes:
    """A binary PLY of the surface, with each (V,) column as a further property of the vertices."""
    columns = {**dict(zip("xyz", surface.vertices.T.astype("<f4"), strict=True)), **columns}
    vertices = np.empty(len(surface.vertices), [(name, column.dtype) for name, column in columns.items()])
    for name, column in columns.items():
        vertices[name] = column
    faces = np.empty(len(surface.triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, surface.triangles
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(vertices)}",
        *(f"property {_TYPE_NAMES[column.dtype.str]} {name}" for name, column in columns.items()),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    return "\n".join(header).encode() + vertices.tobytes() + faces.tobytes()

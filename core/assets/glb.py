"""Copying the score into a GLB's vertex colours. Whether Blender's exporter writes an alpha depends on the material."""

import json
import struct
from itertools import count
from typing import Any

import numpy as np

from ..arrays import Floats

ATTRIBUTE = "_SOFTNESS"
_HEADER, _CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
_FLOAT = 5126
_TYPES = {5121: "u1", 5123: "<u2", _FLOAT: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}


def with_score_in_colours(glb: bytes, channel: int) -> tuple[bytes, list[str]]:
    """The GLB with the score in one channel (0 to 3) of its vertex colours, and notes for the artist.

    `glb` is from Blender, with the score as ATTRIBUTE.
    """
    start = _HEADER.size + _CHUNK.size
    end = start + _CHUNK.unpack_from(glb, _HEADER.size)[0]
    gltf, data, notes = json.loads(glb[start:end]), bytearray(glb[end + _CHUNK.size :]), set()
    for primitive in (primitive for mesh in gltf["meshes"] for primitive in mesh["primitives"]):
        if ATTRIBUTE not in (attributes := primitive["attributes"]):
            continue
        scores, name = _read(gltf, data, attributes[ATTRIBUTE]), "COLOR_0"
        colours = np.ones((len(scores), 4), "<f4")
        if name in attributes:
            own = _read(gltf, data, attributes[name])
            colours[:, : own.shape[1]] = own
        material = gltf["materials"][primitive["material"]] if "material" in primitive else {}
        if channel == 3 and (material.get("alphaMode", "OPAQUE") != "OPAQUE" or colours[:, 3].min() < 1):
            attributes.setdefault(name, _add(gltf, data, colours))
            name = next(f"COLOR_{n}" for n in count() if f"COLOR_{n}" not in attributes)
            colours = np.ones_like(colours)
            notes.add(f"Alpha is in use under {material.get('name', 'no material')}, so there the score is in {name}")
        colours[:, channel] = scores[:, 0]
        attributes[name] = _add(gltf, data, colours)
    gltf["buffers"][0]["byteLength"] = len(data)
    text = json.dumps(gltf, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    body = _CHUNK.pack(len(text), b"JSON") + text + _CHUNK.pack(len(data), b"BIN\0") + data
    return _HEADER.pack(b"glTF", 2, _HEADER.size + len(body)) + body, sorted(notes)


def _read(gltf: Any, data: bytearray, index: int) -> Floats:
    accessor = gltf["accessors"][index]
    kind, width = np.dtype(_TYPES[accessor["componentType"]]), _WIDTHS[accessor["type"]]
    offset = gltf["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
    values = np.frombuffer(data, kind, accessor["count"] * width, offset).reshape(-1, width)
    return np.asarray(values / (1 if kind.kind == "f" else np.iinfo(kind).max))


def _add(gltf: Any, data: bytearray, colours: Floats) -> int:
    gltf["bufferViews"].append({"buffer": 0, "byteOffset": len(data), "byteLength": colours.nbytes, "target": 34962})
    view = len(gltf["bufferViews"]) - 1
    gltf["accessors"].append({"bufferView": view, "componentType": _FLOAT, "count": len(colours), "type": "VEC4"})
    data += colours.tobytes()
    return len(gltf["accessors"]) - 1

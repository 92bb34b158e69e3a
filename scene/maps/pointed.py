"""The map under the pointer: its value, and which cue decided it."""

import zlib
from functools import lru_cache

import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Vector
from mathutils.interpolate import poly_3d_calc

from ...core.arrays import Floats
from ...core.geometry.appearance import CUES
from ...core.maps.display import SCORE
from ..blender.attributes import on_points
from .maps import absolute_range, has_map, record_of, scale_ranges_of

_WORDS = *(f"Decided by {cue}" for cue in CUES), "Set by hand"
_unpacked = lru_cache(maxsize=8)(zlib.decompress)


class Pointed:
    """What the sidebar says of the part under the pointer."""

    words = ""
    softness: float | None = None  # from 0 to 1, on the absolute scale where the measure has one


def can_be_pointed_at(obj: Object) -> bool:
    return obj.type == "MESH" and obj.mode != "EDIT" and has_map(obj.data)


def softness_at(obj: Object, depsgraph: Depsgraph, face: int, position: Floats) -> float | None:
    """At a position in the world on a face of the mesh as it is shown. None if that has no map."""
    mesh = obj.evaluated_get(depsgraph).data
    if face >= len(mesh.polygons):
        return None
    corners, kept = mesh.polygons[face].vertices[:], record_of(obj).get("shown", b"")
    if len(kept) == 8 * len(scale_ranges_of(obj.data)) * len(mesh.vertices):
        scores = np.frombuffer(kept, "<f4")[list(corners)]
    elif attribute := on_points(mesh, f".{SCORE}"):
        scores = np.array([attribute.data[each].value for each in corners])
    else:
        return None
    own = obj.matrix_world.inverted_safe() @ Vector(position)
    weights = poly_3d_calc([mesh.vertices[each].co for each in corners], own)
    return float(absolute_range(obj.data)(scores @ weights))


def deciding_cue(obj: Object, depsgraph: Depsgraph, face: int) -> str:
    """In words, for a face of the mesh as it is shown. Empty if the map is of other vertices."""
    if "cues" not in record_of(obj):
        return ""
    cues, mesh = _unpacked(bytes(record_of(obj)["cues"])), obj.evaluated_get(depsgraph).data
    if len(cues) != len(mesh.vertices) or face >= len(mesh.polygons):
        return ""
    votes = [cues[vertex] for vertex in mesh.polygons[face].vertices]
    return _WORDS[max(votes, key=votes.count)]

"""Which cue decided the map under the pointer."""

import zlib
from functools import lru_cache

from bpy.types import Depsgraph, Object

from ...core.geometry.appearance import CUES
from .maps import has_map, record_of

_WORDS = *(f"Decided by {cue}" for cue in CUES), "Set by hand"
_unpacked = lru_cache(maxsize=8)(zlib.decompress)


class Pointed:
    """What the sidebar says of the part under the pointer."""

    words = ""


def has_cues(obj: Object) -> bool:
    return obj.type == "MESH" and has_map(obj.data) and "cues" in record_of(obj)


def deciding_cue(obj: Object, depsgraph: Depsgraph, face: int) -> str:
    """In words, for a face of the mesh as it is shown. Empty if the map is of other vertices."""
    cues, mesh = _unpacked(bytes(record_of(obj)["cues"])), obj.evaluated_get(depsgraph).data
    if len(cues) != len(mesh.vertices) or face >= len(mesh.polygons):
        return ""
    votes = [cues[vertex] for vertex in mesh.polygons[face].vertices]
    return _WORDS[max(votes, key=votes.count)]

"""A mesh as it is now, with all that its annotations are followed by."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.annotations.snapshot import Snapshot
from ...core.arrays import Floats, Ints
from ...core.geometry.surface import Surface
from ...core.labels.tokens import Token
from ..blender.attributes import active_attributes_kept, on_points, write_attribute
from ..blender.correction_layers import correction_layers
from ..blender.meshes import corner_vertices_of, positions_of, read_floats, read_ints, readable, triangles_of
from ..blender.parts import is_scratch_copy
from .tokens import Cells, read_cells, slots_of, tokens_in

REST = ".softness_rest"
_DENSE = 200_000


@dataclass(frozen=True, eq=False)
class Reading:
    """A mesh's geometry, corrections and tokens, read at one moment."""

    mesh: Mesh
    owners: list[Object]
    geometry: str  # a digest
    snapshot: Snapshot
    cells: Cells
    has_slots: bool  # An edit that makes a new mesh leaves none.

    @property
    def tokens(self) -> frozenset[tuple[int, Token]]:
        """Each token with its vertex."""
        return tokens_in(self.cells)


def read(mesh: Mesh, owners: list[Object], earlier: Snapshot | None) -> Reading:
    """Read the mesh, in any mode. An `earlier` snapshot only saves triangulating it again."""
    with readable(mesh) as data:
        vertices = positions_of(data)
        topology = _digest(np.array(len(vertices)), corner_vertices_of(data), read_ints(data.polygons, "loop_start"))
        triangles = _known_triangles(earlier, topology, vertices)
        triangles = triangles_of(data) if triangles is None else triangles
        rest = read_floats(data.attributes[REST].data, "vector", 3) if on_points(data, REST) else None
        if rest is not None and np.array_equal(rest, vertices):
            rest = vertices
        matrix = np.array(owners[0].matrix_world) if owners else np.eye(4)
        snapshot = Snapshot(Surface(vertices, triangles), topology, rest, correction_layers(data), matrix)
        return Reading(mesh, owners, _digest(vertices) + topology, snapshot, read_cells(data), bool(slots_of(data)))


def write_rest(reading: Reading) -> None:
    """Store the vertices' present positions as their rest positions, which later edits carry along."""
    with active_attributes_kept(reading.mesh):
        write_attribute(reading.mesh, REST, "FLOAT_VECTOR", reading.snapshot.surface.vertices)


def _known_triangles(earlier: Snapshot | None, topology: str, vertices: Floats) -> Ints | None:
    """Moving a vertex can split its quads the other way. On a dense mesh that is not worth a wait at each stroke."""
    if not earlier or earlier.topology != topology or earlier.kept is not None:
        return None
    is_dense = len(earlier.surface.triangles) > _DENSE
    return earlier.surface.triangles if is_dense or np.array_equal(earlier.surface.vertices, vertices) else None


def _digest(*arrays: np.ndarray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array.data)
    return digest.hexdigest()[:16]


def mesh_owners() -> dict[Mesh, list[Object]]:
    """The objects of each mesh. Only those in a collection count, as a deleted one lingers while it has a user."""
    collections = [*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)]
    owners = defaultdict(list)
    for obj in dict.fromkeys(obj for collection in collections for obj in collection.objects):
        if obj.type == "MESH" and not is_scratch_copy(obj):
            owners[obj.data].append(obj)
    return owners

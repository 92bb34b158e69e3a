"""Tokens in a mesh's hidden attributes. A vertex with several labels has a token in each of several slots."""

from functools import lru_cache
from itertools import chain
from operator import itemgetter

import bmesh
import numpy as np
from bpy.types import Mesh

from ...core.arrays import Floats, Ints
from ...core.errors import SoftnessError
from ...core.fingerprint import checksum
from ...core.labels.tokens import Token, decode, encode
from ...core.memo import by_identity
from ..blender.attributes import active_attributes_kept, on_points, remove_attributes, write_attribute
from ..blender.meshes import read_floats

# The 1 is the version of the tokens' format.
_PREFIX = ".softness_labels_1_"
# Each slot costs 12 bytes on every vertex of the mesh.
MOST_SLOTS = 128

Cells = dict[tuple[int, int], Token]  # by slot and vertex


def slots_of(mesh: Mesh) -> list[int]:
    """The numbers of the slots, which are attributes, that the mesh has."""
    names = (attribute.name for attribute in mesh.attributes if attribute.domain == "POINT")
    return [int(slot) for name in names if name.startswith(_PREFIX) and (slot := name.removeprefix(_PREFIX)).isdigit()]


def read_cells(readable_mesh: Mesh) -> Cells:
    """Every token, by slot and vertex."""
    slots = {
        slot: read_floats(readable_mesh.attributes[f"{_PREFIX}{slot}"].data, "vector", 3)
        for slot in slots_of(readable_mesh)
    }
    if not (known := _decoded(tuple((slot, checksum(vectors.data)) for slot, vectors in slots.items()))):
        known.append({(slot, vertex): token for slot, vectors in slots.items() for vertex, token in decode(vectors)})
    return known[0]


@lru_cache(maxsize=4)
def _decoded(_checksums: tuple[tuple[int, str], ...]) -> list[Cells]:
    """Where the cells of such slots are kept. Most updates of a mesh leave them as they were."""
    return []


@by_identity
def tokens_in(cells: Cells) -> frozenset[tuple[int, Token]]:
    """Each token with its vertex."""
    return frozenset((vertex, token) for (_, vertex), token in cells.items())


def check_room(name: str, tokens: frozenset[tuple[int, Token]]) -> None:
    """Raise if a vertex of the named mesh would need more than MOST_SLOTS."""
    load = np.bincount([vertex for vertex, _ in tokens], minlength=1)
    if load.max() > MOST_SLOTS:
        raise SoftnessError(
            f"Vertex {load.argmax()} of {name} would have {load.max()} labels; the most is {MOST_SLOTS}"
        )


def write_cells(mesh: Mesh, present: Cells, wanted: frozenset[tuple[int, Token]]) -> bool:
    """Change only what must change for the mesh to carry exactly the wanted tokens. Returns whether anything had to."""
    kept = {(vertex, token): slot for (slot, vertex), token in reversed(present.items()) if (vertex, token) in wanted}
    gone = [(slot, vertex) for (slot, vertex), token in present.items() if kept.get((vertex, token)) != slot]
    missing = wanted.difference(kept)
    fields = np.fromiter(chain.from_iterable(map(itemgetter(1), missing)), np.int64).reshape(-1, len(Token._fields))
    new = np.c_[np.fromiter(map(itemgetter(0), missing), np.int64), fields]
    new = new[np.argsort(new[:, 0], kind="stable")]
    taken, freed = (np.array(each, int).reshape(-1, 2) for each in ([(s, v) for (v, _), s in kept.items()], gone))
    changed, slot = bool(gone or len(new)), 0
    while len(new) or slot <= freed[:, 0].max(initial=-1):
        # The first of each vertex's tokens goes here, unless another stays.
        here = np.diff(new[:, 0], prepend=-1).astype(bool) & ~np.isin(new[:, 0], taken[taken[:, 0] == slot, 1])
        if len(vertices := np.r_[emptied := freed[freed[:, 0] == slot, 1], new[here, 0]]):
            write = _write_in_edit_mode if mesh.is_editmode else _write_in_object_mode
            write(mesh, f"{_PREFIX}{slot}", vertices, np.r_[np.zeros((len(emptied), 3)), encode(new[here, 1:])])
        new, slot = new[~here], slot + 1
    return changed


def remove_slots(mesh: Mesh) -> None:
    remove_attributes(
        mesh,
        [name for name in mesh.attributes.keys() if name.startswith(_PREFIX)],  # noqa: SIM118
    )


def _write_in_edit_mode(mesh: Mesh, name: str, rows: Ints, values: Floats) -> None:
    vertices = bmesh.from_edit_mesh(mesh).verts
    layer = vertices.layers.float_vector.get(name) or vertices.layers.float_vector.new(name)
    vertices.ensure_lookup_table()
    for vertex, value in zip(rows.tolist(), values.tolist(), strict=True):
        vertices[vertex][layer] = value


def _write_in_object_mode(mesh: Mesh, name: str, rows: Ints, values: Floats) -> None:
    if not on_points(mesh, name):
        with active_attributes_kept(mesh):
            write_attribute(mesh, name, "FLOAT_VECTOR", np.zeros((len(mesh.vertices), 3), np.float32))
    attribute = mesh.attributes[name]
    vectors = read_floats(attribute.data, "vector", 3)
    vectors[rows] = values
    attribute.data.foreach_set("vector", vectors.ravel())

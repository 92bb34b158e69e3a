"""Tokens in a mesh's hidden attributes. A vertex with several labels has a token in each of several slots."""

from collections import defaultdict
from itertools import count

import bmesh
import numpy as np
from bpy.types import Mesh

from ...core.errors import SoftnessError
from ...core.labels.tokens import Token, decode, encode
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
    return {
        (slot, vertex): token
        for slot in slots_of(readable_mesh)
        for vertex, token in decode(read_floats(readable_mesh.attributes[f"{_PREFIX}{slot}"].data, "vector", 3))
    }


def check_room(name: str, tokens: set[tuple[int, Token]]) -> None:
    """Raise if a vertex of the named mesh would need more than MOST_SLOTS."""
    load = np.bincount([vertex for vertex, _ in tokens], minlength=1)
    if load.max() > MOST_SLOTS:
        raise SoftnessError(
            f"Vertex {load.argmax()} of {name} would have {load.max()} labels; the most is {MOST_SLOTS}"
        )


def write_cells(mesh: Mesh, present: Cells, wanted: set[tuple[int, Token]]) -> bool:
    """Change only what must change for the mesh to carry exactly the wanted tokens. Returns whether anything had to."""
    changes: dict[int, dict[int, tuple[float, ...]]] = defaultdict(dict)
    to_add, taken = set(wanted), set()
    for (slot, vertex), token in present.items():
        if (vertex, token) in to_add:
            to_add.remove((vertex, token))
            taken.add((slot, vertex))
        else:
            changes[slot][vertex] = 0.0, 0.0, 0.0
    for vertex, token in sorted(to_add):
        slot = next(slot for slot in count() if (slot, vertex) not in taken)
        taken.add((slot, vertex))
        changes[slot][vertex] = encode(token)
    for slot, values in changes.items():
        (_write_in_edit_mode if mesh.is_editmode else _write_in_object_mode)(mesh, f"{_PREFIX}{slot}", values)
    return bool(changes)


def remove_slots(mesh: Mesh) -> None:
    remove_attributes(
        mesh,
        [name for name in mesh.attributes.keys() if name.startswith(_PREFIX)],  # noqa: SIM118
    )


def _write_in_edit_mode(mesh: Mesh, name: str, values: dict[int, tuple[float, ...]]) -> None:
    vertices = bmesh.from_edit_mesh(mesh).verts
    layer = vertices.layers.float_vector.get(name) or vertices.layers.float_vector.new(name)
    vertices.ensure_lookup_table()
    for vertex, value in values.items():
        vertices[vertex][layer] = value


def _write_in_object_mode(mesh: Mesh, name: str, values: dict[int, tuple[float, ...]]) -> None:
    if not on_points(mesh, name):
        with active_attributes_kept(mesh):
            write_attribute(mesh, name, "FLOAT_VECTOR", np.zeros((len(mesh.vertices), 3), np.float32))
    attribute = mesh.attributes[name]
    vectors = read_floats(attribute.data, "vector", 3)
    vectors[list(values)] = list(values.values())
    attribute.data.foreach_set("vector", vectors.ravel())

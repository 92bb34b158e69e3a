"""Attributes that the add-on writes for others to read, beside the artist's, which may have the same names.

Each has a hidden twin as its mark. Edits and joins treat the two alike, so the attribute is ours for as long as they
agree. The add-on itself reads only the twin.
"""

import re
from collections.abc import Iterable
from itertools import count

import bpy
import numpy as np
from bpy.types import Attribute, Mesh

from ...core.arrays import Floats
from .attributes import active_attributes_kept, on_points, remove_attributes, write_attribute
from .meshes import read_floats, read_ints


def has_own(mesh: Mesh, name: str) -> bool:
    """Whether the add-on has written this attribute on the mesh."""
    return on_points(mesh, f".{name}") is not None


def read_own(mesh: Mesh, name: str) -> Floats:
    """(V,): the values of one of our float attributes, from its hidden twin."""
    return read_floats(mesh.attributes[f".{name}"].data, "value")


def public_name(mesh: Mesh, name: str) -> str | None:
    """What our attribute is called: `name`, or with a number if the artist had taken that. None if it is gone."""
    if f".{name}" not in mesh.attributes:
        return None
    mark = _signature(mesh.attributes[f".{name}"])
    for candidate in sorted(each for each in mesh.attributes.keys() if re.fullmatch(rf"{name}(\.\d+)?", each)):  # noqa: SIM118
        found = _signature(mesh.attributes[candidate])
        if mark is None or found is None or found.shape != mark.shape:
            continue
        if np.allclose(found, mark, atol=1e-5, equal_nan=True):
            return str(candidate)
    return None


def write_own(mesh: Mesh, name: str, data_type: str, values: np.ndarray) -> None:
    """Write one value, vector or colour for each vertex, under a name that the artist has not taken, with its twin."""
    with active_attributes_kept(mesh):
        write_attribute(mesh, public_name(mesh, name) or _free_name(mesh, name), data_type, values)
        _write_mark(mesh, name, values if values.ndim == 1 else _sums(values))


def adopt(mesh: Mesh, name: str) -> None:
    """Mark the attribute of that name as ours."""
    if on_points(mesh, name) and (values := _signature(mesh.attributes[name])) is not None:
        with active_attributes_kept(mesh):
            _write_mark(mesh, name, values)


def remove_own(mesh: Mesh, names: Iterable[str]) -> None:
    """Remove our attributes of those names and their twins, and none of the artist's."""
    remove_attributes(mesh, [each for name in names for each in (public_name(mesh, name), f".{name}") if each])


def _write_mark(mesh: Mesh, name: str, values: np.ndarray) -> None:
    write_attribute(mesh, f".{name}", "INT" if values.dtype.kind == "i" else "FLOAT", values)


def _signature(attribute: Attribute) -> np.ndarray | None:
    if attribute.data_type in ("FLOAT", "INT"):
        return (read_floats if attribute.data_type == "FLOAT" else read_ints)(attribute.data, "value")
    field, width = {"FLOAT_VECTOR": ("vector", 3), "FLOAT_COLOR": ("color", 4)}.get(attribute.data_type, ("", 0))
    return _sums(read_floats(attribute.data, field, width)) if field else None


def _sums(colours: Floats) -> Floats:
    """White counts as 0, which is what a join fills in for each."""
    sums = colours[:, :3].sum(axis=1)
    return np.asarray(sums * (sums != 3))


def _free_name(mesh: Mesh, name: str) -> str:
    """Vertex groups share their names with attributes."""
    owner = next((obj for obj in bpy.data.objects if obj.data == mesh), None)
    taken = {*mesh.attributes.keys(), *(owner.vertex_groups.keys() if owner else ())}
    numbered = (f"{name}.{number:03}" if number else name for number in count())
    return next(each for each in numbered if each not in taken)

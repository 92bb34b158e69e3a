"""Writing attributes without disturbing the artist's, which may have the same names as ours.

Each of our own that others read has a hidden twin as its mark. Edits and joins treat the two alike, so the attribute
is ours for as long as they agree. The add-on itself reads only the twin.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count

import bpy
import numpy as np
from bpy.types import Attribute, Mesh

from ...core.arrays import Floats
from .meshes import read_floats, read_ints

_FIELDS = {"FLOAT_COLOR": "color", "FLOAT_VECTOR": "vector", "FLOAT2": "vector"}


def on_points(mesh: Mesh, name: str) -> Attribute | None:
    """The attribute, or None if it is missing or not on points: nodes such as Dual Mesh move it elsewhere."""
    attribute = mesh.attributes.get(name)
    return attribute if attribute and attribute.domain == "POINT" else None


def remove_attributes(mesh: Mesh, names: Sequence[str]) -> None:
    """Remove those of the named attributes that the mesh has. Its active ones stay active."""
    if present := [name for name in names if name in mesh.attributes]:
        with active_attributes_kept(mesh):
            for name in present:
                mesh.attributes.remove(mesh.attributes[name])
        mesh.update_tag()


def write_attribute(mesh: Mesh, name: str, data_type: str, values: np.ndarray, domain: str = "POINT") -> None:
    """Write the values as a new attribute, in place of any of that name."""
    if name in mesh.attributes:
        mesh.attributes.remove(mesh.attributes[name])
    attribute = mesh.attributes.new(name, data_type, domain)
    attribute.data.foreach_set(_FIELDS.get(data_type, "value"), values.ravel())


@contextmanager
def active_attributes_kept(mesh: Mesh) -> Iterator[None]:
    """Put back the artist's active attributes after the block. Adding and removing any changes them."""
    attributes = mesh.attributes
    colour, render_colour = attributes.active_color_name, attributes.default_color_name
    active = attributes.active.name if attributes.active else ""
    yield
    if not colour or colour in attributes:
        attributes.active_color_name = colour
    if not render_colour or render_colour in attributes:
        attributes.default_color_name = render_colour
    if active in attributes:
        attributes.active = attributes[active]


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
        if np.array_equal(found, mark) or np.allclose(found, mark, atol=1e-5, equal_nan=True):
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
    sums = colours[:, 0] + colours[:, 1] + colours[:, 2]
    return np.asarray(sums * (sums != 3))


def _free_name(mesh: Mesh, name: str) -> str:
    """Vertex groups share their names with attributes."""
    owner = next((obj for obj in bpy.data.objects if obj.data == mesh), None)
    taken = {*mesh.attributes.keys(), *(owner.vertex_groups.keys() if owner else ())}
    numbered = (f"{name}.{number:03}" if number else name for number in count())
    return next(each for each in numbered if each not in taken)

"""Writing attributes without disturbing the artist's own."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from bpy.types import Attribute, Mesh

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

"""The painted map in a mesh's attributes.

The map's colours are never made the active ones, as exporters would take them for the artist's. The
viewport shows them in an overlay.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from bpy.types import Depsgraph, Mesh, Object, PropertyGroup

from ..core.arrays import Floats
from ..core.errors import SoftnessError
from ..core.geometry.shape import Shape
from ..core.geometry.surface import Surface
from ..core.maps import CLASS, COLOR, CONFIDENCE, SCORE, SOFTNESS, Stretch, classes_of, colours_of, linear_rgba
from .meshes import as_shown, corner_vertices_of, read_floats, surface_of
from .shapes import Group

RECORD = "softness_map"
VERSION = 1
_ATTRIBUTES = (SOFTNESS, SCORE, CONFIDENCE, CLASS, COLOR)


@dataclass(frozen=True)
class ShownMap:
    """What the overlay draws for one object."""

    surface: Surface  # in the object's space
    measures: list[str]
    softness: list[Floats]  # for each measure, at each vertex
    outdated: bool


def is_painted(mesh: Mesh) -> bool:
    return SCORE in mesh.attributes


def check_paintable(group: Group) -> None:
    for obj in group.objects:
        if obj.data.library or obj.data.override_library:
            raise SoftnessError(f"{obj.name} is linked from another file. Make it local to paint it")
        for name in _ATTRIBUTES:
            if name in obj.vertex_groups or (
                name in obj.data.attributes and not is_painted(obj.data) and RECORD not in obj.data
            ):
                raise SoftnessError(f'{obj.name} has a vertex group or attribute of its own called "{name}". Rename it')


def write_maps(
    groups: Sequence[Group],
    shapes: Sequence[Shape],
    results: Sequence[Sequence[Sequence[dict[str, Floats]]]],
    measures: list[str],
    settings: PropertyGroup,
) -> None:
    """Store what core.tasks.paint found. The first measure fills the attributes; a second is only shown."""
    written: set[Mesh] = set()
    for group, shape, by_measure in zip(groups, shapes, results, strict=True):
        stretch = Stretch.of(np.concatenate([scores["scores"] for scores in by_measure[0]]))
        shown_stretches = [
            Stretch.of(np.concatenate([scores["shown_scores"] for scores in parts])) for parts in by_measure
        ]
        for index, (obj, part) in enumerate(zip(group.objects, shape.parts, strict=True)):
            if obj.data in written:  # Linked duplicates share the first one's map.
                obj.data[RECORD]["geometries"] += f" {part.shown.digest}"
                continue
            written.add(obj.data)
            scores = by_measure[0][index]
            with _choices_kept(obj.data):
                _write(obj.data, SOFTNESS, "FLOAT", stretch(scores["scores"]))
                _write(obj.data, SCORE, "FLOAT", scores["scores"])
                _write(obj.data, CONFIDENCE, "FLOAT", scores["confidence"])
            restyle(obj.data, settings)
            obj.data[RECORD] = {"version": VERSION, "measures": "\n".join(measures), "geometries": part.shown.digest}
            if len(measures) > 1 or any(other.modified for other in shape.parts):
                shown = [
                    fit(parts[index]["shown_scores"]) for fit, parts in zip(shown_stretches, by_measure, strict=True)
                ]
                obj.data[RECORD]["shown"] = np.array(shown, "<f2").tobytes()


def restyle(mesh: Mesh, settings: PropertyGroup) -> None:
    """Derive the classes and colours from the `softness` attribute."""
    if not is_painted(mesh) or SOFTNESS not in mesh.attributes or mesh.is_editmode or mesh.library:
        return
    softness = read_floats(mesh.attributes[SOFTNESS].data, "value")
    colours = linear_rgba(colours_of(softness, settings.colormap.lower()))
    with _choices_kept(mesh):
        _write(mesh, CLASS, "INT", classes_of(softness, settings.classes))
        _write(mesh, COLOR, "FLOAT_COLOR", colours)
        # FBX readers take the first colours, and Blender 4 lists those on points before those on corners.
        if len(mesh.color_attributes) > 1 and mesh.color_attributes[0].name == COLOR:
            _write(mesh, COLOR, "FLOAT_COLOR", colours[corner_vertices_of(mesh)], "CORNER")
    mesh.update_tag()


def remove_map(mesh: Mesh) -> None:
    if is_painted(mesh) or RECORD in mesh:
        remove_attributes(mesh, _ATTRIBUTES)
        mesh.pop(RECORD, None)


def remove_attributes(mesh: Mesh, names: Sequence[str]) -> None:
    with _choices_kept(mesh):
        for name in names:
            if name in mesh.attributes:
                mesh.attributes.remove(mesh.attributes[name])
    mesh.update_tag()


def shown_map(obj: Object, depsgraph: Depsgraph) -> ShownMap | None:
    record = obj.data.get(RECORD)
    if not record or record.get("version") != VERSION or not is_painted(obj.data):
        return None
    with as_shown(obj, depsgraph) as mesh:
        surface, attribute = surface_of(mesh), mesh.attributes.get(SOFTNESS)
        carried = [read_floats(attribute.data, "value")] if attribute else []
    measures, geometries = record["measures"].split("\n"), record["geometries"].split()
    if not len(surface.triangles):
        return None
    if "shown" in record and surface.digest == geometries[0]:
        exact = np.frombuffer(record["shown"], "<f2").reshape(len(measures), -1).astype(np.float32)
        return ShownMap(surface, measures, list(exact), outdated=False)
    return ShownMap(surface, measures[:1], carried, surface.digest not in geometries) if carried else None


def _write(mesh: Mesh, name: str, data_type: str, values: np.ndarray, domain: str = "POINT") -> None:
    if name in mesh.attributes:
        mesh.attributes.remove(mesh.attributes[name])
    attribute = mesh.attributes.new(name, data_type, domain)
    attribute.data.foreach_set("color" if data_type == "FLOAT_COLOR" else "value", values.ravel())


@contextmanager
def _choices_kept(mesh: Mesh) -> Iterator[None]:
    """Adding and removing attributes changes which are active. Put back the artist's choices."""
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

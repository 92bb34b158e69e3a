"""The painted map in a mesh's attributes.

The map's colours are never made the active ones, as exporters would take them for the artist's. The
viewport shows them in an overlay.
"""

import json
import secrets
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from bpy.types import Mesh, Object, PropertyGroup

from ..core.arrays import Floats
from ..core.errors import SoftnessError
from ..core.geometry.shape import Shape
from ..core.maps import CLASS, COLOR, CONFIDENCE, SCORE, SOFTNESS, Spans, Stretch, classes_of, linear_rgba
from ..core.painting import Painting, span_of
from .attributes import choices_kept, remove_attributes, write_attribute
from .circumstances import Circumstances
from .meshes import corner_vertices_of, read_floats
from .shapes import Group

RECORD = "softness_map"
VERSION = 1
_ATTRIBUTES = (SOFTNESS, SCORE, CONFIDENCE, CLASS, COLOR)


def is_painted(mesh: Mesh) -> bool:
    return SCORE in mesh.attributes


def check_local(group: Group, purpose: str) -> None:
    for obj in group.objects:
        if obj.data.library or obj.data.override_library:
            raise SoftnessError(f"{obj.name} is linked from another file. Make it local to {purpose}")


def check_paintable(group: Group) -> None:
    check_local(group, "paint it")
    for obj in group.objects:
        for name in _ATTRIBUTES:
            if name in obj.vertex_groups or (
                name in obj.data.attributes and not is_painted(obj.data) and RECORD not in obj.data
            ):
                raise SoftnessError(f'{obj.name} has a vertex group or attribute of its own called "{name}". Rename it')


def write_maps(
    groups: Sequence[Group],
    shapes: Sequence[Shape],
    paintings: Sequence[Sequence[Painting]],
    measures: list[str],
    circumstances: Sequence[Sequence[Circumstances]],
    settings: PropertyGroup,
    shared: Stretch | None = None,
) -> None:
    """Store paintings, by shape and measure. The first measure fills the attributes; a second is only shown.

    `shared` is the selection's span, where it is not that of these shapes.
    """
    selection = [
        shared or span_of([part for each in column for part in each.shown]) for column in zip(*paintings, strict=True)
    ]
    written, painting_id = dict[Mesh, tuple[str, Circumstances]](), secrets.token_hex(4)
    for group, shape, by_measure, made_under in zip(groups, shapes, paintings, circumstances, strict=True):
        spans = [
            Spans(each.absolute, span_of(each.shown), span) for each, span in zip(by_measure, selection, strict=True)
        ]
        record = {"version": VERSION, "measures": "\n".join(measures), "spans": json.dumps([*map(asdict, spans)])}
        record["contradicted"] = json.dumps(by_measure[0].contradicted)
        stored = by_measure[0].stored
        stretch = span_of(stored if any(each.size for each in stored) else by_measure[0].shown)
        for index, (obj, part) in enumerate(zip(group.objects, shape.parts, strict=True)):
            own = {
                "painting": painting_id,
                "geometries": part.shown.digest,
                "circumstances": json.dumps(asdict(made_under[index])),
            }
            shown = [each.shown[index] for each in by_measure]
            obj.pop(RECORD, None)
            if obj.data in written:  # A linked duplicate. The attributes are the first one's.
                digest, circumstances_then = written[obj.data]
                if digest != part.shown.digest or made_under[index].change_since(circumstances_then):
                    obj[RECORD] = {**own, "shown": np.array(shown, "<f4").tobytes()}
                continue
            written[obj.data] = part.shown.digest, made_under[index]
            scores, confidence = stored[index]
            with choices_kept(obj.data):
                for name, values in ((SOFTNESS, stretch(scores)), (SCORE, scores), (CONFIDENCE, confidence)):
                    write_attribute(obj.data, name, "FLOAT", values)
            obj.data[RECORD] = {**record, **own}
            if len(measures) > 1 or part.origins is not None:
                obj.data[RECORD]["shown"] = np.array(shown, "<f4").tobytes()
            restyle(obj.data, settings)


def record_of(obj: Object) -> Any:
    """What it was painted from: its mesh's record, or its own if it is a duplicate that stands otherwise."""
    own, shared = obj.get(RECORD), obj.data[RECORD]
    return own if own and obj.data.users > 1 and own["painting"] == shared.get("painting") else shared


def restyle(mesh: Mesh, settings: PropertyGroup) -> None:
    """Derive the classes and colours from the scores."""
    if mesh.is_editmode or mesh.library or not has_map(mesh) or (scored := scored_in(mesh)) is None:
        return
    spans = spans_of(mesh)[0]
    colours = linear_rgba(to_show(scored, spans, settings)[1], settings.colormap.lower())
    with choices_kept(mesh):
        write_attribute(
            mesh, CLASS, "INT", classes_of(spans.on(settings.scale.lower())[1](scored[0]), settings.classes)
        )
        write_attribute(mesh, COLOR, "FLOAT_COLOR", colours)
        # FBX readers take the first colours, and Blender 4 lists those on points before those on corners.
        if len(mesh.color_attributes) > 1 and mesh.color_attributes[0].name == COLOR:
            write_attribute(mesh, COLOR, "FLOAT_COLOR", colours[corner_vertices_of(mesh)], "CORNER")
    mesh.update_tag()


def remove_map(mesh: Mesh) -> None:
    if is_painted(mesh) or RECORD in mesh:
        remove_attributes(mesh, _ATTRIBUTES)
        mesh.pop(RECORD, None)


def on_scale(mesh: Mesh, settings: PropertyGroup | None) -> Floats:
    """From 0 to 1 at the mesh's own vertices: on the scale that is shown, or without settings on the corrections'."""
    scores = read_floats(mesh.attributes[SCORE].data, "value")
    return spans_of(mesh)[0].on(settings.scale.lower() if settings else "absolute")[1](scores)


def selection_span(mesh: Mesh, measure: str) -> Stretch | None:
    """The span that the mesh shares with other shapes that the measure painted with it, if any."""
    if not has_map(mesh) or mesh[RECORD]["measures"].split("\n")[0] != measure:
        return None
    spans = spans_of(mesh)[0]
    return spans.selection if spans.selection != spans.shape else None


def contradicted_labels(mesh: Mesh) -> list[int]:
    return json.loads(mesh[RECORD]["contradicted"]) if has_map(mesh) else []


def has_map(mesh: Mesh) -> bool:
    return is_painted(mesh) and mesh.get(RECORD, {}).get("version") == VERSION


def spans_of(mesh: Mesh) -> list[Spans]:
    return [
        Spans(each["absolute"], Stretch(**each["shape"]), Stretch(**each["selection"]))
        for each in json.loads(mesh[RECORD]["spans"])
    ]


def scored_in(mesh: Mesh) -> Floats | None:
    """(2, V): scores and confidence."""
    attributes = [mesh.attributes.get(name) for name in (SCORE, CONFIDENCE)]
    return np.array([read_floats(attribute.data, "value") for attribute in attributes]) if all(attributes) else None


def to_show(scored: Floats, spans: Spans, settings: PropertyGroup) -> tuple[str, Floats]:
    """The scale that the settings call for, and (2, V) scores and confidence as 0..1 on it."""
    if settings.shows == "CONFIDENCE":
        return "confidence", scored[1].clip(0, 1)
    scale, stretch = spans.on(settings.scale.lower())
    return scale, stretch(scored[0])

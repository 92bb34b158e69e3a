"""The painted map in a mesh's attributes.

Its colours are vectors, since exporters take any colour attribute for the artist's. The viewport shows them in an
overlay, and they become vertex colours only when the artist asks.
"""

import json
import secrets
import zlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from bpy.types import Mesh, Object, PropertyGroup

from ...core.arrays import Floats
from ...core.errors import SoftnessError
from ...core.fingerprint import Fingerprint, change_between, checksum
from ...core.geometry.shape import Shape
from ...core.maps.display import CLASS, COLOR, CONFIDENCE, SCORE, SOFTNESS, ScaleRanges, classes_of, linear_rgba
from ...core.maps.painting import Painting, range_of
from ...core.measures.score_range import ScoreRange
from ..blender.attributes import has_own, public_name, read_own, remove_attributes, remove_own, write_own
from ..blender.correction_layers import is_locked
from ..blender.meshes import read_floats
from ..shapes.appearance import COLOURS_BEFORE
from ..shapes.groups import Group

RECORD = "softness_map"
VERSION = 2
# For a mesh that jiggles or is simulated: how far each vertex is from a rigid part of its shape.
FROM_RIGID = ".softness_from_rigid"
ATTRIBUTES = (SOFTNESS, SCORE, CONFIDENCE, CLASS, COLOR)


def is_painted(mesh: Mesh) -> bool:
    """Whether the mesh has our scores, even without their record."""
    return has_own(mesh, SCORE)


def check_local(group: Group, purpose: str) -> None:
    """Raise if the shape is linked from another file. `purpose` ends the message, as in "paint it"."""
    for obj in group.objects:
        if obj.data.library or obj.data.override_library:
            raise SoftnessError(f"{obj.name} is linked from another file. Make it local to {purpose}")


def on_locked(groups: Sequence[Group]) -> list[str]:
    """A notice for each shape whose map is locked."""
    locked = [group.name for group in groups if any(map(is_locked, group.meshes))]
    return [f"The map of {name} is locked. Unlock it with the padlock beside Paint" for name in locked]


def check_unlocked(groups: Sequence[Group]) -> None:
    for notice in on_locked(groups):
        raise SoftnessError(notice)


def write_maps(
    groups: Sequence[Group],
    shapes: Sequence[Shape],
    paintings: Sequence[Sequence[Painting]],
    measures: list[str],
    fingerprints: Sequence[Fingerprint],
    settings: PropertyGroup,
    shared: ScoreRange | None = None,
) -> None:
    """Store paintings, by shape and measure. The first measure fills the attributes; a second is only shown.

    `shared` is the selection's span, where it is not that of these shapes.
    """
    selection = [
        shared or range_of([part for each in column for part in each.shown]) for column in zip(*paintings, strict=True)
    ]
    written, painting_id = dict[Mesh, tuple[Fingerprint, str]](), secrets.token_hex(4)
    for group, shape, by_measure, made_from in zip(groups, shapes, paintings, fingerprints, strict=True):
        spans = [
            ScaleRanges(each.absolute, range_of(each.shown), span)
            for each, span in zip(by_measure, selection, strict=True)
        ]
        record = {"version": VERSION, "measures": "\n".join(measures), "spans": json.dumps([*map(asdict, spans)])}
        record["contradicted"] = json.dumps(by_measure[0].contradicted)
        stored, cues = by_measure[0].stored, by_measure[0].shown_cues
        score_range = range_of(stored if any(each.size for each in stored) else by_measure[0].shown)
        company = checksum(repr(sorted(made_from.at_rest or ())).encode())
        for index, (obj, part) in enumerate(zip(group.objects, shape.parts, strict=True)):
            own: dict[str, Any] = {"painting": painting_id, "fingerprint": made_from.of_part(index).to_json()}
            own["company"], own["materials"] = company, json.dumps(by_measure[0].by_material[index])
            if cues[index]:
                own["cues"] = zlib.compress(cues[index], 1)
            shown = [each.shown[index] for each in by_measure]
            obj.pop(RECORD, None)
            if obj.data in written:  # A linked duplicate. The attributes are the first one's.
                if change_between(written[obj.data][0], made_from.of_part(index)) or written[obj.data][1] != company:
                    obj[RECORD] = {**own, "shown": np.array(shown, "<f4").tobytes()}
                continue
            written[obj.data] = made_from.of_part(index), company
            write_scores(obj.data, stored[index], score_range)
            obj.data[RECORD] = {**record, **own}
            if len(measures) > 1 or part.origins is not None:
                obj.data[RECORD]["shown"] = np.array(shown, "<f4").tobytes()
            restyle(obj.data, settings)


def write_scores(mesh: Mesh, scored: Floats, score_range: ScoreRange) -> None:
    """Write the softness, score and confidence attributes, from (2, V) scores and confidence."""
    for name, values in ((SOFTNESS, score_range(scored[0])), (SCORE, scored[0]), (CONFIDENCE, scored[1])):
        write_own(mesh, name, "FLOAT", values)


def record_of(obj: Object) -> Any:
    """The record of what the object was painted from: its mesh's, or its own if it is a duplicate that differs."""
    own, shared = obj.get(RECORD), obj.data[RECORD]
    is_own = own and "fingerprint" in own and obj.data.users > 1 and own["painting"] == shared.get("painting")
    return own if is_own else shared


def painted_from(obj: Object) -> Fingerprint | None:
    """The fingerprint that the object had when painted, as a part of its shape. None if it has no map."""
    return Fingerprint.from_json(record_of(obj)["fingerprint"]) if has_map(obj.data) else None


def were_painted_together(objects: Sequence[Object]) -> bool:
    """Whether painted objects were parts of one shape then. Each one's fingerprint says only how many it had."""
    return len({record_of(obj).get("company") for obj in objects}) == 1


def style_in(settings: PropertyGroup) -> str:
    """The settings that `restyle` goes by."""
    return f"{settings.colormap} {settings.scale} {settings.classes} {settings.shows}"


def restyle(mesh: Mesh, settings: PropertyGroup, as_colours: bool = False) -> None:
    """Derive the classes and colours from the scores. They stay vertex colours only while they are in use."""
    if mesh.is_editmode or mesh.library or not has_map(mesh) or (scored := scored_in(mesh)) is None:
        return
    spans, attributes, mesh[RECORD]["style"] = scale_ranges_of(mesh)[0], mesh.attributes, style_in(settings)
    colours = linear_rgba(to_show(scored, spans, settings)[1], settings.colormap.lower())
    _, score_range = spans.on(settings.scale.lower())
    write_own(mesh, CLASS, "INT", classes_of(score_range(scored[0]), settings.classes))
    if as_colours and not _has_map_as_colours(mesh):
        mesh[COLOURS_BEFORE] = {"active": attributes.active_color_name, "rendered": attributes.default_color_name}
    if as_colours or _has_map_as_colours(mesh):
        write_own(mesh, COLOR, "FLOAT_COLOR", colours)
        if as_colours:
            attributes.active_color_name = attributes.default_color_name = public_name(mesh, COLOR)
    else:
        _give_colours_back(mesh)
        write_own(mesh, COLOR, "FLOAT_VECTOR", colours[:, :3].copy())
    mesh.update_tag()


def shows_map_colours(mesh: Mesh) -> bool:
    """Whether the map is among the vertex colours. It goes by name only, which is quick enough for drawing."""
    return has_own(mesh, COLOR) and any(each.name.startswith(COLOR) for each in mesh.color_attributes)


def restore_colours(mesh: Mesh) -> None:
    """Take the map out of the vertex colours. That needs no record, which a join does not keep."""
    if not mesh.library and (name := public_name(mesh, COLOR)) and name in mesh.color_attributes:
        colours = read_floats(mesh.attributes[name].data, "color", 4)
        _give_colours_back(mesh)
        write_own(mesh, COLOR, "FLOAT_VECTOR", colours[:, :3].copy())
        mesh.update_tag()


def remove_map(mesh: Mesh) -> None:
    _give_colours_back(mesh)
    remove_own(mesh, ATTRIBUTES)
    remove_attributes(mesh, [FROM_RIGID])
    mesh.pop(RECORD, None)


def show_on_one_scale(mesh: Mesh, settings: PropertyGroup, ranked: bool) -> None:
    """Have the mesh share the ranked shapes' scale, even where the settings would give it its own, or stop that."""
    if has_map(mesh) and not mesh.library and (spans := scale_ranges_of(mesh))[0].ranked != ranked:
        set_scale_ranges(mesh, [replace(each, ranked=ranked) for each in spans], settings)


def set_scale_ranges(mesh: Mesh, spans: Sequence[ScaleRanges], settings: PropertyGroup) -> None:
    mesh[RECORD]["spans"] = json.dumps([*map(asdict, spans)])
    restyle(mesh, settings)


def spans_together(objects: Sequence[Object]) -> dict[Mesh, list[ScaleRanges]]:
    """Each mesh's ranges if the objects' maps are one selection."""
    own = {obj.data: scale_ranges_of(obj.data) for obj in objects}
    ranges = [[each.shape for each in spans] for spans in own.values()]
    for obj in (obj for obj in objects if "spans" not in record_of(obj)):  # a duplicate that differs
        shown = np.frombuffer(record_of(obj)["shown"], "<f4").reshape(len(own[obj.data]), 2, -1)
        ranges += [[ScoreRange.of(scores) for scores, _ in shown]] if shown.size else []
    whole = [
        ScoreRange(min(each.low for each in column), max(each.high for each in column))
        for column in zip(*ranges, strict=False)
    ]
    return {
        mesh: [replace(each, selection=span, ranked=False) for each, span in zip(spans, whole, strict=False)]
        for mesh, spans in own.items()
    }


def selection_span(mesh: Mesh, measure: str) -> ScoreRange | None:
    """The span that the mesh shares with other shapes that the measure painted with it, if any."""
    if not has_map(mesh) or mesh[RECORD]["measures"].split("\n")[0] != measure:
        return None
    spans = scale_ranges_of(mesh)[0]
    return spans.selection if spans.selection != spans.shape else None


def contradicted_labels(mesh: Mesh) -> list[int]:
    """The ids of the labels that the map disagreed with when it was painted."""
    return json.loads(mesh[RECORD]["contradicted"]) if has_map(mesh) else []


def has_map(mesh: Mesh) -> bool:
    """Whether the mesh has our scores, and a record of them in this version's format."""
    return is_painted(mesh) and mesh.get(RECORD, {}).get("version") == VERSION


def scale_ranges_of(mesh: Mesh) -> list[ScaleRanges]:
    """The ranges that the map can be shown on, for each measure that painted it."""
    return [
        ScaleRanges(**{**each, "shape": ScoreRange(**each["shape"]), "selection": ScoreRange(**each["selection"])})
        for each in json.loads(mesh[RECORD]["spans"])
    ]


def absolute_range(mesh: Mesh) -> ScoreRange:
    """What turns the mesh's scores into softness, on the absolute scale."""
    return scale_ranges_of(mesh)[0].on("absolute")[1]


def scored_in(mesh: Mesh) -> Floats | None:
    """(2, V) scores and confidence from the mesh's attributes, or None if it has none."""
    names = SCORE, CONFIDENCE
    return np.array([read_own(mesh, name) for name in names]) if all(has_own(mesh, name) for name in names) else None


def to_show(scored: Floats, spans: ScaleRanges, settings: PropertyGroup) -> tuple[str, Floats]:
    """The scale that the settings call for, and the (V,) values from 0 to 1 on it, of (2, V) scores and confidence."""
    if settings.shows == "CONFIDENCE":
        return "confidence", scored[1].clip(0, 1)
    scale, score_range = spans.on(settings.scale.lower())
    return scale, score_range(scored[0])


def _colours_in_use(mesh: Mesh) -> set[str]:
    return {mesh.attributes.active_color_name, mesh.attributes.default_color_name} & {*mesh.color_attributes.keys()}


def _has_map_as_colours(mesh: Mesh) -> bool:
    return shows_map_colours(mesh) and public_name(mesh, COLOR) in _colours_in_use(mesh)


def _give_colours_back(mesh: Mesh) -> None:
    """Make the artist's vertex colours the active ones again, where the map's were."""
    before, attributes = dict(mesh.get(COLOURS_BEFORE, {})), mesh.attributes
    mesh.pop(COLOURS_BEFORE, None)
    if _has_map_as_colours(mesh):
        ours = public_name(mesh, COLOR)
        others = [name for name in mesh.color_attributes.keys() if name != ours]  # noqa: SIM118
        for role, setting in (("active", "active_color_name"), ("rendered", "default_color_name")):
            if getattr(attributes, setting) == ours:
                setattr(attributes, setting, before[role] if before.get(role) in others else next(iter(others), ""))

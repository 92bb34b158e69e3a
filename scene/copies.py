"""Copies of objects as they are shown, with their map and without their labels."""

import json
from dataclasses import asdict

from bpy.types import Context, Mesh, Object

from ..core.maps import CONFIDENCE, SCORE, SOFTNESS
from .attributes import choices_kept, write_attribute
from .circumstances import circumstances_of
from .label_attributes import remove_slots
from .maps import RECORD, VERSION, has_map, is_painted, restyle, spans_of
from .meshes import modified_copy, surface_of
from .perception.difference import remove_difference
from .shapes import Group
from .shown_maps import shown_scores, staleness


def baked_mesh(context: Context, obj: Object) -> Mesh:
    mesh = modified_copy(context, obj)
    remove_slots(mesh)
    remove_difference(mesh)
    for key in [key for key in mesh.keys() if key.startswith("softness_")]:  # noqa: SIM118
        del mesh[key]
    if has_map(obj.data) and (scored := shown_scores(obj, context.evaluated_depsgraph_get())[1]):
        scores, confidence = scored[0]
        with choices_kept(mesh):
            for name, values in (
                (SOFTNESS, spans_of(obj.data)[0].shape(scores)),
                (SCORE, scores),
                (CONFIDENCE, confidence),
            ):
                write_attribute(mesh, name, "FLOAT", values)
    return mesh


def inherit_map(context: Context, source: Group, copies: list[Object]) -> None:
    """For objects whose scores were carried over from the shape. Their map is as current as that one's."""
    if not all(has_map(mesh) for mesh in source.meshes):
        return
    current, record, settings = not staleness(context, source), source.objects[0].data[RECORD], context.scene.softness
    for obj in (obj for obj in copies if is_painted(obj.data)):
        obj.data[RECORD] = {
            "version": VERSION,
            "measures": record["measures"].split("\n")[0],
            "spans": record["spans"],
            "contradicted": "[]",
            "geometries": surface_of(obj.data).digest if current else "outdated",
            "circumstances": json.dumps(asdict(circumstances_of(settings, Group(obj.name, (obj,)))[0])),
        }
        restyle(obj.data, settings)

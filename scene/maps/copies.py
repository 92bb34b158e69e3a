"""Copies of objects as they are shown, with their map and without their labels."""

from dataclasses import replace

from bpy.types import Context, Mesh, Object

from ..annotations.upkeep import remove_annotations
from ..blender.correction_layers import SHARED_LAYER, layer_of, read_layer, write_layer
from ..blender.meshes import modified_copy
from ..fingerprints import MAP, fingerprint
from ..shapes.groups import Group
from .difference import remove_difference
from .maps import RECORD, VERSION, has_map, is_painted, restyle, scale_ranges_of, write_scores
from .shown import shown_scores, staleness
from .vertex_groups import forget_groups


def baked_mesh(context: Context, obj: Object) -> Mesh:
    """A new mesh of the object as it is shown, with its scores and corrections, and no other annotations."""
    mesh = modified_copy(context, obj)
    corrections = read_layer(mesh, layer_of(obj))
    remove_annotations(mesh)
    remove_difference(mesh)
    forget_groups(mesh)
    for key in [key for key in mesh.keys() if key.startswith("softness_")]:  # noqa: SIM118
        del mesh[key]
    if corrections is not None:
        write_layer(mesh, SHARED_LAYER, corrections)
    if has_map(obj.data) and (scored := shown_scores(obj, context.evaluated_depsgraph_get())[1]):
        write_scores(mesh, scored[0], scale_ranges_of(obj.data)[0].shape)
    return mesh


def inherit_map(context: Context, source: Group, copies: list[Object]) -> None:
    """Give a map to copies whose scores were carried over from the shape. It is as current as the shape's."""
    if not all(has_map(mesh) for mesh in source.meshes):
        return
    current, record, settings = not staleness(context, source), source.objects[0].data[RECORD], context.scene.softness
    for obj in (obj for obj in copies if is_painted(obj.data)):
        made_from = fingerprint(context, Group(obj.name, (obj,)), MAP)
        obj.data[RECORD] = {
            "version": VERSION,
            "measures": record["measures"].split("\n")[0],
            "spans": record["spans"],
            "contradicted": "[]",
            "fingerprint": (made_from if current else replace(made_from, at_rest=["outdated"])).to_json(),
        }
        restyle(obj.data, settings)

"""Vertex groups in bulk. Blender offers their weights only one vertex at a time."""

import hashlib

import bpy
import numpy as np
from bpy.types import Context, Object

from ...core.arrays import Bools, Floats
from ..meshes import as_shown, positions_of

_STEPS = 4096
# By name: a checksum of each group that the add-on wrote, which tells whether the artist has painted on it since.
_WRITTEN = "softness_groups"


def read_group(context: Context, obj: Object, name: str) -> tuple[Floats, Bools]:
    """Each vertex's weight, and whether it is in the group. They displace a copy whose vertices are all at 0."""
    copy = bpy.data.objects.new("weights", obj.data.copy())
    try:
        context.scene.collection.objects.link(copy)
        copy.shape_key_clear()
        copy.data.vertices.foreach_set("co", np.zeros(3 * len(obj.data.vertices), np.float32))
        for axis in "XY":
            displace = copy.modifiers.new(axis, "DISPLACE")
            displace.direction, displace.mid_level, displace.vertex_group = axis, 0, name
            fill = copy.modifiers.new("Members", "VERTEX_WEIGHT_MIX")
            fill.vertex_group_a, fill.default_weight_b, fill.mix_set = name, 1, "A"
        with as_shown(copy, context.evaluated_depsgraph_get()) as shown:
            weights, members, _ = positions_of(shown).T
    finally:
        bpy.data.batch_remove([copy, copy.data])
    # With no member at all, Displace moves every vertex.
    if members.all() and not any(each.group == obj.vertex_groups[name].index for each in obj.data.vertices[0].groups):
        return 0 * weights, members < 0
    return weights, members > 0.5


def write_group(context: Context, obj: Object, name: str, weights: Floats) -> str:
    """Updates the group that was written before, unless the artist has changed it. Returns the name that it has."""
    written = dict(obj.data.get(_WRITTEN, {}))
    ours = [
        group
        for group in obj.vertex_groups
        if group.name.startswith(name)
        and group.name in written
        and written[group.name] == _checksum(read_group(context, obj, group.name)[0])
    ]
    active = obj.vertex_groups.active_index
    group = ours[0] if ours else obj.vertex_groups.new(name=name)
    steps = np.rint(weights * _STEPS).astype(int)
    order = np.argsort(steps)
    levels, starts = np.unique(steps[order], return_index=True)
    for level, vertices in zip(levels.tolist(), np.split(order, starts[1:]), strict=False):
        group.add(vertices.tolist(), level / _STEPS, "REPLACE")
    obj.data[_WRITTEN] = {**written, group.name: _checksum(weights)}
    obj.vertex_groups.active_index = max(active, 0)
    obj.data.update_tag()
    return str(group.name)


def forget_groups(mesh: bpy.types.Mesh) -> None:
    mesh.pop(_WRITTEN, None)


def _checksum(weights: Floats) -> str:
    return hashlib.sha256(np.rint(weights * _STEPS).astype(np.int16).data).hexdigest()[:16]

"""The map as vertex groups, which follow every Paint. Blender offers their weights only one vertex at a time.

A hidden attribute has the weights that were written. Edits treat it as they treat the group, so where the two differ,
the artist has touched the group up.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

import numpy as np
from bpy.types import Context, Mesh, Object

from ...core.arrays import Bools, Floats
from ...core.fingerprint import checksum
from ...core.maps.display import GIVING, SCORE
from ...core.measures.score_range import ScoreRange
from ..blender.attributes import active_attributes_kept, on_points, read_own, remove_attributes, write_attribute
from ..blender.meshes import as_shown, positions_of, read_floats
from ..blender.parts import scratch_copies
from ..shapes.motion import MAP_GROUPS
from .maps import FROM_RIGID, absolute_range, has_map, scale_ranges_of

SOFT, FIRM, PINNED = "Softness", "Firmness", "Pinned"
_STEPS = 4096
_TOUCHING = 0.01  # of the diagonal: what is this near to a rigid part hangs from it
_TOUCHED = 2e-3
_WRITTEN = ".softness_weights_"


def read_groups(context: Context, wanted: Sequence[tuple[Object, str]]) -> list[tuple[Floats, Bools]]:
    """For each object and group: (V,) weights, and (V,) whether each vertex is in it.

    For speed, they are read by displacing copies whose vertices are all at 0.
    """
    if not wanted:
        return []
    found = []
    with scratch_copies(context, [obj for obj, _ in wanted]) as (copies, evaluated):
        for copy, (_, name) in zip(copies, wanted, strict=True):
            copy.modifiers.clear()
            copy.parent, copy.show_only_shape_key, copy.active_shape_key_index = None, True, 0
            keys, zeros = copy.data.shape_keys, np.zeros(3 * len(copy.data.vertices), np.float32)
            (keys.key_blocks[0].data if keys else copy.data.vertices).foreach_set("co", zeros)
            for axis in "XY":
                displace = copy.modifiers.new(axis, "DISPLACE")
                displace.direction, displace.mid_level, displace.vertex_group = axis, 0, name
                fill = copy.modifiers.new("Members", "VERTEX_WEIGHT_MIX")
                fill.vertex_group_a, fill.default_weight_b, fill.mix_set = name, 1, "A"
        depsgraph = evaluated()
        for copy, (obj, name) in zip(copies, wanted, strict=True):
            with as_shown(copy, depsgraph) as shown:
                weights, members, _ = positions_of(shown).T
            # With no member at all, Displace moves every vertex.
            of_first = [each.group for each in obj.data.vertices[0].groups]
            is_empty = members.all() and obj.vertex_groups[name].index not in of_first
            found.append((0 * weights, members < 0) if is_empty else (weights, members > 0.5))
    return found


def touch_ups(context: Context, objects: Collection[Object]) -> dict[Object, dict[str, Bools]]:
    """For each group that follows the map: the vertices whose weights are the artist's."""
    ours = [(obj, name) for obj in objects for name in obj.vertex_groups.keys() if _is_ours(obj.data, name)]  # noqa: SIM118
    found: dict[Object, dict[str, Bools]] = {obj: {} for obj in objects}
    for (obj, name), (weights, _) in zip(ours, read_groups(context, ours), strict=True):
        if (written := _written(context, obj, name, weights)) is not None:
            touched = np.abs(weights - written) > _TOUCHED
            # One that is mostly the artist's work is theirs.
            if touched.mean() <= 0.5:
                found[obj][name] = touched | obj.vertex_groups[name].lock_weight
    return found


def update_groups(context: Context, obj: Object, touched: dict[str, Bools]) -> None:
    """Give the groups the present map, except at those vertices."""
    if not touched:
        return
    mesh, score_range = obj.data, _score_range(context, obj.data)
    for name, kept in touched.items():
        steps = np.rint(_weights(mesh, name, score_range) * _STEPS).astype(int)
        order = np.flatnonzero(~kept)[np.argsort(steps[~kept])]
        levels, starts = np.unique(steps[order], return_index=True)
        for level, vertices in zip(levels.tolist(), np.split(order, starts[1:]), strict=False):
            obj.vertex_groups[name].add(vertices.tolist(), level / _STEPS, "REPLACE")
        # A touch-up stays one, even if the map has come to agree with it.
        earlier = _read_written(mesh, name)
        _note(mesh, name, steps / _STEPS if earlier is None else np.where(kept, earlier, steps / _STEPS), score_range)
    mesh.update_tag()


def make_groups(context: Context, objects: Collection[Object], roles: Sequence[str] = (SOFT, FIRM)) -> set[str]:
    """Give the objects those of the groups that they lack, and fill them. Returns their names."""
    found = touch_ups(context, objects)
    for obj, touched in found.items():
        active = obj.vertex_groups.active_index
        for role in roles:
            if not any(name.startswith(role) for name in touched):
                touched[obj.vertex_groups.new(name=role).name] = np.zeros(len(obj.data.vertices), bool)
        obj.vertex_groups.active_index = max(active, 0)
        update_groups(context, obj, touched)
    return {name for touched in found.values() for name in touched}


def softness_in(context: Context, obj: Object, name: str, weights: Floats, members: Bools) -> tuple[Floats, Bools]:
    """A group as corrections: their softness, and the vertices that they are for. Of our groups, only touch-ups."""
    mesh = obj.data
    if not _is_ours(mesh, name) or (written := _written(context, obj, name, weights)) is None:
        return weights, members
    softness = 1 - weights if name.startswith(FIRM) else weights
    if name.startswith(PINNED):
        softness = np.interp(weights, (0, 1), GIVING[::-1])
    if has_map(mesh):
        entry = mesh.get(MAP_GROUPS, {}).get(name, "")
        score_range = _score_range(context, mesh) if isinstance(entry, str) else ScoreRange(**entry)
        scores = score_range.low + softness * (score_range.high - score_range.low)
        softness = absolute_range(mesh)(scores)
    return softness, members & (np.abs(weights - written) > _TOUCHED)


def forget_touch_ups(mesh: Mesh, name: str, weights: Floats) -> None:
    """Have the group, which has these weights, follow the map again where its touch-ups have become corrections."""
    if _read_written(mesh, name) is not None or isinstance(mesh.get(MAP_GROUPS, {}).get(name), str):
        _note(mesh, name, weights, ScoreRange(0, 1))


def forget_groups(mesh: Mesh) -> None:
    """Stop the mesh's vertex groups from following the map. They stay as they are."""
    mesh.pop(MAP_GROUPS, None)
    remove_attributes(mesh, [name for name in mesh.attributes.keys() if name.startswith(_WRITTEN)])  # noqa: SIM118


def _score_range(context: Context, mesh: Mesh) -> ScoreRange:
    return replace(scale_ranges_of(mesh)[0], ranked=False).on(context.scene.softness.scale.lower())[1]


def _weights(mesh: Mesh, name: str, score_range: ScoreRange) -> Floats:
    softness = score_range(read_own(mesh, SCORE))
    if name.startswith(PINNED):
        # A simulation holds a vertex fast only at a weight of 1, which no rigid part's firmness quite is.
        held = on_points(mesh, FROM_RIGID)
        return np.maximum(
            np.interp(softness, GIVING, (1, 0)), read_floats(held.data, "value") < _TOUCHING if held else 0
        )
    return 1 - softness if name.startswith(FIRM) else softness


def _is_ours(mesh: Mesh, name: str) -> bool:
    """A join keeps only the attribute, and a remesh only the record."""
    return bool(mesh.vertices) and (name in mesh.get(MAP_GROUPS, {}) or _WRITTEN + name in mesh.attributes)


def _read_written(mesh: Mesh, name: str) -> Floats | None:
    attribute = on_points(mesh, _WRITTEN + name)
    return read_floats(attribute.data, "value") if attribute else None


def _written(context: Context, obj: Object, name: str, weights: Floats) -> Floats | None:
    """The weights that the group was given. None if it cannot be told from the artist's work."""
    mesh, entry = obj.data, obj.data.get(MAP_GROUPS, {}).get(name)
    if (written := _read_written(mesh, name)) is not None:
        return written
    # A remesh takes the attribute, and the weights with it. Any that it has now are the artist's.
    if not weights.any() or entry == checksum(np.rint(weights * _STEPS).astype(np.int16).data):
        return weights
    return _weights(mesh, name, _score_range(context, mesh)) if isinstance(entry, str) and has_map(mesh) else None


def _note(mesh: Mesh, name: str, weights: Floats, score_range: ScoreRange) -> None:
    with active_attributes_kept(mesh):
        write_attribute(mesh, _WRITTEN + name, "FLOAT", weights.astype(np.float32))
    if MAP_GROUPS not in mesh:
        mesh[MAP_GROUPS] = {}
    mesh[MAP_GROUPS].pop(name, None)
    mesh[MAP_GROUPS][name] = asdict(score_range)

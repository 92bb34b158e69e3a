"""What moves an object or its vertices, as against what makes its shape. A map belongs to the shape at rest."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import ID, Modifier, Object, ShapeKey

from ...core.arrays import Floats
from ...core.fingerprint import checksum
from ...core.maps.display import SOFTNESS
from ..blender.meshes import read_floats
from ..blender.node_inputs import inputs_of, nodes_in
from ..blender.parts import world_matrix

# On a mesh, the vertex groups that follow its map: by name, the scores that each spans.
# Softness 0.1.0 had a checksum of the group's weights there.
MAP_GROUPS = "softness_groups"
# The name of a modifier that is there only for a simulation begins so.
FOR_A_SIMULATION = "Softness "

_POSING = {
    *("ARMATURE", "BUILD", "CLOTH", "COLLISION", "DYNAMIC_PAINT", "EXPLODE", "MESH_CACHE", "MESH_SEQUENCE_CACHE"),
    *("PARTICLE_SYSTEM", "SOFT_BODY", "WAVE"),
}
# These pose where they are animated, or follow something that is.
_DEFORMING = {
    *("CAST", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "HOOK", "LAPLACIANDEFORM", "LAPLACIANSMOOTH", "LATTICE"),
    *("MESH_DEFORM", "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "SURFACE_DEFORM", "WARP"),
}
_TIME_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}
_TRANSFORMS = ("location", "rotation_", "scale", "delta_", "constraints")
_DEEPEST = 6  # objects that follow one another. It also ends a circle


def poses(modifier: Modifier, depth: int = 0) -> bool:
    """Whether the modifier is off at rest: a rig, a simulation, an animated deformer, or one that uses the map."""
    if modifier.type in _POSING or modifier.name.startswith(FOR_A_SIMULATION) or _uses_map(modifier):
        return True
    return modifier.type in _DEFORMING and _varies(modifier, depth)


def deforms(obj: Object, depth: int = 0) -> bool:
    """Whether the surface that the object shows can change with the frame, a pose or the map."""
    if _is_deformed_by_parent(obj, depth) or _animated_keys(obj):
        return True
    return any(each.show_viewport and (poses(each, depth) or _varies(each, depth)) for each in obj.modifiers)


def travels(obj: Object, depth: int = 0) -> bool:
    """Whether its place can change with the frame or a pose."""
    if obj.parent and (obj.parent_type in ("BONE", "VERTEX", "VERTEX_3") or travels(obj.parent, depth)):
        return True
    if any(path.startswith(_TRANSFORMS) for path in _animated(obj)):
        return True
    targets = (getattr(each, "target", None) for each in obj.constraints)
    is_simulated = bool(obj.rigid_body and obj.rigid_body.type == "ACTIVE")
    return is_simulated or any(each and (each.type == "CURVE" or _moves(each, depth)) for each in targets)


def put_at_rest(copy: Object, original: Object) -> None:
    """Take from a scratch copy of an object all that poses it."""
    for own, modifier in zip(list(copy.modifiers), original.modifiers, strict=True):
        if poses(modifier):
            copy.modifiers.remove(own)
    if _is_deformed_by_parent(original, 0):
        copy.parent_type = "OBJECT"
    if animated := _animated_keys(original):
        copy.data.shape_keys.animation_data_clear()
        for key in animated:
            copy.data.shape_keys.key_blocks[key.name].mute = True


def rest_matrix(obj: Object) -> Floats:
    """The object's (4, 4) matrix with every bone above it at rest."""
    if not _hangs_from_a_bone(obj):
        return world_matrix(obj)
    above = rest_matrix(obj.parent)
    if obj.parent_type == "BONE" and (bone := obj.parent.data.bones.get(obj.parent_bone)):
        to_tail = np.eye(4)
        to_tail[1, 3] = bone.length
        above = above if bone.use_relative_parent else above @ np.array(bone.matrix_local) @ to_tail
    return above @ np.array(obj.matrix_parent_inverse) @ np.array(obj.matrix_basis)


def recipe_of(obj: Object) -> str:
    """A digest of the modifiers and shape keys that make the shape at rest. It needs no evaluation."""
    animated, facts = _animated(obj), list[object]()
    for modifier in (each for each in obj.modifiers if each.show_viewport and not poses(each)):
        own = f"{modifier.path_from_id()}."
        is_keyed = modifier.type == "NODES" and any(path.startswith(own[:-1]) for path in animated)
        settings = {} if is_keyed else _settings(modifier)
        facts += [
            modifier.type,
            [(name, _plain(each)) for name, each in settings.items() if own + name not in animated],
        ]
        for node in nodes_in(getattr(modifier, "node_group", None)):
            is_still = not node.id_data.animation_data
            values = [_plain(getattr(each, "default_value", None)) for each in node.inputs if is_still]
            facts += [node.bl_idname, node.mute, values, len(node.id_data.links)]
    moving = _animated_keys(obj)
    for key in (each for each in _keys(obj) if each.value and not each.mute and each not in moving):
        facts += [key.value, checksum(read_floats(key.data, "co", 3).data)]
    return checksum(repr(facts).encode())


def _moves(obj: Object, depth: int) -> bool:
    return depth < _DEEPEST and (obj.type == "ARMATURE" or travels(obj, depth + 1) or deforms(obj, depth + 1))


def _hangs_from_a_bone(obj: Object) -> bool:
    return bool(obj.parent) and (obj.parent_type == "BONE" or _hangs_from_a_bone(obj.parent))


def _is_deformed_by_parent(obj: Object, depth: int) -> bool:
    return bool(obj.parent) and obj.parent_type in ("ARMATURE", "LATTICE") and _moves(obj.parent, depth)


def _varies(modifier: Modifier, depth: int) -> bool:
    if any(path.startswith(modifier.path_from_id()) for path in _animated(modifier.id_data)):
        return True
    values = [*_settings(modifier).values()]
    for node in nodes_in(getattr(modifier, "node_group", None)):
        if node.bl_idname in _TIME_NODES or node.id_data.animation_data:
            return True
        values += [each.default_value for each in node.inputs if each.type in ("OBJECT", "COLLECTION")]
    others = [obj for each in values for obj in getattr(each, "all_objects", [each]) if isinstance(obj, Object)]
    return any(_moves(each, depth) for each in others if each != modifier.id_data)


def _uses_map(modifier: Modifier) -> bool:
    names = [each for key, each in _settings(modifier).items() if modifier.type == "NODES" or "vertex_group" in key]
    for node in nodes_in(getattr(modifier, "node_group", None)):
        if node.bl_idname == "GeometryNodeInputNamedAttribute":
            names.append(node.inputs["Name"].default_value)
    groups = modifier.id_data.data.get(MAP_GROUPS, {})
    return any(isinstance(each, str) and (each.startswith(SOFTNESS) or each in groups) for each in names)


def _settings(modifier: Modifier) -> dict[str, Any]:
    if modifier.type == "NODES":
        return inputs_of(modifier)
    own = (each for each in modifier.bl_rna.properties if each.identifier not in Modifier.bl_rna.properties)
    return {
        each.identifier: getattr(modifier, each.identifier)
        for each in own
        if not each.is_readonly and not each.identifier.startswith("open_")
    }


def _plain(value: Any) -> Any:
    """Such that its repr is the same whenever the file is opened, and whatever things are called."""
    if isinstance(value, set):
        return sorted(value)
    if isinstance(value, str | int | float):
        return value
    return [*map(_plain, value)] if hasattr(value, "__len__") else value is not None


def _keys(obj: Object) -> list[ShapeKey]:
    keys = getattr(obj.data, "shape_keys", None)
    return keys.key_blocks[1:] if keys else []


def _animated_keys(obj: Object) -> list[ShapeKey]:
    if not (keys := _keys(obj)):
        return []
    paths = {path.rpartition(".")[0] or path for path in _animated(obj.data.shape_keys)}
    return [key for key in keys if key.path_from_id() in paths or "eval_time" in paths]


def _animated(block: ID) -> set[str]:
    """The paths of what has keyframes or drivers. A rig's many clips are of its bones, and slow to go through."""
    if not (animation := block.animation_data):
        return set()
    tracks = () if getattr(block, "type", "") == "ARMATURE" else animation.nla_tracks
    actions = filter(None, [animation.action, *(strip.action for track in tracks for strip in track.strips)])
    return {
        curve.data_path for curve in (*animation.drivers, *(each for action in actions for each in _curves(action)))
    }


def _curves(action: Any) -> Iterator[Any]:
    if not getattr(action, "layers", None):  # before Blender 4.4
        yield from getattr(action, "fcurves", ())
        return
    for strip in (strip for layer in action.layers for strip in layer.strips):
        for bag in strip.channelbags:
            yield from bag.fcurves

"""Hand corrections, in hidden attributes.

A mesh has one layer of them. A linked duplicate that was set apart from the others names a further one as its own.
"""

import secrets
from collections.abc import Collection

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Bools, Floats
from .attributes import active_attributes_kept, on_points, remove_attributes, write_attribute
from .meshes import read_floats

# The 1 is the version of the format.
SHARED_LAYER = ".softness_corrections_1"
# A locked map is kept as one more layer, over all others, and so follows edits and reaches every export as they do.
LOCKED_LAYER = f"{SHARED_LAYER}_locked"
OWN_LAYER = "softness_own_corrections"
# Softness 0.1.0 changed this property whenever the corrections changed.
REVISION_1 = "softness_corrected"


def layer_of(obj: Object) -> str:
    """The name of the attribute that holds the object's corrections."""
    return f"{SHARED_LAYER}_{obj[OWN_LAYER]}" if OWN_LAYER in obj else SHARED_LAYER


def has_corrections(mesh: Mesh) -> bool:
    return bool(_layers_in(mesh))


def read_layer(mesh: Mesh, name: str) -> Floats | None:
    """(V, 2) corrections: a softness times a weight, and that weight. None if the mesh has no such layer."""
    attribute = on_points(mesh, name)
    return read_floats(attribute.data, "vector", 2).clip(0, 1) if attribute and len(attribute.data) else None


def correction_layers(mesh: Mesh) -> dict[str, Floats]:
    """Each (V, 2) layer of the mesh, by name."""
    return {name: values for name in _layers_in(mesh) if (values := read_layer(mesh, name)) is not None}


def write_layer(mesh: Mesh, name: str, corrections: Floats) -> None:
    """Store (V, 2) corrections in the mesh's attribute of that name."""
    with active_attributes_kept(mesh):
        write_attribute(mesh, name, "FLOAT2", corrections.astype(np.float32))


def is_locked(mesh: Mesh) -> bool:
    return LOCKED_LAYER in mesh.attributes


def correct(obj: Object, chosen: Bools, softness: Floats | float | None) -> None:
    """Set the chosen vertices' softness, or with None give them back to the measure."""
    mesh, name = obj.data, layer_of(obj)
    if (corrections := read_layer(mesh, name)) is None:
        corrections = np.zeros((len(mesh.vertices), 2), np.float32)
    corrections[chosen, 0], corrections[chosen, 1] = (0, 0) if softness is None else (softness, 1)
    replace_layer(obj, corrections)


def replace_layer(obj: Object, corrections: Floats | None) -> None:
    """Make these the object's corrections."""
    remove_attributes(obj.data, [layer_of(obj)])
    if corrections is not None and corrections.any():
        write_layer(obj.data, layer_of(obj), corrections)


def set_apart(objects: Collection[Object]) -> None:
    """Give the objects layers that no others use. For those whose every vertex is about to be set."""
    for mesh in {obj.data for obj in objects}:
        users = [obj for obj in bpy.data.objects if obj.data == mesh and obj.users]
        own, name = [obj for obj in users if obj in objects], secrets.token_hex(4)
        for obj in own:
            obj.pop(OWN_LAYER, None)
            if len(own) < len(users):
                obj[OWN_LAYER] = name
        remove_attributes(mesh, [*{*_layers_in(mesh)} - {LOCKED_LAYER, *map(layer_of, users)}])


def remove_corrections(mesh: Mesh) -> None:
    remove_attributes(mesh, _layers_in(mesh))
    mesh.pop(REVISION_1, None)


def _layers_in(mesh: Mesh) -> list[str]:
    return [name for name in mesh.attributes.keys() if name.startswith(SHARED_LAYER)]  # noqa: SIM118

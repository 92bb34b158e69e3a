"""Hand corrections, in a hidden attribute that follows a mesh through its edits."""

import secrets

import numpy as np
from bpy.types import Mesh

from ..core.arrays import Bools, Floats
from .attributes import choices_kept, remove_attributes, write_attribute
from .meshes import read_floats

# The 1 is the version of the format.
_ATTRIBUTE = ".softness_corrections_1"
# A property that changes whenever the corrections do, and is quicker to compare.
REVISION = "softness_corrected"


def read_corrections(mesh: Mesh) -> Floats | None:
    attribute = mesh.attributes.get(_ATTRIBUTE)
    return read_floats(attribute.data, "vector", 2).clip(0, 1) if attribute and len(attribute.data) else None


def correct(mesh: Mesh, chosen: Bools, softness: Floats | float | None) -> None:
    """Set the chosen vertices' softness, or with None give them back to the measure."""
    if (corrections := read_corrections(mesh)) is None:
        corrections = np.zeros((len(mesh.vertices), 2), np.float32)
    corrections[chosen, 0], corrections[chosen, 1] = (0, 0) if softness is None else (softness, 1)
    remove_corrections(mesh)
    if corrections.any():
        with choices_kept(mesh):
            write_attribute(mesh, _ATTRIBUTE, "FLOAT2", corrections)
        mesh[REVISION] = secrets.token_hex(4)


def remove_corrections(mesh: Mesh) -> None:
    if _ATTRIBUTE in mesh.attributes:
        remove_attributes(mesh, [_ATTRIBUTE])
    mesh.pop(REVISION, None)

"""Where two compared shapes differ, in an attribute of each."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, Object, PropertyGroup

from ...core.arrays import Floats
from ...core.fingerprint import Fingerprint, change_between
from ...core.geometry.shape import Shape
from ...core.maps.display import DIFFERENCE
from ...core.maps.painting import Painting
from ...core.measures.measure import Scores
from ..blender.attributes import has_own, remove_own, write_own
from ..fingerprints import shown_surface
from ..shapes.groups import Group
from .shown import ShownMap

# Only the overlay reads this record, and a later Softness may drop it.
COMPARISON = "softness_comparison"


def write_differences(groups: Sequence[Group], shapes: Sequence[Shape], gaps: Sequence[Floats], largest: float) -> None:
    """Store each shape's `gaps`, its vertices' distances from the other, in place of the last comparison's.

    The colours span 0 to `largest`. A mesh that is linked from another file goes without.
    """
    for mesh in bpy.data.meshes:
        remove_difference(mesh)
    for group, shape, values in zip(groups, shapes, gaps, strict=True):
        painting = Painting.of(shape, Scores(values, values), False, [])
        for obj, part, shown, stored in zip(group.objects, shape.parts, painting.shown, painting.stored, strict=True):
            if not obj.data.library:
                write_own(obj.data, DIFFERENCE, "FLOAT", stored[0])
                # Rounding errors are no difference.
                shares = shown[0] / np.float32(max(largest, 1e-5 * shape.surface.diagonal))
                obj.data[COMPARISON] = {
                    "fingerprint": Fingerprint([part.shown.digest]).to_json(),
                    "shown": shares.astype("<f4").tobytes(),
                }
                obj.data.update_tag()


def has_difference(mesh: Mesh) -> bool:
    return "fingerprint" in mesh.get(COMPARISON, {})


def shown_difference(obj: Object, depsgraph: Depsgraph, settings: PropertyGroup) -> ShownMap | None:
    """What the overlay draws of the object's comparison. None if its mesh has changed since."""
    surface, made_from = shown_surface(obj, depsgraph), Fingerprint.from_json(obj.data[COMPARISON]["fingerprint"])
    if change_between(made_from, Fingerprint([surface.digest])) or not len(surface.triangles):
        return None
    values = np.frombuffer(obj.data[COMPARISON]["shown"], "<f4")
    return ShownMap(surface, [settings.distances.title], ["difference"], [values], False)


def remove_difference(mesh: Mesh) -> None:
    if (COMPARISON in mesh or has_own(mesh, DIFFERENCE)) and not mesh.library:
        remove_own(mesh, [DIFFERENCE])
        mesh.pop(COMPARISON, None)

"""Where two compared shapes differ, in an attribute of each."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, Object, PropertyGroup

from ...core.arrays import Floats
from ...core.geometry.shape import Shape
from ...core.maps import DIFFERENCE
from ...core.painting import Painting
from ..attributes import choices_kept, remove_attributes, write_attribute
from ..meshes import as_shown, surface_of
from ..shapes import Group
from ..shown_maps import ShownMap

# Only the overlay reads this record, and a later Softness may drop it.
_RECORD = "softness_comparison"


def write_differences(groups: Sequence[Group], shapes: Sequence[Shape], gaps: Sequence[Floats], largest: float) -> None:
    """They replace those of the last comparison. A mesh that is linked from another file goes without."""
    for mesh in bpy.data.meshes:
        remove_difference(mesh)
    for group, shape, values in zip(groups, shapes, gaps, strict=True):
        painting = Painting.of(shape, values, values, False, [])
        for obj, part, shown, stored in zip(group.objects, shape.parts, painting.shown, painting.stored, strict=True):
            if not obj.data.library and DIFFERENCE not in obj.vertex_groups:
                with choices_kept(obj.data):
                    write_attribute(obj.data, DIFFERENCE, "FLOAT", stored[0])
                # Rounding errors are no difference.
                shares = shown[0] / np.float32(max(largest, 1e-5 * shape.surface.diagonal))
                obj.data[_RECORD] = {"geometry": part.shown.digest, "shown": shares.astype("<f4").tobytes()}
                obj.data.update_tag()


def has_difference(mesh: Mesh) -> bool:
    return _RECORD in mesh


def shown_difference(obj: Object, depsgraph: Depsgraph, settings: PropertyGroup) -> ShownMap | None:
    with as_shown(obj, depsgraph) as mesh:
        surface = surface_of(mesh)
    if surface.digest != obj.data[_RECORD]["geometry"] or not len(surface.triangles):
        return None
    values = np.frombuffer(obj.data[_RECORD]["shown"], "<f4")
    return ShownMap(surface, [settings.distances.title], ["difference"], [values], False)


def remove_difference(mesh: Mesh) -> None:
    if _RECORD in mesh and not mesh.library:
        remove_attributes(mesh, [DIFFERENCE])
        del mesh[_RECORD]

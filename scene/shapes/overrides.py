"""What overrules the measure beside labels and corrections: absolute answers, materials' own softness, a lock."""

from dataclasses import replace

import numpy as np
from bpy.types import Depsgraph, Material, Mesh, Object

from ...core.arrays import Floats
from ...core.fingerprint import checksum
from ...core.geometry.shape import Part
from ...core.geometry.surface import Surface
from ...core.labels.spots import points_of
from ...core.maps.corrections import laid_over, of_materials
from ..annotations.record import read_annotations
from ..blender.correction_layers import LOCKED_LAYER, is_locked, read_layer
from ..blender.meshes import as_shown, read_ints
from .appearance import artists_materials, triangle_slots

# A plain custom property, so that it goes wherever the material does. The 1 is the version of the format.
OVERRIDE = "softness_override_1"


def override_of(material: Material | None) -> float | None:
    """The softness that the artist has given a material, from 0 to 1."""
    value = material.get(OVERRIDE) if material else None
    return min(max(float(value), 0), 1) if isinstance(value, int | float) and np.isfinite(value) else None


def with_overrides(part: Part, obj: Object, depsgraph: Depsgraph) -> Part:
    """The object's part, with its materials' overrides and any locked map among its corrections."""
    own, shown = _overrides(obj), _overrides(obj.evaluated_get(depsgraph))
    if not is_locked(obj.data) and np.isnan([*own, *shown]).all():
        return part
    corrections = _layered(obj.data, part.mesh, own, part.corrections)
    if part.origins is None:
        return replace(part, corrections=corrections)
    with as_shown(obj, depsgraph) as mesh:
        is_lost = part.corrections is not None and part.shown_corrections is None
        if is_lost or is_locked(obj.data) != is_locked(mesh):  # as by a Remesh. They are then found by position
            return replace(part, corrections=corrections, shown_corrections=None)
        return replace(
            part, corrections=corrections, shown_corrections=_layered(mesh, part.shown, shown, part.shown_corrections)
        )


def with_grades(part: Part, obj: Object) -> Part:
    """The object's part, with the absolute answers that its mesh had when last refreshed."""
    points = read_annotations(obj.data).graded
    places = part.carry(points_of([each.spot for each in points])) if points else np.empty((0, 3))
    return replace(part, graded=np.c_[places, [each.softness for each in points]])


def overrides_digest(obj: Object) -> str:
    """A checksum of the object's overrides and where they lie; empty if it has none."""
    if np.isnan(values := _overrides(obj)).all():
        return ""
    slots = obj.data.attributes.get("material_index")
    return checksum(values.tobytes() + (read_ints(slots.data, "value").tobytes() if slots else b""))


def _overrides(obj: Object) -> Floats:
    """By slot, and at least one. NaN where there is none."""
    return np.array([*map(override_of, artists_materials(obj))] or [None], float)


def _layered(mesh: Mesh, surface: Surface, overrides: Floats, by_hand: Floats | None) -> Floats | None:
    by_material = of_materials(surface, overrides[triangle_slots(mesh, len(overrides))])
    return laid_over(read_layer(mesh, LOCKED_LAYER), by_hand, by_material)

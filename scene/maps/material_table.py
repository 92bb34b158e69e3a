"""The materials that shapes wear, each with what the measure made of it and the artist's override."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Context, Material, Object

from ..shapes.appearance import artists_materials
from ..shapes.groups import Group
from ..shapes.overrides import override_of
from .maps import absolute_range, has_map, record_of


class Row(NamedTuple):
    material: Material
    measured: float | None  # its mean softness from 0 to 1, before any correction. None if it is not painted
    override: float | None


def material_rows(context: Context, groups: Sequence[Group]) -> list[Row]:
    """The largest first. Safe while drawing."""
    sums = defaultdict[Material, np.ndarray](lambda: np.zeros(2))
    for obj in (obj for group in groups for obj in group.objects):
        worn = worn_by(context, obj)
        for material in filter(None, worn):
            sums[material] += 0
        for slot, area, score in json.loads(record_of(obj).get("materials", "[]")) if has_map(obj.data) else ():
            if slot < len(worn) and (material := worn[int(slot)]):
                sums[material] += area, area * absolute_range(obj.data)(np.array(score))
    ordered = sorted(sums.items(), key=lambda each: (-each[1][0], each[0].name_full))
    return [Row(material, total / area if area else None, override_of(material)) for material, (area, total) in ordered]


def worn_by(context: Context, obj: Object) -> list[Material | None]:
    """By slot, with any that its modifiers add."""
    return artists_materials(obj.evaluated_get(context.view_layer.depsgraph))

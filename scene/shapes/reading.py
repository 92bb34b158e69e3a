"""A shape's geometry, as the viewport shows it."""

from collections.abc import Iterable
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Context, Object

from ...core.errors import SoftnessError
from ...core.geometry.shape import Shape
from ..annotations import upkeep
from ..annotations.record import check_version
from ..blender.meshes import outside_edit_mode
from ..blender.parts import read_part
from .appearance import AppearanceReader
from .groups import Group

MOST_VERTICES = 10_000_000


def refresh(groups: Iterable[Group]) -> None:
    """Bring the shapes' annotations up to date with any edits."""
    bpy.context.view_layer.update()
    meshes = list(dict.fromkeys(mesh for group in groups for mesh in group.meshes))
    for mesh in meshes:
        check_version(mesh)
    upkeep.refresh(meshes)


def read_shapes(context: Context, groups: Iterable[Group], cues: tuple[str, ...] = ()) -> list[Shape]:
    """Each shape as the viewport shows it, after bringing its annotations up to date.

    Shapes that are to be measured need `cues`, and come with what those go by.
    """
    with outside_edit_mode(context):
        refresh(groups := list(groups))
        shapes = [_read_shape(context, group) for group in groups]
        if not cues:
            return shapes
        read = AppearanceReader(context.evaluated_depsgraph_get(), cues)
        return [
            Shape(
                shape.name,
                [replace(part, appearance=read(obj)) for part, obj in zip(shape.parts, group.objects, strict=True)],
                cues,
            )
            for shape, group in zip(shapes, groups, strict=True)
        ]


def _read_shape(context: Context, group: Group) -> Shape:
    depsgraph = context.evaluated_depsgraph_get()
    if (count := sum(len(obj.evaluated_get(depsgraph).data.vertices) for obj in group.objects)) > MOST_VERTICES:
        raise SoftnessError(
            f"{group.name} has {count:,} vertices; the most is {MOST_VERTICES:,}. Lower its subdivision, or decimate it"
        )
    lineages = [_with_ancestors(obj) for obj in group.objects]
    shared = set.intersection(*lineages)
    parts = (read_part(context, obj) for obj in group.objects)
    return Shape(
        group.name,
        [replace(part, rounding=_rounding(lineage - shared)) for part, lineage in zip(parts, lineages, strict=True)],
    )


def _with_ancestors(obj: Object) -> set[Object]:
    return {obj, *(_with_ancestors(obj.parent) if obj.parent else ())}


def _rounding(objects: set[Object]) -> float:
    """Of their locations, in world units."""
    steps = []
    for obj in objects:
        step = float(np.spacing(np.float32(max(map(abs, obj.location)))))
        steps.append(step * max(obj.parent.matrix_world.to_scale()) if obj.parent else step)
    return max(steps, default=0)

"""A shape's geometry, at rest and as the viewport shows it."""

from collections.abc import Iterable
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Context, Depsgraph, Object

from ...core.errors import SoftnessError
from ...core.geometry.appearance import CUES
from ...core.geometry.shape import Part, Shape
from ..annotations import upkeep
from ..annotations.record import check_version
from ..blender.meshes import outside_edit_mode
from ..blender.parts import read_part, scratch_copies, world_matrix
from .appearance import AppearanceReader
from .groups import Group
from .motion import deforms, put_at_rest, rest_matrix
from .overrides import with_grades, with_overrides

MOST_VERTICES = 10_000_000


def refresh(groups: Iterable[Group]) -> None:
    """Bring the shapes' annotations up to date with any edits."""
    bpy.context.view_layer.update()
    meshes = list(dict.fromkeys(mesh for group in groups for mesh in group.meshes))
    for mesh in meshes:
        check_version(mesh)
    upkeep.refresh(meshes)


def read_shapes(context: Context, groups: Iterable[Group], cues: tuple[str, ...] = ()) -> list[Shape]:
    """Each shape at rest, with its pose if it has one, after bringing its annotations up to date.

    Shapes that are to be measured need `cues`, and come with what those go by.
    """
    with outside_edit_mode(context):
        refresh(groups := list(groups))
        reader = AppearanceReader(cues) if cues else None
        return [replace(_read_shape(context, group, reader), cues=cues or CUES) for group in groups]


def _read_shape(context: Context, group: Group, reader: AppearanceReader | None) -> Shape:
    depsgraph = context.evaluated_depsgraph_get()
    if (count := sum(len(obj.evaluated_get(depsgraph).data.vertices) for obj in group.objects)) > MOST_VERTICES:
        raise SoftnessError(
            f"{group.name} has {count:,} vertices; the most is {MOST_VERTICES:,}. Lower its subdivision, or decimate it"
        )
    lineages = {obj: _with_ancestors(obj) for obj in group.objects}
    shared = set.intersection(*lineages.values())

    def read(obj: Object, stand_in: Object, graph: Depsgraph, seen_by: AppearanceReader | None) -> Part:
        part = with_grades(with_overrides(read_part(context, stand_in, graph), stand_in, graph), obj)
        appearance = replace(seen_by(stand_in.evaluated_get(graph)), names=seen_by.names(obj)) if seen_by else None
        rounding = _rounding(lineages[obj] - shared)
        return replace(part, name=obj.name_full, matrix=world_matrix(obj), rounding=rounding, appearance=appearance)

    deformed = [obj for obj in group.objects if deforms(obj)]
    posed = {obj: read(obj, obj, depsgraph, None if obj in deformed else reader) for obj in group.objects}
    at_rest = dict(posed)
    if deformed:
        with scratch_copies(context, deformed) as (copies, evaluated):
            for copy, obj in zip(copies, deformed, strict=True):
                put_at_rest(copy, obj)
            at_rest |= {obj: read(obj, copy, evaluated(), reader) for copy, obj in zip(copies, deformed, strict=True)}
    parts = [replace(part, matrix=rest_matrix(obj)) for obj, part in at_rest.items()]
    if not deformed and all(np.array_equal(a.matrix, b.matrix) for a, b in zip(parts, posed.values(), strict=True)):
        return Shape(group.name, parts)
    return Shape(
        group.name, parts, posed=Shape(group.name, [replace(each, appearance=None) for each in posed.values()])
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

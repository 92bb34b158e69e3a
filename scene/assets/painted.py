"""Measuring a shape for its export. This changes the open .blend, so it is for a worker."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.assets.options import AssetOptions
from ...core.jobs.progress import SILENT
from ...core.labels.pairs import LabelSet
from ...core.maps.jobs import measure_following_labels, scores_at
from ...core.maps.painting import range_of
from ...core.measures.measure import Measure
from ...core.measures.score_range import ScoreRange
from ..blender.hierarchy import root_of
from ..measures import analysis_cache
from ..shapes.groups import Group
from ..shapes.reading import read_shapes
from .export import asset_files, make_exportable


def paint_and_export(
    stem: str,
    group: Group,
    turn: Floats,
    labels: LabelSet,
    measure: Measure[Any],
    cues: tuple[str, ...],
    options: AssetOptions,
    centred: bool,
) -> tuple[dict[str, bytes], list[str]]:
    """The shape's files by name, and any warnings.

    `turn` stands the shape upright, as its labels are. `centred` puts the asset's origin at the file's.
    """
    context, cache, upright = bpy.context, analysis_cache(), np.eye(4)
    make_exportable(context, group)
    tops = {_top_of(obj) for obj in (*group.objects, root_of(group.objects[0]))}
    shift = group.origin * centred
    for top in tops:
        top.matrix_basis = Matrix.Translation(-shift) @ top.matrix_basis
    try:
        upright[:3, :3], upright[:3, 3] = turn, turn @ shift
        shape = read_shapes(context, [group], cues)[0].transformed(upright)
        painting = measure_following_labels(measure, shape, labels, SILENT, cache).corrected()
        scale = ScoreRange(0, 1) if measure.absolute else range_of(painting.stored)

        def softness_at(positions: Floats) -> Floats:
            return scale(scores_at(measure, shape, (positions + shift) @ turn.T, labels, SILENT, cache)[0])

        values = [scale(scores) for scores, _ in painting.stored]
        # An image is baked on the mesh itself, where one that shape keys have changed has no field.
        keyed = any(part.modified for part in shape.parts)
        files, notes = asset_files(context, stem, group, values, options, None if keyed else softness_at)
    finally:
        for top in tops:
            top.matrix_basis = Matrix.Translation(shift) @ top.matrix_basis
        context.view_layer.update()
    return files, notes


def _top_of(obj: bpy.types.Object) -> bpy.types.Object:
    return _top_of(obj.parent) if obj.parent else obj

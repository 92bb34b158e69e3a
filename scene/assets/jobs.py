"""Ranking and exporting, for a worker that is a Blender and opens the files itself."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.assets.options import AssetOptions
from ...core.errors import SoftnessError, error_context
from ...core.jobs.messages import write_message
from ...core.jobs.progress import SILENT, Progress
from ...core.labels.label import label_set
from ...core.labels.pairs import LabelSet
from ...core.maps.painting import range_of
from ...core.maps.sampling import painting_of, scores_at
from ...core.measures.measure import Measure
from ...core.measures.model_file import read_model
from ...core.measures.score_range import ScoreRange
from ..blender.hierarchy import root_of
from ..io.mesh_files import MeshFile, read_mesh_file
from ..measures import analysis_cache
from ..shapes.groups import Group, all_groups
from ..shapes.reading import read_shapes
from .export import asset_files, make_exportable

Files = dict[str, bytes]


def each_file(
    progress: Progress,
    work: str,
    files: list[tuple[str, Path]],
    outbox: Path,
    model: Path,
    up: str | None,
    **arguments: Any,
) -> None:
    """Leave each named file's outcome in the outbox as soon as it is known, since an importer may crash on the next."""
    measure = read_model(model)[0]
    for (index, (name, path)), _ in progress.each(list(enumerate(files))):
        try:
            outcome = {"value": _WORK[work](name, read_mesh_file(path, up), measure, **arguments)}
        except SoftnessError as error:
            outcome = {"error": str(error)}
        write_message(unfinished := outbox / "unfinished.npz", outcome)
        unfinished.replace(outbox / f"{index}.npz")


def export_assets(
    progress: Progress,
    blend: Path,
    assets: list[tuple[str, str, LabelSet]],
    model: Path,
    turn: Floats,
    options: AssetOptions,
) -> tuple[dict[str, Files], list[str]]:
    """Each asset is a shape's name, its files' stem and its labels. Returns the files by stem, and warnings."""
    measure, made, warnings = read_model(model)[0], {}, []
    bpy.ops.wm.open_mainfile(filepath=str(blend), load_ui=False, use_scripts=False)
    groups = {group.name: group for group in all_groups(bpy.context)}
    bpy.ops.object.make_local(type="ALL")
    for (name, stem, labels), _ in progress.part(0, 1, "Exporting").each(assets):
        try:
            with error_context(name):
                made[stem], notes = _export(stem, groups[name], turn, labels, measure, options, True)
            warnings += [f"{name}: {note}" for note in notes]
        except SoftnessError as error:
            warnings.insert(0, f"Not exported. {error}")
    return made, warnings


TASKS: list[Callable[..., Any]] = [each_file, export_assets]


def _rank_file(_name: str, file: MeshFile, measure: Measure[Any]) -> Any:
    from ...core.ranking.pictures import entry_of

    shape = file.upright
    painting = painting_of(measure, shape, label_set(shape, file.labels), SILENT, None)
    return entry_of(shape.surface, np.concatenate(painting.shown, axis=1)[0])


def _export_file(stem: str, file: MeshFile, measure: Measure[Any], options: AssetOptions) -> tuple[Files, list[str]]:
    labels = label_set(file.shape, file.labels)
    bpy.ops.object.make_local(type="ALL")
    turn = Matrix(file.turn.tolist()).to_4x4()
    for obj in bpy.context.scene.objects:
        if not obj.parent:
            obj.matrix_basis = turn @ obj.matrix_basis
    upright = LabelSet(labels.ends @ file.turn.T, labels.answers, labels.ids)
    return _export(stem, file.group, np.eye(3), upright, measure, options, False)


_WORK: dict[str, Callable[..., Any]] = {"rank": _rank_file, "export": _export_file}


def _export(
    stem: str, group: Group, turn: Floats, labels: LabelSet, measure: Measure[Any], options: AssetOptions, centred: bool
) -> tuple[Files, list[str]]:
    """`turn` stands the shape upright, as its labels are. `centred` puts the asset's origin at the file's."""
    context, cache, upright = bpy.context, analysis_cache(), np.eye(4)
    make_exportable(context, group)
    tops = {_top_of(obj) for obj in (*group.objects, root_of(group.objects[0]))}
    shift = group.origin * centred
    for top in tops:
        top.matrix_basis = Matrix.Translation(-shift) @ top.matrix_basis
    try:
        upright[:3, :3], upright[:3, 3] = turn, turn @ shift
        shape = read_shapes(context, [group])[0].transformed(upright)
        painting = painting_of(measure, shape, labels, SILENT, cache)
        scale = ScoreRange(0, 1) if measure.absolute else range_of(painting.stored)

        def softness_at(positions: Floats) -> Floats:
            return scale(scores_at(measure, shape, (positions + shift) @ turn.T, labels, SILENT, cache)[0])

        values = [scale(scores) for scores, _ in painting.stored]
        # An image is baked on the unposed mesh, where a posed shape has no field.
        posed = any(part.modified for part in shape.parts)
        files, notes = asset_files(context, stem, group, values, options, None if posed else softness_at)
    finally:
        for top in tops:
            top.matrix_basis = Matrix.Translation(shift) @ top.matrix_basis
        context.view_layer.update()
    return files, notes


def _top_of(obj: bpy.types.Object) -> bpy.types.Object:
    return _top_of(obj.parent) if obj.parent else obj

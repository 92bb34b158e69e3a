"""The jobs that export assets. The command names them without loading Blender."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.arrays import Floats
from ...core.assets.options import AssetOptions
from ...core.errors import SoftnessError, error_context
from ...core.jobs.progress import Progress
from ...core.labels.label import label_set
from ...core.labels.pairs import LabelSet
from ...core.measures.measure import Measure

if TYPE_CHECKING:
    from ..io.mesh_files import MeshFile

Files = dict[str, bytes]


def export_assets(
    progress: Progress,
    blend: Path,
    assets: list[tuple[str, str, LabelSet]],
    model: Path,
    cues: tuple[str, ...],
    turn: Floats,
    options: AssetOptions,
) -> tuple[dict[str, Files], list[str]]:
    """Each asset is a shape's name in `blend`, its files' stem and its labels. Returns files by stem, and warnings."""
    import bpy

    from ...core.measures.model_file import read_model
    from ..shapes.groups import all_groups
    from .painted import paint_and_export

    measure, made, warnings = read_model(model)[0], {}, []
    bpy.ops.wm.open_mainfile(filepath=str(blend), load_ui=False, use_scripts=False)
    groups = {group.name: group for group in all_groups(bpy.context)}
    bpy.ops.object.make_local(type="ALL")
    for (name, stem, labels), _ in progress.part(0, 1, "Exporting").each(assets):
        try:
            with error_context(name):
                made[stem], notes = paint_and_export(
                    stem, groups[name], turn, labels, measure, cues, options, centred=True
                )
            warnings += [f"{name}: {note}" for note in notes]
        except SoftnessError as error:
            warnings.insert(0, f"Not exported. {error}")
    return made, warnings


def export_file(stem: str, file: "MeshFile", measure: Measure[Any], options: AssetOptions) -> tuple[Files, list[str]]:
    """The open mesh file as an asset, and any warnings. For `each_file`."""
    import bpy
    from mathutils import Matrix

    from .painted import paint_and_export

    labels = label_set(file.shape, file.labels)
    bpy.ops.object.make_local(type="ALL")
    turn = Matrix(file.turn.tolist()).to_4x4()
    for obj in bpy.context.scene.objects:
        if not obj.parent:
            obj.matrix_basis = turn @ obj.matrix_basis
    upright = LabelSet(labels.ends @ file.turn.T, labels.answers, labels.ids)
    return paint_and_export(stem, file.group, np.eye(3), upright, measure, file.shape.cues, options, centred=False)

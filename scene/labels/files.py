"""The labels of shapes in the open file, together with CSV files."""

import re
from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Context

from ...core.errors import SoftnessError, count_of
from ...core.labels.label import Label, for_training, labels_not_in
from ...core.labels.matching import labels_from, rows_for, rows_of
from ...core.labels.pairs import LabelledShape
from ...core.labels.table import Row, read_rows
from ..measures import chosen_cues
from ..shapes.groups import Group, all_groups
from ..shapes.reading import read_shapes
from . import labels
from .notices import notices


def rows_to_export(context: Context, groups: Sequence[Group]) -> list[Row]:
    """A CSV row for each label of the shapes. Raises if they have none."""
    labelled = {group: found for group, found in labels.labels_of(groups).items() if found}
    if not labelled:
        raise SoftnessError("The selected objects have no labels")
    shapes = read_shapes(context, labelled)
    return [row for shape, found in zip(shapes, labelled.values(), strict=True) for row in rows_of(shape, found)]


def training_set(context: Context, from_file: bool, csv: Path | None) -> tuple[list[LabelledShape], list[str]]:
    """The labelled shapes of the scene, and warnings about labels that are not among them."""
    context.view_layer.update()
    groups = all_groups(context)
    found = labels.labels_of(groups) if from_file else {group: [] for group in groups}
    rows = read_rows(csv) if csv else []
    arriving = _placed(context, groups, rows, csv) if csv else {}
    for group, more in arriving.items():
        found[group] += labels_not_in(labels.last_seen(group) if from_file else [], more)
    labelled = [group for group in groups if found[group]]
    shapes, up = read_shapes(context, labelled, chosen_cues(context.scene.softness)), context.scene.softness.up_axis
    warnings = notices() if from_file else []
    if skipped := len(rows) - sum(map(len, arriving.values())):
        warnings.append(f"Skipped {count_of(skipped, 'row')} of the CSV, for shapes that are not in the scene")
    training = [for_training(shape.upright(up), found[group]) for shape, group in zip(shapes, labelled, strict=True)]
    return training, warnings


def _placed(context: Context, groups: Sequence[Group], rows: Sequence[Row], path: Path) -> dict[Group, list[Label]]:
    by_name = rows_for(rows, {group.name: other_names(group) for group in groups}, path)
    matched = [group for group in groups if group.name in by_name]
    shapes = read_shapes(context, matched)
    return {group: labels_from(by_name[group.name], shape) for group, shape in zip(matched, shapes, strict=True)}


def other_names(group: Group) -> list[str]:
    """Its name without Blender's .001, and the .blend file's, by which the command would know it."""
    return [re.sub(r"\.\d{3}$", "", group.name), Path(bpy.data.filepath).stem]

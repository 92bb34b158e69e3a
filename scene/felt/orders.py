"""Gathering what a stack is made from."""

from pathlib import Path

import numpy as np
from bpy.types import Context

from ...core.felt.jobs import FeltOrder
from ...core.felt.settings import FeltSettings
from ...core.geometry.shape import Shape
from ...core.labels.pairs import LabelSet
from ..blender.units import mm_per_unit
from ..labels.labels import label_sets
from ..measures import analysis_cache, chosen_cues, path_of
from ..shapes.groups import Group
from ..shapes.reading import read_shapes
from .settings import felt_settings
from .zones import dabs_of


def order_from_scene(context: Context, group: Group) -> tuple[FeltOrder, list[str]]:
    """The shape's order by the scene's settings, and any warnings about it."""
    settings = context.scene.softness
    shape = read_shapes(context, [group], chosen_cues(settings))[0].upright(settings.up_axis)
    labels, model = label_sets([group], [shape])[0], path_of(settings.measure)
    return order_for(group, shape, labels, model, mm_per_unit(context.scene), felt_settings(settings))


def order_for(
    group: Group, shape: Shape, labels: LabelSet, model: Path, scale: float, settings: FeltSettings
) -> tuple[FeltOrder, list[str]]:
    """The order for an upright shape, with its zones, and any warnings about it. `scale` is in mm a unit."""
    dabs, others = dabs_of(group, shape.as_posed, np.array(settings.axis))
    order = FeltOrder(shape, labels, model, dabs, scale, settings, analysis_cache())
    return order, ["Zones that were drawn for another stacking direction are not used"] if others else []

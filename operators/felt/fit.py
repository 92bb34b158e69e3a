"""Which axis and thickness give the stack that looks most like the shape."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import product
from typing import Any

import numpy as np
from bpy.props import FloatProperty, StringProperty
from bpy.types import Context, Operator

from ...core.errors import SoftnessError
from ...core.felt.jobs import felt_fits
from ...core.felt.settings import axis_named
from ...core.geometry.shape import turn_upright
from ...scene.blender.meshes import outside_edit_mode
from ...scene.blender.units import mm_per_unit
from ...scene.felt.settings import felt_settings, likeness_settings
from ...scene.fingerprints import FORM, Source, fingerprint, unchanged_groups
from ...scene.jobs.job import Job
from ...scene.shapes.reading import read_shapes
from ...scene.shapes.selected import one_selected_group
from ..framework.base import Action
from ..framework.jobs import ShapeJob

_AXES, _THICKNESSES = "XYZ", (1.0, 2.0, 3.0, 5.0)


class SOFTNESS_OT_felt_fits(ShapeJob, Operator):
    bl_label = "Try Axes and Felts"
    bl_description = "Measure how far the stack is from the selected shape, for each axis and thickness"

    async def run(self, context: Context) -> Sequence[str]:
        group, settings = one_selected_group(context), context.scene.softness
        with outside_edit_mode(context):
            chosen, (shape,) = felt_settings(settings), read_shapes(context, [group])
            made_from = fingerprint(context, group, FORM, shape, likeness_settings(settings, group))
        tried = list(product(sorted({*_THICKNESSES, chosen.thickness}), _AXES))
        turn = turn_upright(settings.up_axis)
        candidates = [
            replace(chosen, thickness=mm, axis=tuple((turn @ np.array(axis_named(axis))).tolist()))
            for mm, axis in tried
        ]
        surface = shape.as_posed.upright(settings.up_axis).surface
        scale, metric = mm_per_unit(context.scene), settings.fit_metric.lower()

        fits = await Job(felt_fits, surface, scale, candidates, metric)

        unchanged_groups(context, [Source(shape.name, made_from.only(FORM))])
        rows = [{"thickness": mm, "axis": axis, "distance": fit} for (mm, axis), fit in zip(tried, fits, strict=True)]
        if not (made := [row for row in rows if not isinstance(row["distance"], str)]):
            raise SoftnessError(fits[-1])
        context.scene.softness.felt_fits = json.dumps(
            {"subject": shape.name, "made_from": asdict(made_from), "fits": rows}
        )
        best = min(made, key=lambda row: row["distance"])
        return [f"The nearest is {best['thickness']:g} mm felt along {best['axis']}"]


class SOFTNESS_OT_use_fit(Action, Operator):
    bl_label = "Use This Stack"
    bl_options = {"INTERNAL", "UNDO"}

    axis: StringProperty()
    thickness: FloatProperty()
    obstacle_text: StringProperty()

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        return str(properties.obstacle_text or f"Stack {properties.thickness:g} mm felt along {properties.axis}")

    def act(self, context: Context) -> Sequence[str]:
        context.scene.softness.stack_axis, context.scene.softness.thickness = self.axis, self.thickness
        return []

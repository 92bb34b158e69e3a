"""Exporting the cut files."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Context, Operator

from ...core.felt.folder import felt_set
from ...scene.blender.paths import absolute
from ...scene.felt.orders import order_from_scene
from ...scene.fingerprints import FELT, sources_of, unchanged_groups
from ...scene.jobs import Job
from ...scene.shapes.selected import one_selected_group
from ..framework.browsing import IntoFolder
from ..framework.jobs import Finish, ShapeJob


class SOFTNESS_OT_export_felt(IntoFolder, ShapeJob, Operator):
    bl_idname = "softness.export_felt"
    bl_label = "Export Cut Files"
    bl_description = "Write the selected shape's layers as true-size SVG, DXF and PDF sheets, with an assembly guide"
    bl_options: set[str] = set()

    def start(self, context: Context) -> tuple[Job, Finish]:
        group, folder = one_selected_group(context), absolute(self.directory)
        (order, warnings), to = order_from_scene(context, group), self.destination(folder)
        self.new_folder = f"{bpy.path.clean_name(order.shape.name)[:60]} felt"
        to.check(felt_set(folder, order.shape.name))
        sources = sources_of(context, [group], [order.shape], FELT)

        def finish(context: Context, result: Any) -> Sequence[str]:
            unchanged_groups(context, sources, "Nothing was written: export again")
            files, (outcome, *notes) = result
            to.write(felt_set(folder, order.shape.name).holding(files))
            context.scene.softness.felt_notes = "\n".join(f"{line}." for line in (outcome, *warnings, *notes))
            return [f"Wrote {outcome} to {folder}", *warnings, *notes]

        return Job("felt", order=order), finish

"""Exporting the cut files."""

from collections.abc import Sequence

import bpy
from bpy.types import Context, Operator

from ...core.felt.folder import felt_set
from ...core.felt.jobs import felt_files
from ...scene.blender.paths import absolute
from ...scene.felt.orders import order_from_scene
from ...scene.fingerprints import FELT, sources_of, unchanged_groups
from ...scene.jobs.job import Job
from ...scene.shapes.selected import one_selected_group
from ..framework.browsing import IntoFolder
from ..framework.jobs import ShapeJob


class SOFTNESS_OT_export_felt(IntoFolder, ShapeJob, Operator):
    bl_label = "Export Cut Files"
    bl_description = "Write the selected shape's layers as true-size SVG, DXF and PDF sheets, with an assembly guide"
    bl_options: set[str] = set()

    async def run(self, context: Context) -> Sequence[str]:
        group, folder = one_selected_group(context), absolute(self.directory)
        order, warnings = order_from_scene(context, group)
        sources = sources_of(context, [group], [order.shape], FELT)

        to = self.destination(folder)
        self.new_folder = f"{bpy.path.clean_name(order.shape.name)[:60]} felt"
        to.check(felt_set(folder, order.shape.name))

        files, outcome, notes = await Job(felt_files, order)

        unchanged_groups(context, sources, "Nothing was written: export again")
        to.write(felt_set(folder, order.shape.name).holding(files))  # What is in the folder may have changed.
        context.scene.softness.felt_notes = "\n".join(f"{line}." for line in (outcome, *warnings, *notes))
        return [f"Wrote {outcome} to {folder}", *warnings, *notes]

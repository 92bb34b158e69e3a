"""Exporting assets for a game engine."""

from collections.abc import Sequence

import bpy
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Operator

from ..core.assets.options import CARRIERS, FORMATS, MOST_SIZE, SIZE, AssetOptions
from ..core.errors import SoftnessError, count_of
from ..core.geometry.shape import turn_upright
from ..core.io.files import file_stems
from ..scene.assets.jobs import export_assets
from ..scene.blender.meshes import enter_object_mode
from ..scene.blender.paths import absolute
from ..scene.blender.serializing import copy_of_file
from ..scene.fingerprints import MAP, sources_of, unchanged_groups
from ..scene.jobs.job import Job
from ..scene.labels.labels import label_sets
from ..scene.measures import path_of
from ..scene.shapes.reading import read_shapes
from ..scene.shapes.selected import selected_surfaces
from .framework.browsing import IntoFolder
from .framework.jobs import ShapeJob


class SOFTNESS_OT_export_assets(IntoFolder, ShapeJob, Operator):
    bl_idname = "softness.export_assets"
    bl_label = "Export for a Game"
    bl_description = "Write each selected shape as a file with its materials, its hierarchy and its softness"
    bl_options: set[str] = set()

    format: EnumProperty(
        name="Format",
        description="One file for each shape",
        items=[(name.upper(), name.upper(), f"A .{name} file") for name in FORMATS],
    )
    carrier: EnumProperty(
        name="Softness In",
        description="Where the score goes, as a plain linear number from 0 to 1",
        items=[(name.upper(), name.title(), words) for name, words in CARRIERS.items()],
    )
    size: IntProperty(name="Image Size", description="In pixels", default=SIZE, min=16, max=MOST_SIZE)

    new_folder = "assets"

    async def run(self, context: Context) -> Sequence[str]:
        groups, settings = selected_surfaces(context), context.scene.softness
        options = AssetOptions(self.format.lower(), self.carrier.lower(), self.size)
        stems = file_stems([group.name for group in groups])
        to = self.destination(absolute(self.directory))
        to.check(*map(options.file_set, stems))
        enter_object_mode(context)
        shapes = [shape.upright(settings.up_axis) for shape in read_shapes(context, groups)]
        labels, sources = label_sets(groups, shapes), sources_of(context, groups, shapes, MAP)
        unsaved = [
            f"The image {each.name} has unsaved changes, which are not exported"
            for each in bpy.data.images
            if each.is_dirty
        ]
        assets = list(zip([group.name for group in groups], stems, labels, strict=True))
        turn, model = turn_upright(settings.up_axis), path_of(settings.measure)

        with copy_of_file() as blend:
            made, warnings = await Job(export_assets, blend, assets, model, turn, options)

        unchanged_groups(context, sources, "Nothing was written: export again")
        if not made:
            raise SoftnessError(warnings[0])
        to.write(*(options.file_set(stem).holding(files) for stem, files in made.items()))
        return [f"Wrote {count_of(len(made), 'asset')} to {to.folder}", *warnings, *unsaved]

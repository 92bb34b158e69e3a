"""Exporting assets for a game engine."""

from collections.abc import Sequence

import bpy
from bpy.types import Context, Operator

from ..core.assets.options import AssetOptions
from ..core.errors import SoftnessError, count_of
from ..core.geometry.shape import turn_upright
from ..core.io.files import file_stems
from ..scene.assets.jobs import export_assets
from ..scene.assets.naming import asset_name
from ..scene.blender.meshes import enter_object_mode
from ..scene.blender.paths import absolute
from ..scene.blender.properties import read_settings, with_settings
from ..scene.blender.serializing import copy_of_file
from ..scene.fingerprints import MAP, sources_of, unchanged_groups
from ..scene.jobs.job import Job
from ..scene.labels.labels import label_sets
from ..scene.measures import chosen_cues, path_of
from ..scene.shapes.reading import read_shapes
from ..scene.shapes.selected import selected_surfaces
from .framework.browsing import IntoFolder
from .framework.jobs import ShapeJob


@with_settings(AssetOptions)
class SOFTNESS_OT_export_assets(IntoFolder, ShapeJob, Operator):
    bl_label = "Export for a Game"
    bl_description = "Write each selected shape as a file with its materials, its hierarchy and its softness"
    bl_options: set[str] = set()

    new_folder = "assets"

    async def run(self, context: Context) -> Sequence[str]:
        groups, settings = selected_surfaces(context), context.scene.softness
        options = read_settings(AssetOptions, self)
        stems = file_stems([*map(asset_name, groups)])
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
            made, warnings = await Job(export_assets, blend, assets, model, chosen_cues(settings), turn, options)

        unchanged_groups(context, sources, "Nothing was written: export again")
        if not made:
            raise SoftnessError(warnings[0])
        to.write(*(options.file_set(stem).holding(files) for stem, files in made.items()))
        return [f"Wrote {count_of(len(made), 'asset')} to {to.folder}", *warnings, *unsaved]

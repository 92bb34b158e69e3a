"""Painting and cutting as a script, in the bpy module. demo.py runs this."""

import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

SAMPLES = Path(__file__).resolve().parents[1] / "samples"


def main(out: Path) -> None:
    import bpy

    import softness

    softness.register()
    out.mkdir(parents=True, exist_ok=True)
    maps_picture(
        [SAMPLES / f"{name}.glb" for name in ("chair", "deck_chair", "extinguisher", "hot_dog")], out / "maps.png"
    )

    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.ply_import(filepath=str(SAMPLES / "sofa.ply"))
    bpy.ops.softness.paint()
    bpy.context.scene.softness.use_real_size, bpy.context.scene.softness.length = False, 200
    bpy.ops.softness.export_felt(directory=str(out / "felt"))
    # So that the file shows its map in a Blender without the add-on too.
    bpy.ops.softness.use_vertex_colors()
    for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
        area.spaces.active.shading.color_type = "VERTEX"
        area.spaces.active.region_3d.view_distance = 3
    bpy.ops.wm.save_as_mainfile(filepath=str(out / "sofa.blend"), relative_remap=False)
    print(f"Done. See maps.png, sofa.blend and felt/ in {out}")


def maps_picture(assets: Sequence[Path], path: Path) -> None:
    """Each asset as its artist made it, above its map."""
    import numpy as np
    from PIL import Image

    from softness.core.geometry.appearance import CUES
    from softness.core.geometry.rays import RayCaster
    from softness.core.maps.display import DEFAULT_COLORMAP, linear_rgba
    from softness.core.measures.cues.looks import picture, views_of
    from softness.core.measures.cues.shading import CLAY, Shading
    from softness.core.measures.kinds import BUNDLED
    from softness.core.measures.model_file import read_model
    from softness.scene.io.mesh_files import read_mesh_file

    def column(asset: Path) -> Any:
        surface = read_mesh_file(asset, None, CUES).upright.surface
        scores = read_model(BUNDLED)[0].sample(surface, np.empty((0, 3))).values

        def as_map(faces: Any, weights: Any) -> Any:
            colours = linear_rgba((scores[surface.triangles[faces]] * weights).sum(axis=1), DEFAULT_COLORMAP)
            return np.c_[colours[:, :3], np.tile(CLAY[3:], (len(faces), 1))]

        assert surface.appearance
        view, rays = min(views_of(surface), key=lambda each: each.towards_camera[1]), RayCaster(surface)
        return np.vstack(
            [
                picture(surface, rays, shade, replace(view, pixels=600))
                for shade in (Shading(surface.appearance), as_map)
            ]
        )

    Image.fromarray(np.rint(255 * np.hstack([*map(column, assets)])).astype(np.uint8)).save(path, optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as user_folder:
        os.environ["BLENDER_USER_RESOURCES"] = user_folder  # Read when bpy loads. Leaves the user's own alone.
        main(Path(sys.argv[1]))

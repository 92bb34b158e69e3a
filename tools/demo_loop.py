"""The whole loop as a script, in the bpy module. demo.py runs this."""

import os
import sys
import tempfile
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[1] / "samples"


def main(out: Path) -> None:
    import bpy

    import softness
    from softness.core.ranking.pictures import coloured, entry_of
    from softness.scene.blender.meshes import read_floats, surface_of

    softness.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.ply_import(filepath=str(SAMPLES / "sofa.ply"))
    mesh, settings = bpy.context.object.data, bpy.context.scene.softness

    bpy.ops.softness.import_labels(filepath=str(SAMPLES / "sofa_labels.csv"))
    bpy.ops.softness.train(measure="LINEAR")
    bpy.ops.softness.paint()
    settings.use_real_size, settings.length = False, 200
    bpy.ops.softness.export_felt(directory=str(out / "felt"))

    entry = entry_of(surface_of(mesh), read_floats(mesh.attributes["softness"].data, "value"), 800)
    coloured(entry, entry.span).save(out / "sofa.png")
    bpy.ops.softness.save_measure(filepath=str(out / "sofa.safetensors"), replace=True)
    settings.measure = str(out / "sofa.safetensors")
    # So that the file shows its map in a Blender without the add-on too.
    bpy.ops.softness.use_vertex_colors()
    for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
        area.spaces.active.shading.color_type = "VERTEX"
        area.spaces.active.region_3d.view_distance = 3
    bpy.ops.wm.save_as_mainfile(filepath=str(out / "sofa.blend"), relative_remap=False)
    print(f"Done. See sofa.png, sofa.blend and felt/ in {out}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as user_folder:
        os.environ["BLENDER_USER_RESOURCES"] = user_folder  # Read when bpy loads. Leaves the user's own alone.
        main(Path(sys.argv[1]))

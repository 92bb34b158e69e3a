"""The built zips, installed into a Python that has only bpy."""

import json
import os
import subprocess
import sys
import zipfile

import build
import environments
import forms
import pytest

PLATFORM = {"linux": "linux-x64", "darwin": "macos-arm64", "win32": "windows-x64"}[sys.platform]
WHOLE_LOOP = """
import importlib.util, json, struct, sys, bpy
archive, sofa, labels, measure = sys.argv[1:]
assert not importlib.util.find_spec("scipy")
assert not importlib.util.find_spec("softness")
bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.wm.ply_import(filepath=sofa)
mesh, settings, seen = bpy.context.object.data, bpy.context.scene.softness, {}
bpy.ops.softness.paint()
seen["first painted by"] = mesh["softness_map"]["measures"]
bpy.ops.softness.import_labels(filepath=labels)
try:
    bpy.ops.softness.train(measure="PATCH")
except RuntimeError as error:
    seen["refusal"] = str(error)
    settings.measure = measure
bpy.ops.softness.paint()
bpy.ops.softness.train(measure="LINEAR")
bpy.ops.softness.side_by_side()
settings.use_real_size = False
bpy.ops.softness.export_felt(directory="felt")

def gltf_attributes():
    bpy.ops.export_scene.gltf(filepath="sofa.gltf", export_format="GLTF_SEPARATE")
    return list(json.load(open("sofa.gltf"))["meshes"][0]["primitives"][0]["attributes"])

seen["gltf"] = gltf_attributes()
bpy.ops.softness.use_vertex_colors()
seen["gltf on purpose"] = gltf_attributes()
seen["measures"] = mesh["softness_map"]["measures"].split("\\n")
seen["stored in"] = settings.measure
seen["torch in blender"] = "torch" in sys.modules
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.softness")
handlers = [handler for event in bpy.app.handlers if isinstance(event, list) for handler in event]
seen["handlers left"] = [handler.__name__ for handler in handlers if "softness" in handler.__module__]
json.dump(seen, open("seen.json", "w"))
"""


@pytest.mark.parametrize(("python", "size"), [("3.11", "full"), ("3.13", "small")])
def test_the_whole_loop_from_a_zip(tmp_path, python, size):
    archive = build.build(PLATFORM, python, size, tmp_path)
    tops = {name.split("/")[0] for name in zipfile.ZipFile(archive).namelist()}
    assert tops == {*build.CONTENTS, "blender_manifest.toml", "wheels"}
    assert size == "full" or archive.stat().st_size < 200e6
    arguments = [archive, forms.SOFA, forms.SOFA_LABELS, forms.STORED / "patch_1.safetensors"]
    environment = {
        **os.environ,
        "BLENDER_USER_RESOURCES": str(tmp_path / "user"),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    subprocess.run(
        [environments.bare(python), "-c", WHOLE_LOOP, *arguments],
        cwd=tmp_path,
        env=environment,
        check=True,
        timeout=400,
    )
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen["measures"] == ["sofa linear 1", "sofa patch 1" if size == "full" else "patch_1"]
    assert seen["first painted by"] == "Bundled measure"
    assert ("needs torch" in seen.get("refusal", "")) == (size == "small")
    assert ".user" in seen["stored in"]
    assert not (tmp_path / "cache/softness").exists()  # The zip has the picture model, so nothing was fetched.
    assert not seen["torch in blender"]
    assert not seen["handlers left"]
    assert "COLOR_0" not in seen["gltf"]
    assert "COLOR_0" in seen["gltf on purpose"]
    assert (tmp_path / "felt/sheet_01.svg").exists()


@pytest.mark.parametrize("platform", sorted(set(build.PLATFORMS) - {PLATFORM}))
def test_other_platforms_get_their_own_wheels_and_pass_the_validator(tmp_path, platform):
    wheels = [
        name for name in zipfile.ZipFile(build.build(platform, "3.13", "small", tmp_path)).namelist() if ".whl" in name
    ]
    assert len(wheels) == len(environments.pins("wheels/runtime.txt"))
    compiled = [wheel for wheel in wheels if not wheel.endswith("-none-any.whl")]
    assert compiled
    assert all(platform[:3] in wheel.rpartition("-")[2] for wheel in compiled)

"""What Blender's own exporters and a saved file give away, with the add-on and without it."""

import json
import struct
from pathlib import Path

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh

import softness
from softness.scene import measures

RATER, GREEN = "Test Rater", [0.0, 1, 0, 1]
EXPORTERS = {
    "glb": "export_scene.gltf",
    "fbx": "export_scene.fbx",
    "abc": "wm.alembic_export",
    "obj": "wm.obj_export",
    "ply": "wm.ply_export",
    "stl": "wm.stl_export",
    "usda": "wm.usd_export",
}
IMPORTERS = {"glb": "import_scene.gltf", "fbx": "import_scene.fbx", "abc": "wm.alembic_import", "obj": "wm.obj_import"}
IMPORTERS |= {"ply": "wm.ply_import", "stl": "wm.stl_import", "usda": "wm.usd_import"}
if bpy.app.version < (5, 0):
    EXPORTERS["dae"], IMPORTERS["dae"] = "wm.collada_export", "wm.collada_import"


def run(operator, **options):
    module, name = operator.split(".")
    assert getattr(getattr(bpy.ops, module), name)(**options) == {"FINISHED"}


def add_own_colours(obj):
    own = obj.data.color_attributes.new("Own", "BYTE_COLOR", "CORNER")
    own.data.foreach_set("color", GREEN * len(own.data))
    return own


def gltf_colour_sets(path):
    data = path.read_bytes()
    gltf = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    return {
        name for mesh in gltf["meshes"] for each in mesh["primitives"] for name in each["attributes"] if "COLOR" in name
    }


@pytest.fixture
def obj(stool):
    obj, settings = stool[0], bpy.context.scene.softness
    settings.rater = settings.visitor = RATER
    scenes.label(obj, 0, 200)
    bpy.ops.softness.rank_points()
    bpy.ops.softness.paint()
    return obj


def test_these_are_all_the_exporters_of_meshes_that_blender_ships():
    found = {
        f"{module}.{name}" for module in ("wm", "export_scene", "export_mesh") for name in dir(getattr(bpy.ops, module))
    }
    shipped = {name for name in found if "export" in name and "grease_pencil" not in name and "collection" not in name}
    assert shipped == set(EXPORTERS.values())


@pytest.mark.parametrize("add_on", [True, False])
@pytest.mark.parametrize("own_colours", [False, True])
def test_no_exporter_leaks_the_maps_colours_a_raters_name_or_a_path(obj, add_on, own_colours, tmp_path):
    if own_colours:
        add_own_colours(obj)
    if not add_on:
        softness.unregister()
    try:
        for suffix, exporter in EXPORTERS.items():
            run(exporter, filepath=str(tmp_path / f"a.{suffix}"), **({"vcolors": True} if suffix == "abc" else {}))
    finally:
        if not add_on:
            softness.register()

    assert gltf_colour_sets(tmp_path / "a.glb") == ({"COLOR_0"} if own_colours else set())
    for suffix, importer in IMPORTERS.items():
        data = (tmp_path / f"a.{suffix}").read_bytes()
        assert RATER.encode() not in data, suffix
        assert str(forms.STORED).encode() not in data, suffix
        bpy.ops.wm.read_homefile(use_empty=True)
        run(importer, filepath=str(tmp_path / f"a.{suffix}"))
        scenes.select(back := next(each for each in bpy.data.objects if each.type == "MESH"))
        bpy.context.scene.softness.measure = str(forms.STORED / "linear_1.safetensors")
        if suffix in ("fbx", "usda", "ply"):
            assert bpy.ops.softness.paint() == {"FINISHED"}
            assert "softness.001" not in back.data.attributes, suffix
        assert len(back.data.color_attributes) == (own_colours and suffix not in ("obj", "stl")), suffix
        for colours in back.data.color_attributes:
            assert np.allclose([each.color for each in colours.data], GREEN, atol=0.01), suffix


def wear_the_map_and_take_it_off(obj, tmp_path):
    bpy.ops.softness.use_material()
    bpy.ops.softness.restore_materials()


def join(obj, tmp_path):
    scenes.select(obj, scenes.add(forms.box([1, 1, 1]), "Box"))
    bpy.ops.object.join()


def link_from_another_file(obj, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(directory=str(tmp_path / "library.blend/Object"), filename="Stool")


def add_and_remove_own_colours(obj, tmp_path):
    obj.data.color_attributes.remove(add_own_colours(obj))


def use_vertex_colours_and_stop(obj, tmp_path):
    bpy.ops.softness.use_vertex_colors()
    join(obj, tmp_path)
    bpy.ops.softness.restore_vertex_colors()


@pytest.mark.parametrize(
    "step",
    [
        wear_the_map_and_take_it_off,
        join,
        link_from_another_file,
        add_and_remove_own_colours,
        use_vertex_colours_and_stop,
    ],
)
def test_a_gltf_has_no_colours_after(step, obj, tmp_path):
    step(obj, tmp_path)
    run("export_scene.gltf", filepath=str(tmp_path / "a.glb"))
    assert gltf_colour_sets(tmp_path / "a.glb") == set()


def test_a_gltf_with_custom_properties_has_no_name_or_path(obj, tmp_path):
    run("export_scene.gltf", filepath=str(tmp_path / "a.glb"), export_extras=True)
    assert RATER.encode() not in (tmp_path / "a.glb").read_bytes()
    assert str(forms.STORED).encode() not in (tmp_path / "a.glb").read_bytes()


def test_the_map_is_exported_as_vertex_colours_when_the_artist_asks(obj, tmp_path):
    add_own_colours(obj)
    obj.data.attributes.active_color_name = obj.data.attributes.default_color_name = "Own"
    bpy.ops.softness.use_vertex_colors()
    obj.scale.z = 0.5
    bpy.ops.softness.paint()
    run("wm.ply_export", filepath=str(tmp_path / "a.ply"))
    exported = trimesh.load(tmp_path / "a.ply", process=False).visual.vertex_colors[:, :3] / 255
    bpy.ops.softness.restore_vertex_colors()
    assert np.sort(exported, axis=0) == pytest.approx(np.sort(scenes.map_colours(obj), axis=0), abs=0.01)
    assert obj.data.color_attributes.keys() == ["Own"]
    assert obj.data.attributes.active_color_name == obj.data.attributes.default_color_name == "Own"


@pytest.mark.parametrize("painted_first", [False, True])
def test_the_artists_attributes_are_theirs_whatever_they_are_called(stool, painted_first):
    obj = stool[0]
    own = np.linspace(0, 1, len(obj.data.vertices), dtype="f")
    if painted_first:
        bpy.ops.softness.paint()
    for name in ("softness", "softness_score"):
        if painted_first:
            obj.data.attributes.remove(obj.data.attributes[name])
        obj.data.attributes.new(name, "FLOAT", "POINT").data.foreach_set("value", own)
    obj.vertex_groups.new(name="softness_difference")
    for _ in range(2):
        bpy.ops.softness.paint()
    assert np.ptp(scenes.attribute(obj, "softness.001")) == 1
    bpy.ops.softness.remove_all()
    assert sorted(name for name in obj.data.attributes.keys() if "softness" in name) == ["softness", "softness_score"]  # noqa: SIM118
    for name in ("softness", "softness_score"):
        assert np.array_equal(scenes.attribute(obj, name), own)


def saved(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False)
    return path.read_bytes()


def test_a_saved_file_has_no_path_and_finds_its_measures_and_folders_again(tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "survey").mkdir()
    measures.folder().mkdir(parents=True, exist_ok=True)
    (trained := measures.folder() / "Mine.safetensors").write_bytes(b"")
    paths = {
        "measure": trained,
        "second_measure": forms.STORED / "patch_1.safetensors",
        "survey_folder": project / "survey",
    }

    def in_settings():
        return {name: Path(getattr(bpy.context.scene.softness, name)) for name in paths}

    for name, path in paths.items():
        setattr(bpy.context.scene.softness, name, str(path))
    data = saved(project / "a.blend")
    assert in_settings() == paths
    assert [path for path in paths.values() if str(path.parent).encode() in data] == []

    moved = project.rename(tmp_path / "moved")
    bpy.ops.wm.open_mainfile(filepath=str(moved / "a.blend"))
    assert in_settings() == {**paths, "survey_folder": moved / "survey"}
    trained.unlink()

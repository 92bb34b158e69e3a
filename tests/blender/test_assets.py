"""Files for a game engine, read back."""

import json
import struct

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh
from folders import visible
from PIL import Image
from scipy.spatial import KDTree

from softness.cli.main import main
from softness.scene.maps.shown import in_world

FROM_GLTF = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


@pytest.fixture
def asset():
    """A cushion with a modifier on a frame with its own colours, under an empty that has a socket."""
    mesh, soft = forms.stool(0)
    bpy.context.collection.objects.link(root := bpy.data.objects.new("Stool/1", None))
    bpy.context.collection.objects.link(socket := bpy.data.objects.new("Socket", None))
    parts = [
        scenes.add(mesh.submesh([soft[mesh.faces[:, 0]] == side], append=True), name)
        for side, name in ((True, "Cushion"), (False, "Frame"))
    ]
    for obj in parts:
        obj.data.materials.append(material := bpy.data.materials.new(f"{obj.name} Cloth"))
        material.use_nodes = True
        scenes.pick_where(obj, lambda co: True)
        bpy.ops.uv.smart_project(island_margin=0.03)
        scenes.mode("OBJECT")
    for obj in (*parts, socket):
        obj.parent = root
    parts[0].modifiers.new("Smooth", "SUBSURF").levels = 1
    colours = parts[1].data.color_attributes.new("Own", "FLOAT_COLOR", "POINT")
    colours.data.foreach_set("color", [0.2, 0.4, 0.6, 1] * len(colours.data))
    root.location.x = 7
    scenes.select(*parts)
    bpy.ops.softness.paint()
    bpy.ops.softness.use_material()
    return parts


def painted(parts):
    """Scores by position, from the asset's origin."""
    surface, scores = in_world(bpy.context, parts)
    tree = KDTree(surface.vertices - [7, 0, 0])
    return lambda positions: scores[tree.query(positions, distance_upper_bound=1e-3)[1]]


def gltf_of(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def imported(operator, path, **options):
    """Each corner's position and colours, by object."""
    bpy.ops.wm.read_homefile(use_empty=True)
    operator(filepath=str(path), **options)
    found = {}
    for obj in (obj for obj in bpy.data.objects if obj.type == "MESH"):
        corners = [loop.vertex_index for loop in obj.data.loops]
        colours = [
            scenes.attribute(obj, each.name, "color")[corners if each.domain == "POINT" else ...]
            for each in obj.data.color_attributes
        ]
        found[obj.name] = np.array([obj.matrix_world @ obj.data.vertices[at].co for at in corners]), colours
    return found


def test_a_glb_has_its_materials_its_hierarchy_and_the_score_in_alpha(asset, tmp_path):
    expected, before = painted(asset), [(len(obj.modifiers), obj.data.name) for obj in asset]
    scenes.select(asset[0], scenes.add(forms.box([1, 1, 1]), "Crate"))
    bpy.ops.softness.export_assets(directory=str(tmp_path))
    assert sorted(visible(tmp_path)) == ["Crate.glb", "Stool_1.glb"]
    assert [(len(obj.modifiers), obj.data.name) for obj in asset] == before
    assert asset[0].parent.location.x == 7
    gltf = gltf_of(tmp_path / "Stool_1.glb")
    assert {each["name"] for each in gltf["materials"]} == {"Cushion Cloth", "Frame Cloth"}
    (root,) = (gltf["nodes"][index] for index in gltf["scenes"][0]["nodes"])
    assert {gltf["nodes"][index]["name"] for index in root["children"]} == {"Cushion", "Frame", "Socket"}
    for mesh in trimesh.load(tmp_path / "Stool_1.glb", process=False).geometry.values():
        colours = mesh.visual.vertex_attributes["color"]
        assert colours[:, 3] == pytest.approx(expected(mesh.vertices @ FROM_GLTF), abs=0.01)
        assert (colours[:, :3] == 1).all()


def test_a_transparent_material_keeps_its_alpha(asset, tmp_path):
    asset[0].data.materials[0].node_tree.nodes["Principled BSDF"].inputs["Alpha"].default_value = 0.5
    expected = painted(asset)
    bpy.ops.softness.export_assets(directory=str(tmp_path))
    positions, (first, second) = imported(bpy.ops.import_scene.gltf, tmp_path / "Stool_1.glb")["Cushion"]
    assert (first == 1).all()
    assert second[:, 3] == pytest.approx(expected(positions), abs=0.01)


@pytest.mark.parametrize(("carrier", "channel", "space"), [("ALPHA", 3, "SRGB"), ("GREEN", 1, "LINEAR")])
def test_an_fbx_has_the_plain_number_beside_the_artists_colours(asset, tmp_path, carrier, channel, space):
    expected = painted(asset)
    bpy.ops.softness.export_assets(directory=str(tmp_path), format="FBX", carrier=carrier)
    found = imported(bpy.ops.import_scene.fbx, tmp_path / "Stool_1.fbx", colors_type=space)
    for positions, (colours,) in found.values():
        assert colours[:, channel] == pytest.approx(expected(positions), abs=0.01)
    assert found["Frame"][1][0][0, ::2] == pytest.approx([0.2, 0.6], abs=0.01)
    assert [child.name for child in bpy.data.objects["Stool/1"].children] == ["Cushion", "Frame", "Socket"]
    assert bpy.data.objects["Frame"].active_material.name == "Frame Cloth"


def test_images_are_baked_by_the_uvs_one_for_each_part_that_shares_them(asset, tmp_path):
    expected = painted(asset)
    bpy.ops.softness.export_assets(directory=str(tmp_path), carrier="IMAGE", size=256)
    for name, mesh in trimesh.load(tmp_path / "Stool_1.glb", process=False).geometry.items():
        image = Image.open(tmp_path / f"Stool_1_softness_{name}.png")
        assert image.mode == "I;16"
        assert not {"gamma", "srgb", "icc_profile"} & set(image.info)
        columns, rows = (mesh.visual.uv * 256).astype(int).clip(0, 255).T
        errors = np.abs(np.array(image)[255 - rows, columns] / 65535 - expected(mesh.vertices @ FROM_GLTF))
        assert np.median(errors) < 0.005
        assert errors.mean() < 0.02
    bpy.ops.softness.export_assets(directory=str(tmp_path))
    assert list(visible(tmp_path)) == ["Stool_1.glb"]


def test_the_command_exports_a_folder_and_names_what_it_cannot(asset, tmp_path, capfd):
    (library := tmp_path / "library").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(library / "stool.blend"))
    forms.box([1, 1, 1]).export(library / "bare.ply")
    assert main(["export", str(library), "--out", str(library / "game"), "--carrier", "image", "--size", "64"]) == 1
    assert "bare has no UVs" in capfd.readouterr().err
    assert {path.suffix for path in (library / "game").glob("stool*")} == {".glb", ".png"}


def test_modifiers_are_applied_to_every_shape_key(tmp_path):
    obj = scenes.add(forms.box([1, 1, 1], (2, 0, 0)), "Pad")
    obj.shape_key_add()
    tall = obj.shape_key_add(name="Tall")
    for point in tall.data:
        point.co.z *= 3
    for frame, value in ((10, 1), (1, 0)):
        tall.value = value
        tall.keyframe_insert("value", frame=frame)
    obj.modifiers.new("Mirror", "MIRROR")
    bpy.ops.softness.export_assets(directory=str(tmp_path))
    assert np.allclose(trimesh.load(tmp_path / "Pad.glb").extents, [5, 1, 1])
    gltf = gltf_of(tmp_path / "Pad.glb")
    (target,) = gltf["meshes"][0]["primitives"][0]["targets"]
    assert gltf["accessors"][target["POSITION"]]["max"] == pytest.approx([0, 1, 0])
    assert gltf["animations"][0]["channels"][0]["target"]["path"] == "weights"

    for point in tall.data:
        point.co.x -= 1.5  # Onto the mirror, where vertices merge.
    with pytest.raises(RuntimeError, match='"Tall" another number of vertices'):
        bpy.ops.softness.export_assets(directory=str(tmp_path))


def test_an_fbx_keeps_each_image_that_came_inside_a_glb(tmp_path):
    parts = {colour: forms.box([1, 1, 1], (2 * at, 0, 0)) for at, colour in enumerate(("red", "blue"))}
    for colour, part in parts.items():
        material = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.new("RGB", (4, 4), colour))
        part.visual = trimesh.visual.TextureVisuals(part.vertices[:, :2], material)
    trimesh.Scene(parts).export(tmp_path / "two.glb")
    assert main(["export", str(tmp_path / "two.glb"), "--format", "fbx", "--out", str(tmp_path / "out")]) == 0
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "out/two.fbx"))
    assert {image.pixels[:3] for image in bpy.data.images if image.packed_file} == {(1, 0, 0), (0, 0, 1)}

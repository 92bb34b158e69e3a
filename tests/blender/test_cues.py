"""What materials, names and looks do to a map, through the operators and the command."""

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh

from softness.cli.main import main
from softness.scene.maps.pointed import deciding_cue
from softness.scene.maps.shown import staleness
from softness.scene.shapes.groups import all_groups


def wear(obj, name, **inputs):
    material = bpy.data.materials.new(name)
    if not material.node_tree:
        material.use_nodes = True
    for socket, value in inputs.items():
        material.node_tree.nodes["Principled BSDF"].inputs[socket].default_value = value
    obj.data.materials.append(material)
    return material


def painted(obj):
    bpy.ops.softness.paint()
    return scenes.attribute(obj, "softness_score")


def change():
    bpy.context.view_layer.update()
    return staleness(bpy.context, all_groups(bpy.context)[0])


@pytest.fixture
def lump():
    return scenes.add(trimesh.creation.icosphere(2).apply_scale([1, 0.7, 0.35]), "Object")


@pytest.fixture
def chair():
    bpy.ops.import_scene.gltf(filepath=str(forms.CHAIR))
    objects = [bpy.data.objects[name] for name in ("chaise", "structure")]
    scenes.select(*objects)
    bpy.ops.softness.join_shapes()
    return objects


def test_names_decide_what_form_leaves_open_unless_they_are_turned_off(lump):
    material = wear(lump, "Granite")
    lump.name = "Rock"
    assert painted(lump).mean() < 0.15
    material.name, lump.name = "fabricWool.003", "Kissen"
    assert painted(lump).mean() > 0.6
    assert deciding_cue(lump, bpy.context.evaluated_depsgraph_get(), 0) == "Decided by names"
    bpy.context.scene.softness.use_names = False
    unnamed = painted(lump)
    material.name, lump.name, bpy.context.scene.softness.use_names = "Material.007", "Icosphere", True
    assert np.allclose(painted(lump), unnamed)


def test_sheen_looks_softer_than_polished_metal(lump):
    wear(lump, "Material", Metallic=1, Roughness=0.15)
    metal = painted(lump).mean()
    lump.data.materials.clear()
    wear(lump, "Material", Roughness=0.9, **{"Sheen Weight": 1})
    assert painted(lump).mean() > metal + 0.3


def test_a_textured_chair_has_a_soft_seat_on_a_flat_rigid_frame_whatever_that_is_called(chair):
    seat, frame = chair
    assert np.median(painted(seat)) > 0.45
    assert np.percentile(scenes.attribute(frame, "softness_score"), 95) < 0.1
    frame.data.materials[0].name = "carpetWhite"
    assert np.median(painted(frame)) < 0.125


def test_what_a_map_went_by_makes_it_stale(lump):
    material, settings = wear(lump, "Wool"), bpy.context.scene.softness
    roughness = material.node_tree.nodes["Principled BSDF"].inputs["Roughness"]
    painted(lump)
    for owner, name, value, expected in (
        (roughness, "default_value", 0.1, "Material changed"),
        (material, "name", "Steel", "Name changed"),
        (lump, "name", "Pillow", "Name changed"),
        (lump, "name", "Object.002", None),
        (material, "name", "Felt", None),
        (settings, "use_looks", False, "Cues changed"),
    ):
        before = getattr(owner, name)
        setattr(owner, name, value)
        assert change() == expected
        setattr(owner, name, before)
        assert change() is None


def test_what_a_map_did_not_go_by_leaves_it_alone(stool):
    obj, _ = stool
    painted(obj)
    wear(obj, "Wool")
    obj.name = "Pillow"
    assert change() is None


@pytest.mark.parametrize("use", ["use_material", "use_vertex_colors"])
@pytest.mark.parametrize("has_material", [False, True])
def test_a_maps_own_colours_are_no_cue(lump, use, has_material):
    if has_material:
        wear(lump, "Wool")
    before = painted(lump)
    getattr(bpy.ops.softness, use)()
    assert change() is None
    assert np.array_equal(painted(lump), before)


def test_a_material_from_geometry_nodes_is_a_cue_also_under_the_maps_own(lump):
    bare, tree = painted(lump), bpy.data.node_groups.new("Dress", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    first, dress, last = map(tree.nodes.new, ("NodeGroupInput", "GeometryNodeSetMaterial", "NodeGroupOutput"))
    dress.inputs["Material"].default_value = bpy.data.materials.new("Granite")
    tree.links.new(first.outputs[0], dress.inputs[0])
    tree.links.new(dress.outputs[0], last.inputs[0])
    lump.modifiers.new("Dress", "NODES").node_group = tree
    dressed = painted(lump)
    assert dressed.mean() < bare.mean() - 0.1
    bpy.ops.softness.use_material()
    assert change() is None
    assert np.array_equal(painted(lump), dressed)


def test_slots_that_no_face_wears_change_nothing(lump):
    wear(lump, "Wool")
    painted(lump)
    wear(lump, "Steel", Metallic=1)
    assert change() is None
    lump.data.polygons[0].material_index = 1
    assert change() == "Material changed"


def test_with_every_cue_off_paint_says_so(lump):
    for cue in ("form", "materials", "names", "looks"):
        setattr(bpy.context.scene.softness, f"use_{cue}", False)
    with pytest.raises(RuntimeError, match="Every cue is turned off"):
        bpy.ops.softness.paint()


def test_by_form_alone_the_command_gives_a_textured_asset_the_map_of_a_bare_one(tmp_path, capfd):
    def scores(path, *options):
        assert main(["paint", str(path), "--out", str(tmp_path / "out"), *options]) == 0
        return trimesh.load(tmp_path / f"out/{path.stem}.ply", process=False).metadata["_ply_raw"]["vertex"]["data"][
            "softness_score"
        ]

    lump = trimesh.creation.icosphere(2).apply_scale([1, 0.7, 0.35])
    lump.export(tmp_path / "rock.ply")
    lump.visual.vertex_colors = [200, 40, 90, 255]
    lump.export(tmp_path / "pillow.ply")
    assert scores(tmp_path / "pillow.ply").mean() > scores(tmp_path / "rock.ply").mean() + 0.3
    assert np.array_equal(*(scores(tmp_path / name, "--cues", "Form") for name in ("pillow.ply", "rock.ply")))
    with pytest.raises(SystemExit):
        main(["paint", "rock.ply", "--out", "out", "--cues", "form,smell"])
    assert "not one or more of form, materials, names, looks" in capfd.readouterr().err

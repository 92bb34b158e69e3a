"""Squash, Jiggle and the simulations move a shape by its map."""

import json
import subprocess
import sys

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh
from PIL import Image
from scipy.integrate import solve_ivp

from softness.scene.maps.shown import staleness
from softness.scene.shapes.groups import groups_of


@pytest.fixture(autouse=True)
def quick_measure():
    bpy.context.scene.softness.use_looks = False


def places(obj):
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return trimesh.transform_points(scenes.attribute(shown, "position", "vector"), np.array(shown.matrix_world))


def slab(softness, name="Slab", cuts=0):
    """2 x 2 x 0.6, with its top at 0. Without cuts it has eight vertices."""
    mesh = forms.box([2, 2, 0.6], [0, 0, -0.3])
    for _ in range(cuts):
        mesh = mesh.subdivide()
    obj = scenes.add(mesh, name)
    scenes.correct(
        obj, np.ones(len(mesh.vertices), bool), softness(*mesh.vertices.T) if callable(softness) else softness
    )
    return obj


def ball(x=0.0, z=0.15, name="Ball"):
    obj = scenes.add(trimesh.creation.icosphere(3, 0.3), name)
    obj.location = x, 0, z
    return obj


def squashed(obj, collider="Ball"):
    scenes.select(obj)
    assert bpy.ops.softness.add_squash(collider=collider) == {"FINISHED"}
    return places(obj)


def height_at(points, x):
    top = points[points[:, 2] > -0.5]
    return top[np.linalg.norm(top[:, :2] - [x, 0], axis=1).argmin(), 2]


@pytest.mark.parametrize(("softness", "least", "most"), [(1, 0.145, 0.16), (0.475, 0.07, 0.08), (0.02, 0, 0)])
def test_a_ball_dents_a_coarse_slab_by_its_softness(softness, least, most):
    ball()
    points = squashed(slab(softness))
    assert least <= -height_at(points, 0) <= most if most else len(points) == 8
    assert (points[:, 2].max() > 0.005) == (softness > 0.1)
    if softness == 1:
        assert np.linalg.norm(points - [0, 0, 0.15], axis=1).min() > 0.295


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1), (1, -1, 1.5)])
def test_a_deep_ball_dents_inwards_and_seams_do_not_tear(scale):
    ball(z=-0.1)
    mesh = forms.box([2, 2, 0.6], [0, 0, -0.3])
    mesh.unmerge_vertices()
    obj = scenes.add(mesh, "Split")
    obj.scale = scale
    bpy.ops.softness.set_softness(value=1)
    points = squashed(obj)
    assert np.linalg.norm(points - [0, 0, -0.1], axis=1).min() > 0.29
    assert points[:, 2].max() < 0.15
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    faces = [each.vertices[:] for each in shown.loop_triangles]
    assert trimesh.Trimesh(points, faces, digits_vertex=4, merge_tex=True).process().euler_number == 2


def test_several_colliders_a_floor_and_a_second_squash():
    collection = bpy.data.collections.new("Balls")
    for each in ball(-0.55, 0.1), ball(0.55, 0.25, "Light"):
        collection.objects.link(each)
    bpy.ops.mesh.primitive_plane_add(size=9, location=(0, 0, -0.52))
    squashed(obj := slab(1), "Balls")
    squashed(obj, "Balls")
    points = squashed(obj, "Plane")
    assert len(obj.modifiers) == 2
    assert [height_at(points, x) for x in (-0.55, 0.55)] == pytest.approx([-0.2, -0.05], abs=0.04)
    assert points[:, 2].min() > -0.521
    assert points[:, 0].max() > 1.005


def test_a_rig_presses_with_its_meshes_and_bad_colliders_are_named():
    obj = slab(1)
    scenes.rigged(ball())
    assert height_at(squashed(obj, "Rig"), 0) < -0.14
    bpy.data.objects.new("Nothing", None)
    for name, cause in ("Sofa", "no object or collection"), ("Slab", "dent itself"), ("Nothing", "no surface"):
        with pytest.raises(RuntimeError, match=cause):
            bpy.ops.softness.add_squash(collider=name)


def test_a_dent_follows_a_later_correction_and_leaves_the_map_true():
    ball()
    assert height_at(squashed(obj := slab(1)), 0) < -0.14
    assert staleness(bpy.context, groups_of(bpy.context, [obj])[0]) is None
    bpy.ops.softness.set_softness(value=0)
    assert height_at(places(obj), 0) == pytest.approx(0, abs=1e-6)


def shaken(obj, path="location"):
    """Moves it 0.05 along X in four frames."""
    for frame, x in ((2, 0), (6, 0.05)):
        obj.location.x = x
        obj.keyframe_insert(path, frame=frame)
    bpy.context.scene.frame_set(1)


def played(obj, frames):
    return np.array([bpy.context.scene.frame_set(frame) or places(obj) for frame in range(1, frames + 1)])


@pytest.mark.parametrize("by_rig", [False, True])
def test_soft_parts_swing_as_a_damped_spring_and_rigid_ones_stay(by_rig):
    obj = slab(lambda x, y, z: 1.0 * (y > 0), cuts=3)
    rest = places(obj)
    shaken(scenes.rigged(obj).pose.bones[0] if by_rig else obj)
    bpy.ops.softness.add_jiggle()
    bpy.ops.softness.add_jiggle()
    moved = (played(obj, 72) - rest)[..., 0]
    carried = moved[:, rest[:, 1].argmin()]
    assert carried[[0, -1]] == pytest.approx([0, 0.05], abs=1e-6)
    assert np.ptp(moved[:, rest[:, 1] <= 0], axis=1).max() < 1e-6

    times, rate = np.arange(72) / 24, 2 * np.pi * 2.5

    def spring(time, state):
        speed = 24 * np.diff(carried)[min(int(time * 24), 70)]
        return state[1], rate**2 * (np.interp(time, times, carried) - state[0]) + 0.4 * rate * (speed - state[1])

    expected = solve_ivp(spring, times[[0, -1]], [0, 0], t_eval=times, max_step=2e-3).y[0]
    assert np.abs(expected - carried).max() > 0.02
    assert moved[:, rest[:, 1].argmax()] == pytest.approx(expected, abs=2e-3)


def test_a_rigid_object_holds_the_soft_ones_of_its_shape():
    rod = scenes.add(forms.box([3, 0.05, 0.05], [0, 1, 0]), "Rod")
    scenes.correct(rod, np.ones(8, bool), 0)
    cloth = slab(1, cuts=3)
    cloth.parent, rest = rod, places(cloth)
    on_the_rod = (rest[:, 1] == 1) & (rest[:, 2] == 0)
    shaken(rod)
    bpy.ops.softness.add_jiggle()
    lag = np.abs(played(cloth, 4)[-1] - rest - places(rod).mean(axis=0) * [1, 0, 0])[:, 0]
    assert lag[on_the_rod].max() < 0.15 * lag.max()
    assert lag.max() > 0.01
    bpy.ops.softness.add_simulation(kind="CLOTH")
    assert [vertex.groups[0].weight for vertex in cloth.data.vertices] == (1.0 * on_the_rod).tolist()


def test_both_bake_and_work_in_a_file_that_is_opened_without_the_add_on(tmp_path):
    ball(x=0.6)
    squashed(obj := slab(1, cuts=2))
    shaken(obj)
    bpy.ops.softness.add_jiggle()
    assert [each.name for each in obj.modifiers] == ["Jiggle", "Squash"]
    bpy.context.scene.frame_end = 8
    expected = played(obj, 7)[-1]
    assert abs(expected[:, 0].min() - (0.05 - 1)) > 0.005
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "slab.blend")))
    bpy.ops.object.simulation_nodes_cache_bake(selected=True)
    bpy.context.scene.frame_set(1)
    bpy.ops.wm.save_mainfile()
    script = f"""
import bpy, numpy, os
bpy.ops.wm.open_mainfile(filepath={path!r})
bpy.context.scene.frame_set(7)
obj = bpy.data.objects["Slab"].evaluated_get(bpy.context.evaluated_depsgraph_get())
numpy.save({str(tmp_path / "frame.npy")!r}, [obj.matrix_world @ each.co for each in obj.data.vertices])
os._exit(0)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert np.load(tmp_path / "frame.npy") == pytest.approx(expected, abs=1e-5)


def test_cycles_renders_the_dent(tmp_path):
    ball().hide_render = True
    obj, scene = slab(1), bpy.context.scene
    bpy.ops.object.camera_add(location=(0, 0, 3))
    scene.camera = bpy.context.object
    bpy.ops.object.light_add(type="SUN", rotation=(1.2, 0, 0))
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 4, False
    scene.render.resolution_x = scene.render.resolution_y = 48
    spreads = []
    for _ in range(2):
        scene.render.filepath = str(tmp_path / "frame.png")
        bpy.ops.render.render(write_still=True)
        spreads.append(np.array(Image.open(scene.render.filepath).convert("L"))[12:36, 12:36].std())
        squashed(obj)
    assert spreads[1] > 10 > 3 > spreads[0]


def test_a_game_export_leaves_them_out_and_is_not_named_after_the_rig(tmp_path):
    ball()
    obj = slab(1, "Knight_Body")
    rig = scenes.rigged(obj)
    scenes.add(forms.box([0.1] * 3, [0, 0, 0]), "Button").parent = rig
    squashed(obj)
    bpy.ops.softness.add_jiggle()
    bpy.ops.softness.export_assets(directory=str(tmp_path))
    exported = trimesh.load_scene(tmp_path / "Knight_Body.glb").geometry["Knight_Body"]
    assert (len(exported.faces), exported.volume) == (12, pytest.approx(2.4))
    assert len(obj.modifiers) == 3

    bpy.context.scene.collection.children.link(collection := bpy.data.collections.new("Knight"))
    for each in (rig, *rig.children):
        collection.objects.link(each)
    bpy.ops.softness.export_assets(directory=str(tmp_path))
    assert json.loads(
        (data := (tmp_path / "Knight.glb").read_bytes())[20 : 20 + int.from_bytes(data[12:16], "little")]
    )["skins"]


@pytest.mark.parametrize("kind", ["CLOTH", "SOFT_BODY"])
def test_a_simulation_holds_what_is_rigid_and_lets_the_rest_sag_in_one_piece(kind):
    mesh = forms.box([1, 0.5, 0.1], [0, 0, 0]).subdivide().subdivide()
    mesh.unmerge_vertices()
    obj = scenes.add(mesh, "Flag")
    scenes.correct(obj, np.ones(len(mesh.vertices), bool), np.where(mesh.vertices[:, 0] < -0.2, 0.02, 0.95))
    bpy.ops.softness.add_simulation(kind=kind)
    frames = played(obj, 16)
    sag, is_rigid = frames[0, :, 2] - frames[-1, :, 2], frames[0, :, 0] < -0.2
    assert len(np.unique(frames[-1].round(5), axis=0)) == 98
    assert np.abs(sag[is_rigid]).max() < 1e-5
    assert 0.02 < sag.max() < 0.9
    assert staleness(bpy.context, groups_of(bpy.context, [obj])[0]) is None

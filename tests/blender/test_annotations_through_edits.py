"""Labels, ranked points, zones and corrections survive the same edits."""

from contextlib import contextmanager
from itertools import pairwise

import bpy
import forms
import numpy as np
import pytest
import scenes
import soak
import trimesh
from mathutils import Matrix

import softness
from softness.core.annotations import snapshot
from softness.core.labels.label import label_set
from softness.core.labels.pairs import Answer
from softness.scene.felt.zones import dabs_of
from softness.scene.jobs.job import run_to_end
from softness.scene.labels import notices
from softness.scene.shapes.groups import all_groups
from softness.scene.shapes.reading import read_shapes
from softness.scene.surveys.ranked_points import ranked_points_of
from softness.scene.teaching.session import start_session

UP = np.array([0, 0, 1])


def annotated(mesh=None):
    """By default a shape that no turn maps onto itself. Its top is set to 0.95."""
    if mesh is None:
        mesh = trimesh.creation.icosphere(3)
        x, y, _ = mesh.vertices.T
        mesh.vertices = mesh.vertices * [1, 0.6, 0.4] + np.outer(0.5 * x**2 + 0.3 * x**3 + 0.3 * y**3, [0, 0.4, 1])
    obj = scenes.add(mesh, "Shape")
    bpy.context.scene.softness.rater = bpy.context.scene.softness.visitor = "Test Rater"
    for a in range(0, 20, 2):
        scenes.label(obj, a % len(mesh.vertices), (a + 1) % len(mesh.vertices))
    for vertex in (3, 7):
        scenes.pick((obj, vertex))
        bpy.ops.softness.rank_points()
    scenes.mode("OBJECT")
    bpy.ops.softness.add_zone(centre=mesh.triangles_center[5], radius=0.2)
    scenes.correct(obj, mesh.vertex_normals[:, 2] > 0, 0.95)
    bpy.ops.ed.undo_push()
    return obj


def places():
    """In the world, on the surface that is shown: the labels' ends, the ranked points and the zone."""
    (group,) = all_groups(bpy.context)
    (shape,), found = read_shapes(bpy.context, [group]), scenes.all_labels()
    assert {label.rater for label in found} <= {"Test Rater"}
    parts = {part.name: part for part in shape.parts}
    ranked = sorted(ranked_points_of(group).get("Test Rater", []), key=lambda each: each[1].rank)
    ends = label_set(shape, sorted(found, key=lambda label: label.id)).ends.reshape(-1, 3)
    points = [point.spot.among(parts[obj.name].places) for obj, point in ranked]
    return np.array([*ends, *points, *dabs_of(group, shape, UP)[0].centres])


def corrections_above_and_below():
    (shape,) = read_shapes(bpy.context, all_groups(bpy.context))
    weighted = np.concatenate(
        [np.zeros((len(p.mesh.vertices), 2)) if p.corrections is None else p.corrections for p in shape.parts]
    )
    facing = trimesh.Trimesh(shape.surface.vertices, shape.surface.triangles, process=False).vertex_normals[:, 2]
    return np.median(weighted[facing > 0.8, 0]), np.median(weighted[facing < -0.8, 1])


def assert_all_there(expected, tolerance=0.03):
    assert np.linalg.norm(places() - expected, axis=1).max() < tolerance
    assert corrections_above_and_below() == pytest.approx((0.95, 0))
    assert not notices.notices()


def new_mesh(mesh):
    data = bpy.data.meshes.new("Imported")
    data.from_pydata(mesh.vertices.tolist(), [], mesh.faces.tolist())
    return data


def same_surface(obj):
    mesh = trimesh.Trimesh([v.co for v in obj.data.vertices], [p.vertices for p in obj.data.polygons], process=False)
    return mesh.subdivide()


def swap(obj):
    old, obj.data = obj.data, new_mesh(same_surface(obj))
    bpy.data.meshes.remove(old)


def swap_into_another_space(obj):
    turn = Matrix.Rotation(1.5708, 4, "X") @ Matrix.Scale(100, 4)
    obj.data, obj.matrix_world = new_mesh(same_surface(obj).apply_transform(turn)), turn.inverted()


def swap_by_way_of_a_placeholder(obj):
    real, obj.data = new_mesh(same_surface(obj)), new_mesh(forms.box([1, 1, 1]))
    bpy.context.view_layer.update()
    obj.data = real


def refill(obj):
    mesh = same_surface(obj)
    obj.data.clear_geometry()
    bpy.context.view_layer.update()
    obj.data.from_pydata(mesh.vertices.tolist(), [], mesh.faces.tolist())


def remesh(obj):
    scenes.apply_modifier(obj, "REMESH", voxel_size=0.04)


def voxel_remesh(obj):
    obj.data.remesh_voxel_size = 0.04
    bpy.ops.object.voxel_remesh()


def split_and_weld(obj):
    scenes.pick_where(obj, lambda co: True)
    bpy.ops.mesh.edge_split()
    bpy.ops.mesh.remove_doubles()
    scenes.mode("OBJECT")


def separate_and_join(obj):
    scenes.pick_where(obj, lambda co: co.x > 0)
    bpy.ops.mesh.separate()
    scenes.select(obj, *(set(bpy.data.objects) - {obj}))
    bpy.ops.object.join()


def join_into_a_plain_mesh(obj):
    scenes.select(obj, scenes.add(trimesh.creation.icosphere(3, 0.01).apply_translation([0, 0, 3]), "Plain"))
    bpy.ops.object.join()
    scenes.pick_where(bpy.context.object, lambda co: co.z > 2)
    bpy.ops.mesh.delete()
    scenes.mode("OBJECT")


EDITS = [
    join_into_a_plain_mesh,
    swap,
    swap_into_another_space,
    swap_by_way_of_a_placeholder,
    refill,
    remesh,
    voxel_remesh,
    split_and_weld,
    separate_and_join,
]


@pytest.mark.parametrize("edit", EDITS)
def test_all_four_kinds_stay_on_their_spots(edit):
    obj = annotated()
    before = places()
    edit(obj)
    assert_all_there(before)


@pytest.mark.parametrize("edit", [swap, remesh])
def test_and_through_undo_and_redo(edit):
    obj = annotated()
    before = places()
    edit(obj)
    bpy.ops.ed.undo_push()
    scenes.step(bpy.ops.softness.delete_labels)
    for move in (bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.redo):
        if move.poll():
            move()
        if bpy.data.objects:
            assert_all_there(before)


@pytest.mark.parametrize("stack", ["BEND REMESH", "REMESH BEND", "BEND DECIMATE", "SUBSURF BEND", "BEND REMESH SMOOTH"])
def test_converting_a_stack_leaves_them_where_they_were_shown(stack):
    obj = annotated()
    straight = places()
    settings = {
        "BEND": {"deform_method": "BEND", "deform_axis": "Z", "angle": 0.9},
        "REMESH": {"voxel_size": 0.04},
        "DECIMATE": {"ratio": 0.4},
    }
    for kind in stack.split():
        modifier = obj.modifiers.new(kind, kind.replace("BEND", "SIMPLE_DEFORM"))
        for name, value in settings.get(kind, {}).items():
            setattr(modifier, name, value)
    # Blender's Bend: X is laid along an arc.
    curvature, (x, y, z) = 0.9 / np.ptp([vertex.co.x for vertex in obj.data.vertices]), straight.T
    angles, radii = curvature * x, 1 / curvature - y
    bent = np.c_[radii * np.sin(angles), 1 / curvature - radii * np.cos(angles), z]
    assert np.linalg.norm(places() - bent, axis=1).max() < 0.04
    bpy.ops.object.convert(target="MESH")
    assert_all_there(bent, 0.04)


@pytest.mark.parametrize("voxel", [0.02, 0.1])
def test_the_sofas_labels_survive_bend_and_remesh(voxel):
    bpy.ops.wm.ply_import(filepath=str(forms.SOFA))
    bpy.ops.softness.import_labels(filepath=str(forms.SOFA_LABELS))
    bend = bpy.context.object.modifiers.new("Bend", "SIMPLE_DEFORM")
    bend.deform_method, bend.angle = "BEND", 0.9
    bpy.context.object.modifiers.new("Remesh", "REMESH").voxel_size = voxel
    bpy.ops.object.convert(target="MESH")
    assert len(scenes.all_labels()) == 120


def test_answers_in_teach_survive_welding_a_glb(tmp_path):
    bpy.ops.wm.ply_import(filepath=str(forms.SOFA))
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "sofa.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "sofa.glb"))
    session = run_to_end(start_session(bpy.context, all_groups(bpy.context)[0]))
    for _ in range(10):
        session.offer()
        session.answer(Answer.A)
    session.end()
    before = scenes.label_ends()
    scenes.pick_where(bpy.context.object, lambda co: True)
    bpy.ops.mesh.remove_doubles()
    after = scenes.label_ends()
    assert len(after) == 10
    assert max(np.abs(after[pair][1] - ends).max() for pair, (_, ends) in before.items()) < 0.005


@pytest.mark.parametrize("edit", [remesh, voxel_remesh])
def test_a_set_softness_is_painted_after_a_remesh(edit):
    obj = scenes.add(forms.stool(0)[0], "Stool")
    bpy.ops.softness.set_softness(value=0.95)
    edit(obj)
    bpy.ops.softness.paint()
    assert scenes.attribute(obj, "softness_score") == pytest.approx(0.95)


def test_a_zone_drawn_on_a_mirrors_copy_stays_when_the_original_goes():
    obj = scenes.add(forms.box([1, 1, 0.2], [1, 0, 0]), "Half")
    obj.modifiers.new("Mirror", "MIRROR")
    bpy.ops.softness.add_zone(centre=(-1, 0, 0.1), radius=0.2)
    bpy.ops.object.convert(target="MESH")
    scenes.pick_where(obj, lambda co: co.x > 0)
    bpy.ops.mesh.delete()
    scenes.mode("OBJECT")
    assert places() == pytest.approx(np.array([[-1, 0, 0.1]]), abs=1e-4)


def test_another_surface_gets_none_of_them_and_the_artist_is_told():
    obj = annotated()
    obj.data = new_mesh(trimesh.creation.torus(1, 0.2))
    assert not len(places())
    assert notices.notices() == [
        "10 labels, some corrections, some ranked points and some zones went with the surface that an edit removed"
    ]
    bpy.ops.softness.dismiss_lost()
    assert not notices.notices()


def test_a_new_mesh_with_the_same_faces_is_the_old_one_reshaped():
    obj = annotated()
    before = places()
    mesh = trimesh.Trimesh([v.co for v in obj.data.vertices], [p.vertices for p in obj.data.polygons], process=False)
    obj.data = new_mesh(mesh.apply_scale([1.25, 1, 1]))
    assert_all_there(before * [1.25, 1, 1], 1e-3)


def test_deleting_the_original_does_not_hand_them_to_a_copy():
    obj = annotated()
    scenes.pick_where(obj, lambda co: True)
    bpy.ops.mesh.duplicate_move(TRANSFORM_OT_translate={"value": (0, 0, 5)})
    bpy.ops.mesh.select_all(action="INVERT")
    bpy.ops.mesh.delete()
    assert not len(places())


def test_nodes_that_move_attributes_to_the_faces_lose_nothing():
    obj = annotated()
    bpy.ops.softness.paint()
    before, tree = places(), bpy.data.node_groups.new("Dual", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    for source, target in pairwise(map(tree.nodes.new, ("NodeGroupInput", "GeometryNodeDualMesh", "NodeGroupOutput"))):
        tree.links.new(source.outputs[0], target.inputs[0])
    obj.modifiers.new("Dual", "NODES").node_group = tree
    bpy.ops.object.convert(target="MESH")
    assert_all_there(before)
    bpy.ops.softness.paint()
    assert obj.data.attributes["softness"].domain == "POINT"


def test_a_ranked_point_in_edit_mode_is_one_undo_step():
    obj = annotated()
    before = places()
    scenes.pick((obj, 99))
    bpy.ops.ed.undo_push()
    scenes.step(bpy.ops.softness.rank_points)
    bpy.ops.ed.undo()
    assert np.array_equal(places(), before)


@contextmanager
def add_on_off(tmp_path):
    softness.unregister()
    try:
        yield bpy.data.objects["Shape"]
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "off.blend"))
    finally:
        softness.register()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "off.blend"))


@pytest.mark.parametrize("edit", [remesh, voxel_remesh, swap, split_and_weld])
@pytest.mark.parametrize("large", [False, True])
def test_without_the_add_on_a_moved_and_remeshed_shape_is_found_again(edit, large, tmp_path, monkeypatch):
    if large:  # A file then keeps only some of the faces.
        monkeypatch.setattr(snapshot, "_MOST_STORED", 1100)
    annotated()
    before = places()
    with add_on_off(tmp_path) as obj:
        obj.location = 0.3, 0.1, 0
        bpy.ops.object.transform_apply()
        edit(obj)
    assert_all_there(before + np.array([0.3, 0.1, 0]))


def test_without_the_add_on_a_stretched_and_remeshed_shape_is_found_again(tmp_path):
    annotated()
    before = places()
    with add_on_off(tmp_path) as obj:
        obj.scale.x = 1.25
        bpy.ops.object.transform_apply()
        remesh(obj)
    assert_all_there(before * [1.25, 1, 1])


@pytest.mark.parametrize(
    ("mesh", "transform", "value"),
    [
        (trimesh.creation.icosphere(3), "rotation_euler", (1, 0, 2)),
        (trimesh.creation.icosphere(3), "location", (0.5, 0, 0)),
        (None, "scale", (-1, 1, 1)),
    ],
)
def test_without_the_add_on_a_ball_or_a_mirror_image_is_reported_and_not_guessed(mesh, transform, value, tmp_path):
    annotated(mesh)
    with add_on_off(tmp_path) as obj:
        setattr(obj, transform, value)
        bpy.ops.object.transform_apply()
        remesh(obj)
    assert not len(places())
    assert notices.notices()[0].startswith("10 labels, some corrections")


def test_without_the_add_on_a_join_keeps_the_labels_and_names_the_rest(tmp_path):
    annotated()
    with add_on_off(tmp_path) as obj:
        scenes.select(obj, scenes.add(forms.box([1, 1, 1], [5, 0, 0]), "Box"))
        bpy.ops.object.join()
    assert len(scenes.all_labels()) == 10
    assert notices.notices()[0].startswith("Some ranked points and some zones went")


def test_a_short_soak():
    tally = soak.soak(edits=60, seed=1)
    assert tally.counts["labels followed through an edit"] > 1000
    assert tally.faults == []

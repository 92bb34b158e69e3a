"""Hand corrections, stale maps, the material, and ranking in the scene."""

import json

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh

from softness.scene.maps.shown import shown_map, staleness
from softness.scene.shapes.groups import all_groups, groups_of


@pytest.fixture
def obj():
    return scenes.add(forms.stool(0)[0], "Stool")


def scores(obj):
    scenes.mode("OBJECT")
    return scenes.attribute(obj, "softness_score")


def where(obj, test):
    return np.array([test(vertex.co) for vertex in obj.data.vertices])


def scales():
    depsgraph, settings = bpy.context.evaluated_depsgraph_get(), bpy.context.scene.softness
    return {shown_map(obj, depsgraph, settings).scales[0] for obj in bpy.data.objects}


def stale(obj):
    bpy.context.view_layer.update()
    return staleness(bpy.context, groups_of(bpy.context, [obj])[0])


def test_a_set_softness_wins_over_labels_and_outlives_painting_and_edits(obj):
    foot, top = np.argsort([vertex.co.z for vertex in obj.data.vertices])[[0, -1]].tolist()
    scenes.label(obj, top, foot)
    scenes.pick_where(obj, lambda co: co.z < 0.01)
    bpy.ops.softness.set_softness(value=1)
    assert (scores(obj)[where(obj, lambda co: co.z < 0.01)] == 1).all()
    assert scores(obj)[top] < 1

    scenes.pick_where(obj, lambda co: True)
    bpy.ops.mesh.subdivide()
    bpy.ops.softness.paint()
    assert scores(obj)[where(obj, lambda co: co.z < 0.01)] == pytest.approx(1)
    bpy.ops.softness.clear_corrections()
    assert scores(obj)[foot] < 0.3
    assert not stale(obj)


def parts_of_one_shape(linked):
    first = scenes.add(forms.box([1, 1, 1]), "First")
    second = bpy.data.objects.new("Second", first.data if linked else first.data.copy())
    bpy.context.collection.objects.link(second)
    second.parent, second.location.z = first, 1
    return first, second


def shown(obj):
    return shown_map(obj, bpy.context.evaluated_depsgraph_get(), bpy.context.scene.softness).values[0]


@pytest.mark.parametrize("linked", [False, True])
def test_set_and_clear_change_only_the_selected_objects(linked):
    first, second = parts_of_one_shape(linked)
    bpy.ops.softness.paint()
    measured = shown(first), shown(second)
    scenes.select(second)
    bpy.ops.softness.set_softness(value=0.9)
    assert shown(second) == pytest.approx(0.9)
    assert shown(first) == pytest.approx(measured[0])

    scenes.select(first, second)
    bpy.ops.softness.set_softness(value=0.7)
    scenes.select(second)
    bpy.ops.softness.clear_corrections()
    assert shown(first) == pytest.approx(0.7)
    assert shown(second) == pytest.approx(measured[1])
    assert (first.data == second.data) == linked


def test_a_linked_duplicate_keeps_its_own_correction_through_a_join():
    first, second = parts_of_one_shape(linked=True)
    scenes.select(second)
    bpy.ops.softness.set_softness(value=0.9)
    second.location.z = 2
    scenes.select(second, first)
    bpy.ops.object.join()
    bpy.ops.softness.paint()
    assert np.isclose(scores(first), 0.9).tolist() == where(first, lambda co: co.z > 1).tolist()


def test_set_on_an_empty_alone_is_for_the_meshes_under_it(obj):
    bpy.ops.object.empty_add()
    obj.parent = bpy.context.object
    bpy.ops.softness.set_softness(value=0.6)
    assert scores(obj) == pytest.approx(0.6)


def test_set_keeps_edit_mode_and_the_selection(obj):
    feet = where(obj, lambda co: co.z < 0.01)
    scenes.pick_where(obj, lambda co: co.z < 0.01)
    for value in (0.3, 0.9):
        bpy.ops.softness.set_softness(value=value)
        assert bpy.context.mode == "EDIT_MESH"
        assert obj.data.total_vert_sel == feet.sum()
    assert np.isclose(scores(obj), 0.9).tolist() == feet.tolist()


def test_a_correction_is_not_made_if_its_painting_fails(obj, tmp_path):
    (tmp_path / "broken.safetensors").write_text("not a measure")
    bpy.context.scene.softness.measure = str(tmp_path / "broken.safetensors")
    with pytest.raises(RuntimeError, match="damaged"):
        bpy.ops.softness.set_softness(value=1)
    assert not [name for name in [*obj.data.attributes.keys(), *obj.data.keys()] if "softness" in name]


@pytest.mark.parametrize("modifier", ["SUBSURF", "REMESH"])
def test_corrections_reach_the_modified_surface(modifier):
    cube = scenes.add(forms.box([1, 1, 1]), "Cube")
    cube.modifiers.new("Modifier", modifier)
    bpy.ops.softness.set_softness(value=0.9)
    assert shown_map(cube, bpy.context.evaluated_depsgraph_get(), bpy.context.scene.softness).values[
        0
    ] == pytest.approx(0.9, abs=1e-5)


def test_smoothing_evens_out_the_selection_only():
    ball = scenes.add(trimesh.creation.icosphere(5), "Ball")
    scenes.pick_where(ball, lambda co: co.x > 0)
    bpy.ops.softness.set_softness(value=1)
    before, band = scores(ball), where(ball, lambda co: abs(co.x) < 0.3)
    scenes.pick_where(ball, lambda co: abs(co.x) < 0.3)
    bpy.ops.softness.smooth_softness()
    edges = np.array([edge.vertices[:] for edge in ball.data.edges])
    assert np.ptp(scores(ball)[edges], axis=1).max() < 0.5 * np.ptp(before[edges], axis=1).max()
    assert np.array_equal(scores(ball)[~band], before[~band])


def test_felt_follows_corrections(tmp_path):
    slab = scenes.add(forms.box([0.16, 0.06, 0.012]).subdivide().subdivide().subdivide(), "Slab")
    for value, side in ((0.05, -1), (0.95, 1)):
        scenes.pick_where(slab, lambda co, side=side: co.x * side >= 0)
        bpy.ops.softness.set_softness(value=value)
    bpy.context.scene.softness.classes = 2
    bpy.ops.softness.export_felt(directory=str(tmp_path))
    hard, soft = json.loads((tmp_path / "plan.json").read_text())["layers"][1]["class_areas_mm2"]
    assert [hard, soft] == pytest.approx([70 * 60, 90 * 60], rel=0.03)


def test_a_map_goes_stale_with_what_it_was_made_from_and_with_nothing_else(obj):
    bpy.ops.softness.paint()
    obj.location, obj.rotation_euler.z, obj.scale, obj.name = (5, 0, 0), 1, (3, 3, 3), "Renamed"
    assert not stale(obj)
    settings = bpy.context.scene.softness
    for owner, name, value, change in (
        (obj, "rotation_euler", (1, 0, 0), "Shape"),
        (obj, "scale", (1, 1, 2), "Shape"),
        (settings, "up_axis", "Y", "Shape"),
        (settings, "measure", str(forms.STORED / "linear_1.safetensors"), "Measure"),
        (obj.data.vertices[0], "co", (0, 0, 9), "Mesh"),
    ):
        before = getattr(owner, name)[:]
        setattr(owner, name, value)
        assert stale(obj) == f"{change} changed"
        setattr(owner, name, before)
        assert not stale(obj)
    scenes.label(obj, 0, 200)
    scenes.mode("OBJECT")
    assert stale(obj) == "Labels changed"


def test_a_map_that_is_joined_into_another_mesh_shows_as_stale(obj):
    bpy.ops.softness.paint()
    scenes.select(obj, other := scenes.add(forms.box([1, 1, 1]), "Box"))
    bpy.ops.object.join()
    assert stale(other)
    assert shown_map(other, bpy.context.evaluated_depsgraph_get(), bpy.context.scene.softness).outdated


def test_the_material_renders_the_map_and_comes_off(obj, tmp_path):
    obj.data.materials.append(own := bpy.data.materials.new("Own"))
    bpy.ops.softness.set_softness(value=0.9)
    bpy.ops.softness.use_material()
    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=(0, 0, 3))
    scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("White")
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 4, False
    scene.render.resolution_x = scene.render.resolution_y = 16
    scene.render.filepath = str(tmp_path / "render.png")
    bpy.ops.render.render(write_still=True)
    red, green, blue, _ = np.reshape(bpy.data.images.load(scene.render.filepath).pixels, (16, 16, 4))[8, 8]
    assert red > 2 * max(green, blue)
    scenes.select(obj)
    bpy.ops.softness.restore_materials()
    assert [(slot.link, slot.material) for slot in obj.material_slots] == [("DATA", own)]


def test_own_materials_come_back_after_a_join():
    parts = [scenes.add(forms.box([1, 1, 1], [x, 0, 0]), name) for x, name in ((0, "Wood"), (2, "Wool"))]
    for part in parts:
        part.data.materials.append(bpy.data.materials.new(part.name))
    scenes.select(*parts)
    bpy.ops.softness.use_material()
    bpy.ops.object.join()
    bpy.ops.softness.restore_materials()
    joined = bpy.context.object
    worn = {(face.center.x > 1, joined.material_slots[face.material_index].name) for face in joined.data.polygons}
    assert worn == {(False, "Wood"), (True, "Wool")}


@pytest.fixture
def ranked(obj):
    """The settings, after ranking the stool among a soft and a hard shape."""
    meshes = {"Soft": trimesh.creation.icosphere(2), "Hard": forms.box([9, 9, 9], [20, 0, 0])}
    for (name, mesh), value in zip(meshes.items(), (1, 0), strict=True):
        scenes.add(mesh, name)
        bpy.ops.softness.set_softness(value=value)
    scenes.select(*bpy.data.objects)
    settings = bpy.context.scene.softness
    settings.scale = "SHAPE"
    bpy.ops.softness.rank()
    return settings


def test_shapes_are_ranked_by_their_softness_by_area(obj, ranked):
    stool = forms.stool(0)[0]
    by_area = np.average(scores(obj)[stool.faces].mean(axis=1), weights=stool.area_faces)
    assert [(each.name, each.softness) for each in ranked.ranking] == [
        ("Hard", 0),
        ("Stool", pytest.approx(by_area)),
        ("Soft", 1),
    ]


def test_a_ranking_shares_one_scale_until_it_is_cleared(ranked):
    assert ranked.scale == "SHAPE"
    assert scales() == {"selection"}
    bpy.ops.softness.clear_ranking()
    assert scales() == {"shape"}


def test_ranked_shapes_are_selected_by_softness_or_in_the_list(obj, ranked):
    bpy.ops.softness.select_by_softness(least=0.9, most=1)
    assert [each.name for each in bpy.context.selected_objects] == ["Soft"]
    ranked.ranked_index = 1
    assert bpy.context.selected_objects == [obj]


def test_a_line_up_is_in_order_is_no_shape_and_goes_with_the_ranking(ranked):
    for _ in range(2):
        bpy.ops.softness.line_up()
    bpy.context.view_layer.update()
    spans = [
        [(each.matrix_world @ vertex.co).x for vertex in each.data.vertices] for each in bpy.data.collections[0].objects
    ]
    assert [each.name for each in bpy.data.collections[0].objects] == ["Hard in Line", "Stool in Line", "Soft in Line"]
    assert max(spans[0]) < min(spans[1])
    assert max(spans[1]) < min(spans[2])
    assert len(all_groups(bpy.context)) == 3
    bpy.ops.softness.clear_ranking()
    assert len(bpy.data.objects) == 3
    assert not bpy.data.collections
    assert scales() == {"shape"}


def test_version_1_corrections_and_rankings_still_open():
    bpy.ops.wm.open_mainfile(filepath=str(forms.STORED / "corrections_and_rankings_1.blend"))
    scenes.select(ball := bpy.data.objects["Sphere"])
    bpy.ops.softness.score_rankings()
    assert bpy.context.scene.softness.ndcg_notes == "Sphere, Test: NDCG 1.000 on 2 points"
    top, bottom = where(ball, lambda co: co.z > 0.99), where(ball, lambda co: co.z < -0.99)
    assert [*scores(ball)[top], *scores(ball)[bottom]] == pytest.approx([0.9, 0.1])

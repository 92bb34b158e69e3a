"""A map belongs to the shape at rest: it stays true while that moves, and can be locked."""

import json

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh

from softness.scene.maps.shown import shown_scores, staleness
from softness.scene.shapes.groups import groups_of
from softness.scene.shapes.reading import read_shapes


def change(obj):
    bpy.context.view_layer.update()
    return staleness(bpy.context, groups_of(bpy.context, [obj])[0])


def shown(obj):
    surface, scored = shown_scores(obj, bpy.context.evaluated_depsgraph_get())
    return surface.vertices, scored[0][0]


def keyed(owner, path, first, last):
    for frame, value in ((1, first), (10, last)):
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def by_a_rig(obj):
    rig = scenes.rigged(obj)
    keyed(rig.pose.bones[0], "rotation_quaternion", (1, 0, 0, 0), (0.8, 0.6, 0, 0))


def by_a_shape_key(obj):
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.data.foreach_set("co", 1.5 * scenes.attribute(obj, "position", "vector").ravel() ** 2)
    keyed(key, "value", 0, 1)


def by_a_bend(obj):
    keyed(obj.modifiers.new("Bend", "SIMPLE_DEFORM"), "angle", 0, 2)


def by_a_hook(obj):
    bpy.context.collection.objects.link(empty := bpy.data.objects.new("Handle", None))
    hook = obj.modifiers.new("Hook", "HOOK")
    hook.object = empty
    hook.vertex_indices_set(range(200))
    keyed(empty, "location", (0, 0, 0), (1, 0, 0))


def by_cloth(obj):
    obj.modifiers.new("Cloth", "CLOTH").settings.quality = 1


def by_tumbling(obj):
    keyed(obj, "rotation_euler", (0, 0, 0), (2, 0, 0))


@pytest.mark.parametrize("move", [by_a_rig, by_a_shape_key, by_a_bend, by_a_hook, by_cloth, by_tumbling])
def test_a_map_stays_true_and_on_its_vertices_while_the_shape_moves(stool, move):
    obj, _ = stool
    obj.modifiers.new("Smooth", "SUBSURF").levels = 1
    bpy.ops.softness.paint()
    places, scores = shown(obj)
    move(obj)
    for frame in (1, 2, 3, 4):
        bpy.context.scene.frame_set(frame)
        assert change(obj) is None
    moved, same = shown(obj)
    assert np.abs(trimesh.transform_points(moved, np.array(obj.matrix_world)) - places).max() > 0.01
    assert np.array_equal(same, scores)

    scenes.select(obj)
    if move is not by_tumbling:
        bpy.ops.softness.paint()
        assert shown(obj)[1] == pytest.approx(scores, abs=1e-4)
    obj.modifiers["Smooth"].levels = 0
    assert change(obj) == "Mesh changed"


def test_an_edit_of_a_posed_mesh_makes_its_map_stale_and_dropping_the_rig_does_not(stool):
    obj, _ = stool
    by_a_rig(obj)
    bpy.context.scene.frame_set(10)
    bpy.ops.softness.paint()
    obj.data.vertices[0].co.z += 0.25
    assert change(obj) == "Mesh changed"
    bpy.ops.softness.paint()
    obj.modifiers.clear()
    assert change(obj) is None


def test_a_part_on_a_bone_is_measured_where_it_is_at_rest(stool):
    obj, _ = stool
    by_a_rig(obj)
    hat = scenes.add(forms.box([0.2] * 3, [0, 0, 0.7]), "Hat")
    hat.parent, hat.parent_type, hat.parent_bone = obj.parent, "BONE", obj.parent.data.bones[0].name
    bpy.context.scene.frame_set(1)
    at_rest = np.array(hat.matrix_world)
    bpy.context.scene.frame_set(10)
    (shape,) = read_shapes(bpy.context, groups_of(bpy.context, [obj]))
    assert shape.parts[0].matrix == pytest.approx(at_rest, abs=1e-6)
    assert shape.posed.parts[0].matrix == pytest.approx(np.array(hat.matrix_world), abs=1e-6)
    assert np.abs(np.array(hat.matrix_world) - at_rest).max() > 0.5


def test_a_modifier_that_uses_the_map_does_not_change_it(stool):
    obj, _ = stool
    bpy.ops.softness.make_vertex_groups()
    places, scores = shown(obj)
    obj.modifiers.new("Puff", "DISPLACE").vertex_group = "Softness"
    assert change(obj) is None
    bpy.ops.softness.paint()
    assert change(obj) is None
    assert np.array_equal(shown(obj)[1], scores)
    assert np.abs(shown(obj)[0] - places).max() > 0.1


def test_felt_is_cut_from_the_pose_with_the_map_of_the_rest_shape(tmp_path):
    bar = scenes.add(forms.box([0.09, 0.04, 0.03], [0, 0, 0]).subdivide().subdivide().subdivide(), "Bar")
    along = scenes.attribute(bar, "position", "vector")[:, 0]
    scenes.correct(bar, np.ones(len(along), bool), 1.0 * (along > 0))
    scenes.rigged(bar).pose.bones[0].rotation_quaternion = (0.5**0.5, 0, 0.5**0.5, 0)  # about the world's Z
    bpy.context.scene.softness.use_real_size = True
    bpy.ops.softness.export_felt(directory=str(tmp_path))
    plan = json.loads((tmp_path / "plan.json").read_bytes())
    assert plan["size_mm"] == pytest.approx([40, 90, 30], abs=0.1)
    places, softness = (np.array([spot[key] for spot in plan["feel"]["spots"]]) for key in ("at_mm", "map"))
    assert softness[places[:, 1] > 60].min() > 0.9 > 0.1 > softness[places[:, 1] < 30].max()


def test_a_locked_map_stays_through_edits_and_paints_until_it_is_unlocked(stool):
    obj, soft = stool
    bpy.context.scene.softness.measure = ""
    bpy.ops.softness.lock_map()
    scores = shown(obj)[1]
    obj.scale.z, obj.name = 0.2, "Steel plate"
    obj.data.vertices[0].co.z += 0.1
    assert change(obj) is None
    with pytest.raises(RuntimeError, match="is locked"):
        bpy.ops.softness.set_softness(value=0)
    bpy.ops.softness.paint()
    assert shown(obj)[1] == pytest.approx(scores, abs=1e-6)

    bpy.ops.softness.unlock_map()
    assert change(obj)
    bpy.ops.softness.paint()
    assert np.abs(shown(obj)[1] - scores)[soft].mean() > 0.05

"""The map as vertex groups, and vertex groups as corrections."""

import bpy
import forms
import numpy as np
import pytest
import scenes

from softness.scene.blender.correction_layers import SHARED_LAYER, read_layer
from softness.scene.maps.shown import staleness
from softness.scene.shapes.groups import all_groups

OURS = ["Softness", "Firmness"]


@pytest.fixture
def obj(stool):
    bpy.ops.softness.make_vertex_groups()
    return stool[0]


def weights(obj, name):
    index = obj.vertex_groups[name].index
    return np.array([sum(each.weight for each in vertex.groups if each.group == index) for vertex in obj.data.vertices])


def softness(obj):
    return scenes.attribute(obj, "softness")


def subdivide(obj):
    scenes.pick_where(obj, lambda co: True)
    bpy.ops.mesh.subdivide()


def voxel_remesh(obj):
    obj.data.remesh_voxel_size = 0.04
    bpy.ops.object.voxel_remesh()


def join_into_another(obj):
    scenes.select(obj, scenes.add(forms.box([1, 1, 1]), "Box"))
    bpy.ops.object.join()


EDITS = {
    "join": join_into_another,
    "stretch": lambda obj: setattr(obj.scale, "z", 0.3),
    "label": lambda obj: scenes.label(obj, len(obj.data.vertices) - 1, 0),
    "subdivide": subdivide,
    "decimate": lambda obj: scenes.apply_modifier(obj, "DECIMATE", ratio=0.5),
    "remesh": lambda obj: scenes.apply_modifier(obj, "REMESH", voxel_size=0.04),
    "voxel remesh": voxel_remesh,
}


@pytest.mark.parametrize("edit", EDITS)
def test_our_groups_follow_every_paint(obj, edit):
    EDITS[edit](obj)
    obj = bpy.context.object
    bpy.ops.softness.paint()
    assert weights(obj, "Softness") == pytest.approx(softness(obj), abs=2e-4)
    assert weights(obj, "Firmness") == pytest.approx(1 - softness(obj), abs=2e-4)
    bpy.ops.softness.make_vertex_groups()
    assert obj.vertex_groups.keys() == OURS


def test_a_touch_up_stays_while_the_rest_follows(obj):
    obj.vertex_groups["Softness"].add([0], 0.123, "REPLACE")
    obj.scale.z = 0.3
    bpy.ops.softness.make_vertex_groups()
    assert obj.vertex_groups.keys() == OURS
    assert weights(obj, "Softness") == pytest.approx([0.123, *softness(obj)[1:]], abs=2e-4)


def test_a_group_that_the_artist_has_repainted_or_made_is_left_alone(obj):
    obj.vertex_groups["Softness"].add(range(len(obj.data.vertices)), 0.123, "REPLACE")
    bpy.ops.softness.make_vertex_groups()
    assert weights(obj, "Softness") == pytest.approx(0.123)
    assert weights(obj, "Softness.001") == pytest.approx(softness(obj), abs=2e-4)


@pytest.mark.parametrize(("name", "expected"), [("Softness", 0.4), ("Firmness", 0.6)])
def test_only_touched_up_weights_become_corrections(obj, name, expected):
    with pytest.raises(RuntimeError, match="with a weight of yours"):
        bpy.ops.softness.softness_from_group(group=name)
    obj.vertex_groups[name].add([3, 4], 0.4, "REPLACE")
    bpy.ops.softness.softness_from_group(group=name)
    assert np.flatnonzero(read_layer(obj.data, SHARED_LAYER)[:, 1]).tolist() == [3, 4]
    assert weights(obj, "Softness")[3:5] == pytest.approx(expected, abs=2e-3)
    bpy.ops.softness.clear_corrections()
    assert weights(obj, "Softness") == pytest.approx(softness(obj), abs=2e-4)


def test_the_artists_own_group_gives_all_its_members_softness(obj):
    bpy.context.scene.softness.measure = ""
    bpy.ops.softness.paint()
    before, group = scenes.attribute(obj, "softness_score"), obj.vertex_groups.new(name="Mine")
    obj.shape_key_add()
    with pytest.raises(RuntimeError, match='No vertex of Stool is in a group called "Mine"'):
        bpy.ops.softness.softness_from_group()
    group.add([3, 4], 0.625, "REPLACE"), group.add([5], 0, "REPLACE")
    bpy.ops.softness.softness_from_group()
    before[3:6] = 0.625, 0.625, 0
    assert np.array_equal(scenes.attribute(obj, "softness_score"), before)


def test_a_modifier_that_uses_our_group_does_not_keep_the_map_stale(obj):
    displace = obj.modifiers.new("Puff", "DISPLACE")
    displace.vertex_group, displace.strength = "Softness", 0.1
    bpy.ops.softness.use_material()
    assert not staleness(bpy.context, all_groups(bpy.context)[0])


def test_weights_that_are_locked_or_were_painted_after_a_remesh_stay(obj):
    obj.vertex_groups["Firmness"].lock_weight = True
    locked, obj.scale.z = weights(obj, "Firmness"), 0.3
    bpy.ops.softness.paint()
    assert np.array_equal(weights(obj, "Firmness"), locked)
    EDITS["remesh"](obj)
    obj.vertex_groups["Softness"].add([0], 0.123, "REPLACE")
    bpy.ops.softness.paint()
    assert weights(obj, "Softness")[0] == pytest.approx(0.123)


def test_painting_leaves_no_data_behind(obj):
    obj.shape_key_add()
    bpy.ops.softness.paint()
    assert [len(each) for each in (bpy.data.shape_keys, bpy.data.meshes, bpy.data.objects, bpy.data.scenes)] == [1] * 4

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scenes import apply_modifier, step

from softness.scene.labels import notices
from softness.scene.shapes import groups

mesh_ops = bpy.ops.mesh


def labelled(mesh, count=25):
    """Vertices are shared between pairs, and pairs are often neighbours, as an artist's are."""
    obj = scenes.add(mesh, "Shape")
    random = np.random.default_rng(0)
    vertices = random.choice(len(mesh.vertices), count, replace=False).tolist()
    for index, vertex in enumerate(vertices):
        scenes.label(obj, vertex, vertices[index - 1], ("A", "B", "SAME")[index % 3])
    scenes.mode("OBJECT")
    bpy.ops.ed.undo_push()
    return obj


def off_centre_ball():
    return trimesh.creation.icosphere(3).apply_translation([2, 0, 0])


def in_edit_mode(operator, where=lambda co: True, **options):
    def edit(obj):
        scenes.pick_where(obj, where)
        bpy.ops.ed.undo_push()
        step(operator, **options)

    return edit


def assert_in_place(before, tolerance=1e-5):
    after = scenes.label_ends()
    assert after.keys() == before.keys()
    assert before
    for pair, (answer, ends) in before.items():
        assert after[pair][0] == answer
        assert np.linalg.norm(after[pair][1] - ends, axis=1).max() <= tolerance
    assert not notices.notices()


def voxel_remesh(obj):
    scenes.select(obj)
    obj.data.remesh_voxel_size = 0.12
    step(bpy.ops.object.voxel_remesh)


def separate_and_join(obj):
    in_edit_mode(mesh_ops.separate, lambda co: co.z > 0)(obj)
    scenes.select(*bpy.data.objects)
    step(bpy.ops.object.join)


def join_into_another(obj):
    other = scenes.add(forms.box([1, 1, 1]), "Other")
    other.location, other.rotation_euler = (0, 9, 0), (1, 0, 0)
    scenes.select(obj, other)
    step(bpy.ops.object.join)


AWAY = {"TRANSFORM_OT_translate": {"value": (0, 0, 5)}}
KEEPING = {
    "subdivide": in_edit_mode(mesh_ops.subdivide),
    "extrude": in_edit_mode(mesh_ops.extrude_vertices_move, **AWAY),
    "duplicate": in_edit_mode(mesh_ops.duplicate_move, **AWAY),
    "sort": in_edit_mode(mesh_ops.sort_elements, type="RANDOMIZE", elements={"VERT"}),
    "split edges": in_edit_mode(mesh_ops.edge_split),
    "mirror": lambda obj: apply_modifier(obj, "MIRROR"),
    "separate": in_edit_mode(mesh_ops.separate, lambda co: co.z > 0),
    "separate and join": separate_and_join,
    "join into another": join_into_another,
}
REPLACING = {
    "merge": in_edit_mode(mesh_ops.remove_doubles, threshold=0.145),
    "decimate": lambda obj: apply_modifier(obj, "DECIMATE", ratio=0.2),
    "decimate in edit mode": in_edit_mode(mesh_ops.decimate, ratio=0.3),
    "remesh": lambda obj: apply_modifier(obj, "REMESH", voxel_size=0.1),
    "voxel remesh": voxel_remesh,
}


@pytest.mark.parametrize("edit", KEEPING)
def test_labels_stay_on_their_vertices(edit):
    obj = labelled(off_centre_ball())
    before = scenes.label_ends()
    KEEPING[edit](obj)
    assert_in_place(before)


@pytest.mark.parametrize("edit", REPLACING)
def test_labels_move_to_the_same_spot_also_through_undo_and_redo(edit):
    obj = labelled(off_centre_ball())
    before, vertices = scenes.label_ends(), len(obj.data.vertices)
    REPLACING[edit](obj)
    assert_in_place(before, 0.15)
    assert len(obj.data.vertices) != vertices
    bpy.ops.ed.undo()
    assert_in_place(before)
    bpy.ops.ed.redo()
    assert_in_place(before, 0.15)


def test_merging_seams_loses_nothing():
    mesh = off_centre_ball()
    mesh.unmerge_vertices()
    obj = labelled(mesh)
    before = scenes.label_ends()
    in_edit_mode(mesh_ops.remove_doubles)(obj)
    assert_in_place(before)


def test_a_label_keeps_its_spot_where_no_vertex_is_left():
    obj = labelled(forms.box([2, 2, 2]).subdivide().subdivide())
    before = scenes.label_ends()
    apply_modifier(obj, "DECIMATE", decimate_type="DISSOLVE")
    assert len(obj.data.vertices) == 8
    assert_in_place(before, 0.02)
    in_edit_mode(bpy.ops.transform.resize, value=(3, 3, 3))(obj)
    assert_in_place({pair: (answer, 3 * ends) for pair, (answer, ends) in before.items()}, 0.06)


def test_labels_follow_a_move_and_are_found_there_after_a_remesh():
    obj = labelled(off_centre_ball())
    before = scenes.label_ends()
    in_edit_mode(bpy.ops.transform.translate, value=(0, 0, 0.5))(obj)
    REPLACING["remesh"](obj)
    assert_in_place({pair: (answer, ends + np.array([0, 0, 0.5])) for pair, (answer, ends) in before.items()}, 0.05)


def test_labels_of_a_deleted_blanket_do_not_land_on_the_mattress():
    blanket, mattress = (forms.box(size, [0, 0, z]).subdivide() for size, z in [([2, 2, 0.002], 0.503), ([2, 2, 1], 0)])
    bed = scenes.add(blanket + mattress, "Bed")
    for a, b in [(0, 30), (1, 2), (30, 31)]:
        scenes.label(bed, a, b)
    before = scenes.label_ends()
    in_edit_mode(mesh_ops.delete, lambda co: co.z > 0.501)(bed)
    assert list(scenes.label_ends()) == list(before)[2:]
    assert notices.notices()[0].startswith("2 labels went")
    bpy.ops.ed.undo()
    assert_in_place(before)
    bpy.ops.ed.redo()
    assert notices.notices()[0].startswith("2 labels went")
    bpy.ops.softness.dismiss_lost()
    assert not notices.notices()


def test_a_pair_merged_into_one_vertex_is_reported_as_gone():
    obj = scenes.add(off_centre_ball(), "Ball")
    scenes.label(obj, *obj.data.edges[0].vertices)
    bpy.ops.transform.resize(value=(0, 0, 0))
    mesh_ops.remove_doubles()
    assert not scenes.all_labels()
    assert notices.notices()[0].startswith("1 label went")


def test_each_label_is_one_undo_step():
    obj = scenes.add(off_centre_ball(), "Ball")
    for a in (1, 2):
        scenes.pick((obj, a), (obj, 9))
        bpy.ops.ed.undo_push()
        step(bpy.ops.softness.label, answer="A")
    step(bpy.ops.softness.delete_labels)
    counts = []
    for move in [bpy.ops.ed.undo] * 4 + [bpy.ops.ed.redo] * 4:
        move()
        counts.append(len(scenes.all_labels()))
    assert counts == [2, 1, 1, 0, 1, 1, 2, 0]
    assert not notices.notices()


def test_undoing_a_label_keeps_those_that_an_earlier_edit_moved():
    obj = labelled(off_centre_ball())
    before = scenes.label_ends()
    REPLACING["decimate in edit mode"](obj)
    scenes.pick((obj, 0), (obj, 1))
    step(bpy.ops.softness.label, answer="A")
    bpy.ops.ed.undo()
    assert_in_place(before, 0.15)


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicates_labels_count_once(linked):
    obj = labelled(off_centre_ball())
    before = scenes.label_ends()
    bpy.ops.object.duplicate_move(OBJECT_OT_duplicate={"linked": linked}, **AWAY)
    assert len(scenes.all_labels()) == len(before)
    scenes.select(bpy.context.object, obj)
    bpy.ops.object.join()
    assert_in_place(before)


def test_separated_pieces_stay_one_shape_and_their_duplicates_are_another():
    obj = labelled(off_centre_ball())
    KEEPING["separate"](obj)
    scenes.select(*bpy.data.objects)
    bpy.ops.object.duplicate()
    assert [len(group.objects) for group in groups.all_groups(bpy.context)] == [2, 2]


def test_a_shape_and_its_duplicate_stay_two_when_edited_together():
    obj = labelled(off_centre_ball())
    before = scenes.label_ends()
    bpy.ops.object.duplicate_move(**AWAY)
    for each, ratio in [(obj, 0.2), (bpy.context.object, 0.6)]:
        each.modifiers.new("Decimate", "DECIMATE").ratio = ratio
    scenes.select(*bpy.data.objects)
    bpy.ops.object.convert()
    assert len(groups.all_groups(bpy.context)) == 2
    assert_in_place(before, 0.15)


def test_a_correction_or_deletion_reaches_the_duplicate():
    obj = scenes.add(off_centre_ball(), "Ball")
    scenes.label(obj, 1, 2, "A")
    scenes.mode("OBJECT")
    bpy.ops.object.duplicate()
    scenes.label(bpy.context.object, 2, 1, "A")
    (label,) = scenes.all_labels()
    assert (label.a.part, label.a.spot.vertex, label.answer.name) == ("Ball", 1, "B")
    bpy.ops.softness.delete_label(pair=str(label.id))
    assert not scenes.all_labels()


def test_labels_between_objects_are_reported_when_one_is_parted_or_deleted():
    ball, cube = scenes.add(off_centre_ball(), "Ball"), scenes.add(forms.box([1, 1, 1]), "Cube")
    cube.parent = ball
    scenes.pick((cube, 2), (ball, 5))
    bpy.ops.softness.label(answer="A")
    cube.parent = None
    assert notices.notices() == ["Not used until their objects are one shape again: 1 label"]
    scenes.select(cube)
    bpy.ops.object.delete()
    assert notices.notices() == ["1 label went with the surface that an edit removed"]
    bpy.ops.softness.dismiss_lost()
    assert not notices.notices()


def test_an_export_from_before_an_edit_adds_nothing(tmp_path):
    obj = labelled(off_centre_ball())
    bpy.ops.softness.export_labels(filepath=str(tmp_path / "labels.csv"))
    apply_modifier(obj, "DECIMATE", ratio=0.5)
    bpy.ops.softness.import_labels(filepath=str(tmp_path / "labels.csv"))
    assert len(scenes.all_labels()) == 25


def test_labels_survive_saving_in_edit_mode_and_an_edit_after_reloading(tmp_path):
    obj = labelled(off_centre_ball())
    scenes.label(obj, 1, 2)
    before = scenes.label_ends()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert_in_place(before)
    REPLACING["remesh"](bpy.data.objects["Shape"])
    assert_in_place(before, 0.05)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(["subdivide", "sort", "mirror", "separate and join", "decimate", "remesh"]),
        min_size=2,
        max_size=3,
    )
)
def test_any_run_of_edits_keeps_every_label_near_its_spot(edits):
    bpy.ops.wm.read_homefile(use_empty=True)
    labelled(off_centre_ball(), 8)
    before = scenes.label_ends()
    for edit in dict.fromkeys(edits):
        (KEEPING | REPLACING)[edit](bpy.context.object)
    assert_in_place(before, 0.2)

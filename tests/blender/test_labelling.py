"""Recording, listing, deleting, exporting and importing labels."""

import csv

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh

from softness.core.labels.pairs import Answer
from softness.scene.labels import selection


@pytest.fixture
def ball():
    return scenes.add(trimesh.creation.icosphere(2), "Ball")


def recorded():
    return [(label.a.spot.vertex, label.b.spot.vertex, label.answer) for label in scenes.all_labels()]


def test_a_is_the_vertex_that_was_selected_first(ball):
    scenes.label(ball, 30, 4, "A")
    scenes.label(ball, 4, 9, "B")
    scenes.label(ball, 9, 30, "SAME")
    assert recorded() == [(30, 4, Answer.A), (4, 9, Answer.B), (9, 30, Answer.SAME)]


def test_box_selection_records_what_the_markers_show(ball):
    scenes.pick((ball, 30), (ball, 4), by_box=True)
    a, b = selection.picked_pair(bpy.context)
    bpy.ops.softness.label(answer="B")
    assert recorded() == [(a.vertex, b.vertex, Answer.B)] == [(4, 30, Answer.B)]


def test_a_box_around_two_points_of_a_seam_is_a_pair():
    mesh = forms.box([1, 1, 1])
    mesh.unmerge_vertices()
    cube = scenes.add(mesh, "Cube")
    scenes.pick_where(cube, lambda co: co.x > 0 and co.y > 0)
    bpy.ops.softness.label(answer="A")
    ((_, ends),) = scenes.label_ends().values()
    assert sorted(ends[:, 2]) == [-0.5, 0.5]


def test_answering_again_replaces_the_answer(ball):
    scenes.label(ball, 1, 2, "A")
    scenes.label(ball, 2, 1, "SAME")
    assert recorded() == [(1, 2, Answer.SAME)]


@pytest.mark.parametrize("vertices", [[1], [1, 2, 3]])
def test_other_than_two_vertices_is_refused(ball, vertices):
    scenes.pick(*((ball, vertex) for vertex in vertices))
    with pytest.raises(RuntimeError, match=f"{len(vertices)} selected"):
        bpy.ops.softness.label(answer="A")


def test_a_pair_across_two_objects_needs_them_to_be_one_shape(ball):
    cube = scenes.add(forms.box([1, 1, 1], [3, 0, 0]), "Cube")
    scenes.pick((cube, 2), (ball, 5))
    with pytest.raises(RuntimeError, match="separate shapes"):
        bpy.ops.softness.label(answer="A")
    bpy.ops.softness.join_shapes()
    bpy.ops.softness.label(answer="A")
    (label,) = scenes.all_labels()
    assert (label.a.part, label.a.spot.vertex, label.b.part, label.b.spot.vertex) == ("Cube", 2, "Ball", 5)
    bpy.ops.softness.split_shapes()
    assert not scenes.all_labels()
    bpy.ops.softness.join_shapes()
    assert scenes.all_labels() == [label]


def test_selecting_and_deleting_from_the_list(ball):
    for a in (7, 8, 9):
        scenes.label(ball, a, 1)
    scenes.mode("OBJECT")
    pair = str(scenes.all_labels()[1].id)
    bpy.ops.softness.select_label(pair=pair)
    assert [end.vertex for end in selection.picked_pair(bpy.context)] == [8, 1]
    bpy.ops.softness.delete_label(pair=pair)
    scenes.mode("OBJECT")
    assert [a for a, _, _ in recorded()] == [7, 9]
    bpy.ops.softness.delete_labels()
    assert not recorded()


def test_export_then_import_keeps_everything_and_counts_nothing_twice(ball, tmp_path):
    path = str(tmp_path / "étiquettes 1.csv")
    bpy.context.scene.softness.rater = "=second"
    scenes.label(ball, 30, 4, "B")
    scenes.label(ball, 4, 9, "SAME")
    bpy.ops.softness.export_labels(filepath=path)
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        first = next(csv.DictReader(file))
    assert [first[key] for key in ("shape", "vertex_a", "vertex_b", "answer", "object_a")] == [
        "Ball",
        "30",
        "4",
        "b",
        "Ball",
    ]
    before = recorded()
    bpy.ops.softness.import_labels(filepath=path)
    assert recorded() == before
    bpy.ops.softness.delete_labels()
    bpy.ops.softness.import_labels(filepath=path)
    assert recorded() == before
    assert {label.rater for label in scenes.all_labels()} == {"=second"}


@pytest.mark.parametrize(
    ("suffix", "export", "read"),
    [("glb", "export_scene.gltf", "import_scene.gltf"), ("obj", "wm.obj_export", "wm.obj_import")],
)
def test_labels_find_their_places_after_a_round_trip(ball, tmp_path, suffix, export, read):
    cube = scenes.add(forms.box([1, 1, 1]), "Cube")
    cube.parent, cube.location, ball.scale, ball.rotation_euler = ball, (3, 0, 0), (1, 2, 3), (0.3, 0, 1)
    scenes.label(ball, 30, 4)
    scenes.pick((cube, 2), (ball, 5))
    bpy.ops.softness.label(answer="B")
    scenes.mode("OBJECT")
    before = sorted(scenes.label_ends().values(), key=lambda found: found[0])
    bpy.ops.softness.export_labels(filepath=str(tmp_path / "labels.csv"))
    eval(f"bpy.ops.{export}")(filepath=str(tmp_path / f"trip.{suffix}"))
    bpy.ops.wm.read_homefile(use_empty=True)
    eval(f"bpy.ops.{read}")(filepath=str(tmp_path / f"trip.{suffix}"))
    if suffix == "obj":  # It has no hierarchy.
        bpy.ops.softness.join_shapes()
    bpy.ops.softness.import_labels(filepath=str(tmp_path / "labels.csv"))
    after = sorted(scenes.label_ends().values(), key=lambda found: found[0])
    assert np.allclose([ends for _, ends in after], [ends for _, ends in before], atol=1e-4)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Ball,1,2,a\nBall,1,9999,a", "line 3: there is no vertex 9999"),
        ("Sofa,1,2,a", "labels for Sofa, but none for Ball"),
        ("\n".join(f"Ball,0,{b},a" for b in range(1, 140)), "the most is 128"),
    ],
)
def test_a_bad_file_imports_nothing(ball, tmp_path, rows, message):
    (tmp_path / "bad.csv").write_text(f"shape,vertex_a,vertex_b,answer\n{rows}")
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.softness.import_labels(filepath=str(tmp_path / "bad.csv"))
    assert not recorded()


def test_a_mirrored_symmetric_mesh_keeps_a_and_b_apart(tmp_path):
    cube = scenes.add(forms.box([2, 2, 2]), "Cube")
    cube.scale.z = -1
    scenes.label(cube, 0, 1)
    scenes.mode("OBJECT")
    bpy.ops.softness.export_labels(filepath=str(tmp_path / "labels.csv"))
    bpy.ops.softness.delete_labels()
    bpy.ops.object.transform_apply()
    bpy.ops.softness.import_labels(filepath=str(tmp_path / "labels.csv"))
    assert recorded() == [(0, 1, Answer.A)]


def test_version_1_labels_still_open():
    bpy.ops.wm.open_mainfile(filepath=str(forms.STORED / "labels_1.blend"))
    assert recorded() == [(30, 4, Answer.A), (4, 9, Answer.B), (2, 5, Answer.SAME)]
    assert [(label.a.part, label.rater) for label in scenes.all_labels()][1:] == [
        ("Ball", "artist"),
        ("Cube", "second"),
    ]
    del bpy.data.objects["Ball"].data["softness_labels"]  # The attributes alone hold them too.
    assert len(recorded()) == 3

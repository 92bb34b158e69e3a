"""A teaching session without its window, and the correction in paint(), the command and the felt."""

import json
from pathlib import Path

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh

from softness.cli.main import main
from softness.core.errors import SoftnessError
from softness.core.labels.pairs import Answer
from softness.core.measures.model_file import read_model
from softness.scene.jobs.job import run_to_end
from softness.scene.maps import maps
from softness.scene.shapes import groups
from softness.scene.shapes.selected import selected_groups
from softness.scene.teaching import conflicts
from softness.scene.teaching.session import Point, TeachingSession, start_session


@pytest.fixture
def obj():
    return scenes.add(forms.stool(99)[0], "Stool")


def begin():
    return run_to_end(start_session(bpy.context, selected_groups(bpy.context)[0]))


def answer_lower_is_softer(session, count, up=2):
    for _ in range(count):
        session.offer()
        gap = session.points[1].position[up] - session.points[0].position[up]
        session.answer(Answer.SAME if abs(gap) < 0.05 else Answer.A if gap > 0 else Answer.B)
    session.store_answer()


@pytest.mark.parametrize("kind", [None, "SUBSURF"])
def test_the_live_map_is_what_paint_then_gives(obj, kind):
    obj.scale, obj.rotation_euler.x, bpy.context.scene.softness.up_axis = (-1, 2, 1), -np.pi / 2, "Y"
    if kind:
        obj.modifiers.new(kind, kind)
    session = begin()
    before = session.painting.stored[0][0]
    answer_lower_is_softer(session, 12, up=1)
    live = session.painting.stored[0][0]
    heights = [vertex.co.z for vertex in obj.data.vertices]
    assert np.corrcoef(before, heights)[0, 1] > 0.5
    assert np.corrcoef(live, heights)[0, 1] < -0.5
    session.store_map(bpy.context)
    assert np.array_equal(scenes.attribute(obj, "softness_score"), live)
    assert len(scenes.all_labels()) == 12
    bpy.ops.softness.paint()
    assert np.allclose(scenes.attribute(obj, "softness_score"), live, atol=1e-5)


def test_back_takes_back_the_label_and_the_map_and_asks_again(obj):
    session = begin()
    before = session.painting.whole
    session.offer()
    asked = session.points
    session.answer(Answer.B)
    session.offer()
    session.back()
    assert session.points is asked
    assert not scenes.all_labels()
    assert np.array_equal(session.painting.whole, before)
    with pytest.raises(SoftnessError, match="no answer"):
        session.back()


def test_clicks_between_vertices_are_stored_where_they_were():
    scenes.add(forms.box([2, 2, 2]), "Cube")
    session, up = begin(), np.array([0, 0, 1.0])
    session.pick(Point(np.array([0.3, -0.2, 1]), up))
    with pytest.raises(SoftnessError, match="second point"):
        session.answer(Answer.A)
    session.pick(Point(np.array([-0.6, 0.5, 1]), up))
    session.answer(Answer.A)
    session.store_answer()
    ((_, ends),) = scenes.label_ends().values()
    assert np.allclose(ends, [[0.3, -0.2, 1], [-0.6, 0.5, 1]], atol=0.02)


def test_only_points_that_a_label_can_hold_are_offered(obj):
    obj.modifiers.new("Row", "ARRAY").count = 3
    session = begin()
    for _ in range(5):
        session.offer()
        assert all(point.position[0] < 0.8 for point in session.points)
        assert len(session.points) == 2
    obj.modifiers.clear()
    bpy.context.view_layer.update()
    assert not session.is_on_same_shape()


def test_teaching_keeps_the_scale_that_a_shape_shares(obj):
    bpy.context.scene.softness.scale = "SELECTION"
    crate = scenes.add(forms.box([1, 1, 1]), "Crate")
    scenes.select(obj, crate)
    bpy.ops.softness.paint()
    colours = scenes.map_colours(crate)
    scenes.select(crate)
    begin().store_map(bpy.context)
    assert np.array_equal(scenes.map_colours(crate), colours)


def test_a_session_notices_that_its_shape_has_changed_and_stores_no_map(obj):
    session = begin()
    assert session.is_on_same_shape()
    obj.data.vertices[0].co.z += 1
    session.store_map(bpy.context)
    assert not session.is_on_same_shape()
    assert not maps.is_painted(obj.data)
    bpy.data.objects.remove(obj)
    assert not session.is_on_same_shape()
    assert TeachingSession.active is None


def test_contradictions_and_cycles_are_found(obj):
    # Two loose vertices right beside 30 and 250, so that no map can tell them from those.
    obj.data.vertices.add(2)
    for twin, original in [(-2, 30), (-1, 250)]:
        obj.data.vertices[twin].co = obj.data.vertices[original].co * 1.001
    last = len(obj.data.vertices) - 1
    for a, b in [(0, 170), (170, 200), (200, 0)]:
        scenes.label(obj, a, b)
    for rater in "wxyz":
        bpy.context.scene.softness.rater = rater
        scenes.label(obj, 30, 250)
    scenes.label(obj, last, last - 1)
    bpy.ops.softness.paint()
    found = scenes.all_labels()
    by_id = conflicts.conflicts_of(groups.all_groups(bpy.context)[0], found)
    assert [by_id.get(label.id) for label in found] == [conflicts.CYCLE] * 3 + [None] * 4 + [conflicts.CONTRADICTED]


def test_the_command_and_the_felt_follow_the_same_labels(obj, tmp_path):
    def hardest_class_area():
        bpy.ops.softness.export_felt(directory=str(tmp_path))
        return max(layer["class_areas_mm2"][0] for layer in json.loads((tmp_path / "plan.json").read_text())["layers"])

    bpy.context.scene.softness.use_real_size, bpy.context.scene.softness.thickness = False, 10
    hard_before = hardest_class_area()
    answer_lower_is_softer(begin(), 12)
    assert hardest_class_area() > hard_before + 3000
    bpy.ops.softness.paint()
    expected = scenes.attribute(obj, "softness_score")
    bpy.ops.softness.export_labels(filepath=str(tmp_path / "labels.csv"))
    bpy.ops.wm.ply_export(filepath=str(tmp_path / "Stool.ply"))
    assert (
        main(["paint", f"{tmp_path}/Stool.ply", "--labels", f"{tmp_path}/labels.csv", "--out", f"{tmp_path}/out"]) == 0
    )
    painted = trimesh.load(tmp_path / "out/Stool.ply", process=False).metadata["_ply_raw"]["vertex"]["data"]
    assert np.corrcoef(np.sort(painted["softness_score"]), np.sort(expected))[0, 1] > 0.999


def test_a_personal_measure_is_kept_by_name_across_files(obj, tmp_path):
    answer_lower_is_softer(begin(), 10)
    bpy.context.scene.softness.personal_name = "Upside down"
    bpy.ops.softness.train(measure="PERSONAL")
    bpy.ops.wm.read_homefile(use_empty=True)
    settings = bpy.context.scene.softness
    scenes.label(scenes.add(forms.stool(5)[0], "Second"), 200, 0)
    settings.personal_name = "Upside down"
    bpy.ops.softness.train(measure="PERSONAL")
    assert settings.report.startswith("Upside down (personal)\nLearned from 11 labels on 2 shapes")

    mesh, soft = forms.stool(6)
    never_labelled = scenes.add(mesh, "Third")
    bpy.ops.softness.save_measure(filepath=str(tmp_path / "shared.safetensors"))
    leads = []
    for choice in ({"filepath": str(tmp_path / "shared.safetensors")}, {"bundled": True}):
        bpy.ops.softness.use_measure(**choice)
        bpy.ops.softness.paint()
        scores = scenes.attribute(never_labelled, "softness_score")
        leads.append(scores[soft].mean() - scores[~soft].mean())
    assert leads[0] < 0 < leads[1]


def test_a_personal_measures_name_cannot_be_a_path(obj):
    scenes.label(obj, 200, 0)
    bpy.context.scene.softness.personal_name = "../elsewhere"
    with pytest.raises(RuntimeError, match="Name the personal measure"):
        bpy.ops.softness.train(measure="PERSONAL")


def test_a_personal_measure_forgets_labels_that_are_deleted_or_undone(obj, tmp_path):
    def learn(name):
        bpy.context.scene.softness.personal_name = name
        bpy.ops.softness.train(measure="PERSONAL")
        return read_model(Path(bpy.context.scene.softness.measure))[0]

    scenes.label(obj, 200, 0)
    only_the_first = learn("Control")
    scenes.label(obj, 210, 5)
    scenes.pick((obj, 220), (obj, 9))
    bpy.ops.ed.undo_push()
    scenes.step(bpy.ops.softness.label, answer="A")
    bpy.context.scene.softness.personal_name = "Forgetful"
    bpy.ops.softness.train(measure="PERSONAL")
    bpy.ops.ed.undo()
    bpy.ops.softness.delete_label(pair=str(scenes.all_labels()[1].id))
    forgetful = learn("Forgetful")
    assert forgetful.remembered_pairs == 1
    assert forgetful.weights["taste"] == pytest.approx(only_the_first.weights["taste"], abs=1e-5)

    bpy.ops.softness.delete_labels()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert learn("Forgetful").remembered_pairs == 0
    bpy.ops.softness.paint()
    assert np.isfinite(scenes.attribute(bpy.context.object, "softness_score")).all()

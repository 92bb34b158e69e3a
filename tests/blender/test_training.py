from pathlib import Path

import bpy
import forms
import numpy as np
import pytest
import scenes

from softness.core.labels.pairs import Answer
from softness.core.measures.kinds import KINDS
from softness.core.measures.model_file import read_model
from softness.scene.labels.files import training_set


def write_csv(path, pairs):
    rows = (f"Stool,{a},{b},{Answer(answer).name}" for a, b, answer in pairs)
    path.write_text("\n".join(["shape,vertex_a,vertex_b,answer", *rows]))
    return str(path)


def active_report():
    return read_model(Path(bpy.context.scene.softness.measure))[1]


@pytest.mark.parametrize("kind", KINDS)
def test_label_train_paint(stool, kind):
    obj, soft = stool
    for a, b, answer in forms.stool_pairs(soft).tolist():
        scenes.label(obj, a, b, Answer(answer).name)
    if not KINDS[kind].can_train:
        with pytest.raises(RuntimeError, match="needs torch"):
            bpy.ops.softness.train(measure=kind.upper())
        return
    bpy.ops.softness.train(measure=kind.upper())
    assert obj.mode == "EDIT"
    assert "that it did not train on" in bpy.context.scene.softness.report
    assert read_model(Path(bpy.context.scene.softness.measure))[0].kind == kind
    bpy.ops.softness.paint()
    softness = scenes.attribute(obj, "softness")
    assert softness[soft].mean() > softness[~soft].mean() + 0.3


def test_labels_come_from_the_file_a_csv_or_both_and_more_can_be_added(stool, tmp_path):
    (obj, _), settings = stool, bpy.context.scene.softness
    scenes.label(obj, 0, 200)
    bpy.ops.softness.train(measure="LINEAR")
    first = Path(settings.measure)
    settings.labels_csv = write_csv(tmp_path / "more.csv", [(200, 0, Answer.B), (1, 201, Answer.A)])
    scenes.label(obj, 2, 202)
    bpy.ops.softness.train(measure="LINEAR")
    assert active_report().pairs == 3  # One is in both.
    settings.use_file_labels = False
    bpy.ops.softness.train(measure="LINEAR")
    assert active_report().pairs == 2
    assert len(scenes.all_labels()) == 2
    assert read_model(first)[1].pairs == 1


def test_labels_are_carried_through_a_pose_and_a_subdivision(stool):
    obj, _ = stool
    scenes.label(obj, 0, 200)
    scenes.mode("OBJECT")
    rest = training_set(bpy.context, True, None)[0][0].ends
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.data.foreach_set("co", (np.array([vertex.co for vertex in obj.data.vertices]) * [1, -1, 2]).ravel())
    key.value = 1
    obj.modifiers.new("Subdivide", "SUBSURF").subdivision_type = "SIMPLE"
    assert np.allclose(training_set(bpy.context, True, None)[0][0].ends, rest * [1, -1, 2], atol=1e-5)
    assert not obj.add_rest_position_attribute


def test_training_without_labels_says_so_and_keeps_the_measure(stool):
    before = bpy.context.scene.softness.measure
    with pytest.raises(RuntimeError, match="no labels"):
        bpy.ops.softness.train(measure="LINEAR")
    assert bpy.context.scene.softness.measure == before

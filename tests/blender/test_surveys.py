"""Surveys and rankings of points, from the scene and the command."""

import json
import shutil

import bpy
import forms
import numpy as np
import pytest
import scenes
from surveys import controls_in, page_file

from softness.cli.main import main
from softness.core.surveys.survey import read_survey


def answered(folder):
    survey = read_survey(folder)
    return page_file(folder.parent / "ann.json", survey, "Ann", [*survey.qualifying, *survey.batches[0]])


def test_a_survey_needs_labels_for_its_controls(tmp_path):
    bpy.ops.wm.ply_import(filepath=str(forms.SOFA))
    with pytest.raises(RuntimeError, match="needs 5 of your own labels"):
        bpy.ops.softness.export_survey(directory=str(tmp_path / "survey"))


def test_a_surveys_answers_train_a_measure_apart_from_the_artists_labels(tmp_path):
    bpy.ops.wm.ply_import(filepath=str(forms.SOFA))
    sofa, settings = bpy.context.object, bpy.context.scene.softness
    bpy.ops.softness.import_labels(filepath=str(forms.SOFA_LABELS))
    own = len(scenes.all_labels())
    bpy.ops.softness.export_survey(directory=str(tmp_path / "survey"), batches=1)
    sofa.location.x = 3
    bpy.ops.softness.import_answers(filepath=str(answered(tmp_path / "survey")))
    assert "45 labels" in settings.survey_notes
    assert "changed" not in settings.survey_notes
    sofa.data.vertices[0].co.z += 0.1
    bpy.ops.softness.tally_answers()
    assert "sofa has changed since the export" in settings.survey_notes
    assert len(scenes.all_labels()) == own

    settings.use_file_labels, settings.use_survey_labels = False, True
    bpy.ops.softness.train(measure="LINEAR")
    bpy.ops.softness.evaluate_on_survey()
    assert "45 labels" in settings.report
    assert "of 45 A/B answers" in settings.survey_notes
    assert "flatters" in settings.survey_notes


def test_turk_needs_an_https_address(tmp_path):
    settings = bpy.context.scene.softness
    settings.survey_folder = str(shutil.copytree(forms.STORED / "survey_1", tmp_path / "survey"))
    settings.base_url = "example.org/pictures"
    with pytest.raises(RuntimeError, match="not the https:// address"):
        bpy.ops.softness.export_turk()


def test_the_command_makes_a_survey_and_evaluates_on_its_labels(tmp_path, capfd):
    (mesh := tmp_path / "sofa.ply").write_bytes(forms.SOFA.read_bytes())
    folder = tmp_path / "survey"

    def softness(*arguments):
        assert main([str(each) for each in arguments]) == 0
        return capfd.readouterr()

    softness("survey", "make", mesh, "--labels", forms.SOFA_LABELS, "--batches", 1, "--out", folder)
    softness("survey", "turk", folder, "--base-url", "https://example.org/p")
    assert "changed" not in softness("survey", "import", folder, answered(folder)).err
    figures = json.loads(
        softness("evaluate", "--shapes", folder / "shapes", "--labels", folder / "labels.csv", "--json").out
    )
    assert figures["ordered_pairs"] == 45
    assert (folder / "turk/batches.csv").exists()
    (project := tmp_path / "moved").mkdir()
    mesh, folder = mesh.rename(project / mesh.name), folder.rename(project / folder.name)
    mesh.write_bytes(forms.SANDAL.read_bytes())
    assert "sofa has changed" in softness("survey", "import", folder).err
    mesh.write_text("not a mesh")
    assert "not checked for changes: sofa" in softness("survey", "import", folder).err


def test_the_command_and_the_scene_mark_by_the_limit_that_either_gave_last(tmp_path):
    survey = read_survey(folder := shutil.copytree(forms.STORED / "survey_1", tmp_path / "survey"))
    asked, settings = [*survey.qualifying, *survey.batches[0]], bpy.context.scene.softness
    sloppy = page_file(tmp_path / "ann.json", survey, "Ann", asked, controls_in(survey, 0)[:1])
    settings.survey_folder = str(folder)
    assert main(["survey", "import", str(folder), "--most-wrong", "0"]) == 0
    assert settings.most_wrong == 0
    bpy.ops.softness.import_answers(filepath=str(sloppy))
    assert "1 too many controls wrong: 60 labels" in settings.survey_notes

    settings.most_wrong = 1
    bpy.ops.softness.tally_answers()
    assert main(["survey", "import", str(folder)]) == 0
    assert "too many" not in (folder / "batches.csv").read_text()

    assert main(["survey", "import", str(folder), "--most-wrong", "0"]) == 0
    settings.use_survey_labels = True
    bpy.ops.softness.train(measure="LINEAR")
    assert "Learned from 60 labels" in settings.report


def test_rankings_of_points_are_kept_by_rater_and_scored():
    mesh, soft = forms.stool(0)
    obj, settings = scenes.add(mesh, "Stool"), bpy.context.scene.softness
    top, feet = int(np.argmax(mesh.vertices[:, 2])), np.flatnonzero(~soft & (mesh.vertices[:, 2] < 0.01))[:2].tolist()
    for settings.visitor, ranks in (("Ann", ([top], feet)), ("Bo", (feet, [top]))):
        for vertices in ranks:
            scenes.pick(*((obj, vertex) for vertex in vertices))
            bpy.ops.softness.rank_points()
    with pytest.raises(RuntimeError, match="Bo has ranked one of these points already"):
        bpy.ops.softness.rank_points()
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    bpy.ops.softness.score_rankings()
    reversed_order = (1 / np.log2(3) + 1 / 2) / (1 + 1 / np.log2(3))
    assert (
        settings.ndcg_notes == f"Stool, Ann: NDCG 1.000 on 3 points\nStool, Bo: NDCG {reversed_order:.3f} on 3 points"
    )
    bpy.ops.softness.clear_point_ranking()
    bpy.ops.softness.score_rankings()
    assert "Bo" not in settings.ndcg_notes

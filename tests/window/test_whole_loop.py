"""Label, train, paint and cut in a real window, with the mouse and keyboard."""

import json
import shutil
import subprocess

import forms
import numpy as np
import pytest
import trimesh
from real_window import ADD_ON, FOLDER, JOB, bring_in, choose_folder, recorded, run_job, wait_for, wait_for_job

# Points of the sample sofa that face the camera.
CUSHIONS = [
    (-0.4, 0.05, 0.68),
    (0.4, 0.05, 0.68),
    (-0.3, -0.15, 0.45),
    (0.3, -0.15, 0.45),
    (0.15, 0.08, 0.55),
    (-0.2, -0.3, 0.43),
]
FRAME = [
    (-0.73, -0.37, 0.5),
    (0.83, 0, 0.55),
    (-0.3, -0.36, 0.15),
    (0.3, -0.36, 0.15),
    (0.78, 0.1, 0.2),
    (0.72, -0.37, 0.2),
]
LEGS = [(-0.69, -0.31, 0), (0.72, -0.31, 0)]
# Two points, and which is softer.
PAIRS = [
    *((cushion, frame, "A") for cushion, frame in zip(CUSHIONS, FRAME, strict=True)),
    *((frame, cushion, "B") for cushion, frame in zip(CUSHIONS, FRAME[::-1], strict=True)),
    (FRAME[2], LEGS[0], "A"),
    (CUSHIONS[0], CUSHIONS[3], "SAME"),
    (CUSHIONS[1], CUSHIONS[2], "SAME"),
    (LEGS[1], CUSHIONS[3], "B"),
]
KEYS = {"A": "shift+alt+a", "B": "shift+alt+b", "SAME": "shift+alt+e"}
VERTICES = np.array(trimesh.load(forms.SOFA, process=False).vertices)


def vertex_at(point):
    return int(np.linalg.norm(VERTICES - point, axis=1).argmin())


def pixels(window, points):
    return window.ask(f"[pixel_of(each) for each in {[VERTICES[vertex_at(point)].tolist() for point in points]}]")


def warmth(window, picture, points):
    return [picture[y - 3, x, 0] - picture[y - 3, x, 2] for x, y in pixels(window, points)]


def pick(window, a, b):
    first, second = pixels(window, (a, b))
    window.click(*first)
    window.click(*second, holding=["shift"])
    assert window.ask("bpy.context.object.data.total_vert_sel") == 2


def enter_edit_mode_with_labels(window, pairs):
    """By script, as every click costs a redraw."""
    window.hover_over_viewport()
    window.key("Tab")
    window.ask(f"""
        import bmesh
        for a, b, softer in {[(vertex_at(a), vertex_at(b), answer) for a, b, answer in pairs]}:
            bpy.ops.mesh.select_all(action="DESELECT")
            edited = bmesh.from_edit_mesh(bpy.context.object.data)
            edited.verts.ensure_lookup_table()
            for vertex in (edited.verts[a], edited.verts[b]):
                vertex.select = True
                edited.select_history.add(vertex)
            bpy.ops.softness.label("EXEC_DEFAULT", True, answer=softer)
        0
    """)
    assert len(recorded(window)) == len(pairs)


@pytest.fixture
def sofa(window):
    bring_in(window, forms.SOFA, 3.0)
    window.ask("bpy.ops.softness.remove_all()")


def test_without_labels_the_bundled_measure_paints_soft_cushions_on_hard_legs(window, sofa, screenshot):
    run_job(window, "softness.paint")
    picture = screenshot()
    assert min(warmth(window, picture, CUSHIONS)) > 60
    assert max(warmth(window, picture, LEGS)) < 10


def test_the_viewport_shows_confidence_when_asked(window, sofa, screenshot):
    window.ask("bpy.ops.softness.paint()")
    softness = screenshot()
    window.ask("setattr(bpy.context.scene.softness, 'shows', 'CONFIDENCE')")
    assert window.viewport_in(np.abs(screenshot("confidence") - softness)).mean() > 2


def test_the_button_labels_two_clicked_vertices(window, sofa):
    window.key("Tab")
    pick(window, CUSHIONS[0], FRAME[0])
    window.press("answer='A'")
    ((a, b, answer),) = recorded(window)
    assert answer == "A"
    assert np.allclose([a, b], [CUSHIONS[0], FRAME[0]], atol=0.15)


def test_each_key_records_its_answer_as_one_undo_step(window, sofa):
    window.key("Tab")
    for a, b, answer in (pairs := PAIRS[-4:]):
        pick(window, a, b)
        window.key(KEYS[answer])
    assert [answer for *_, answer in recorded(window)] == [answer for *_, answer in pairs]
    window.key("ctrl+z")
    assert len(recorded(window)) == len(pairs) - 1
    window.key("ctrl+shift+z")
    assert len(recorded(window)) == len(pairs)


def test_the_selected_pair_is_marked_over_the_map(window, sofa, screenshot):
    window.ask("bpy.ops.softness.paint()")
    enter_edit_mode_with_labels(window, PAIRS)
    picture = screenshot("label")
    for x, y in pixels(window, PAIRS[-1][:2]):
        marker = np.abs(picture[y - 45 : y - 5, x - 20 : x + 20] - [255, 217, 51]).sum(axis=2) < 30
        assert marker.sum() > 200


def test_the_window_answers_during_training_and_cancel_stops_it(window, sofa, screenshot):
    enter_edit_mode_with_labels(window, PAIRS[:2])
    window.toggle_panels("Fix", "Use", "Make", "Research", "Train")
    window.ask(f"""
        job_class = {ADD_ON}.scene.jobs.job.Job
        start_job = job_class.__init__
        job_class.__init__ = lambda job, *given: start_job(job, *given) or job.worker.process.send_signal(19)
        0
    """)  # This worker is paused as it starts, so that it cannot finish first.
    window.press("measure='LINEAR'")
    worker = window.ask(f"job_class.__init__ = start_job\n{JOB}.worker.process.pid")
    screenshot("progress")
    window.press("softness.cancel")
    assert window.ask(f"{JOB} is None")
    assert not window.ask(f"Path('/proc/{worker}').exists()")
    assert not window.ask("bpy.context.scene.softness.measure")
    run_job(window, "measure='LINEAR'")
    assert window.ask("bpy.context.scene.softness.measure")


def test_a_measure_trained_on_the_labels_paints_red_cushions(window, sofa, screenshot):
    enter_edit_mode_with_labels(window, PAIRS)
    window.toggle_panels("Fix", "Use", "Make", "Research", "Train")
    run_job(window, "measure='LINEAR'")
    assert "that it did not train on" in window.ask("bpy.context.scene.softness.report")
    run_job(window, "softness.paint")
    assert window.ask("bpy.context.mode") == "EDIT_MESH"
    window.hover_over_viewport()
    window.key("Tab")
    picture = screenshot("paint")
    assert min(warmth(window, picture, CUSHIONS)) > 60
    assert np.mean(warmth(window, picture, LEGS)) < 30


def test_a_second_measure_is_shown_side_by_side(window, sofa, screenshot):
    enter_edit_mode_with_labels(window, PAIRS)
    window.ask("bpy.ops.softness.train(measure='LINEAR'), bpy.ops.softness.paint()")
    window.ask('bpy.ops.softness.side_by_side("INVOKE_DEFAULT")')
    wait_for_job(window)
    coloured = np.ptp(window.viewport_in(screenshot("side_by_side")), axis=2) > 80
    left, right = np.array_split(coloured, 2, axis=1)
    assert left.mean() > 0.04
    assert right.mean() > 0.04


def test_cut_files_are_exported_through_the_file_browser(window):
    bring_in(window, forms.SANDAL, 0.45)
    run_job(window, "softness.paint")
    (window.folder / "felt").mkdir()
    choose_folder(window, "softness.export_felt", FOLDER / "felt")
    wait_for_job(window)
    wait_for((window.folder / "felt/plan.json").exists, "the felt files")
    plan = json.loads((window.folder / "felt/plan.json").read_text())
    assert len(plan["layers"]) == 5
    assert len(plan["classes"]) == 3
    assert round(max(plan["size_mm"])) == 281


@pytest.fixture
def boxed_corner(window):
    """The pixel of the upper of a cube's two corners that were selected by a box and labelled."""
    window.ask("""
        bpy.ops.object.select_all(action="SELECT")
        bpy.ops.object.delete()
        bpy.ops.mesh.primitive_cube_add(size=0.1)
        area().spaces.active.region_3d.view_distance = 0.45
        bpy.ops.ed.undo_push()
    """)
    top, bottom = window.ask("pixel_of((-0.05, -0.05, 0.05)), pixel_of((-0.05, -0.05, -0.05))")
    window.move(*top)
    window.key("Tab")
    window.drag((top[0] - 20, top[1] - 12), (bottom[0] + 12, bottom[1] + 12))
    window.key("shift+alt+b")
    return top


def test_a_box_selects_a_pair(window, boxed_corner):
    ((a, b, answer),) = recorded(window)
    assert answer == "B"
    assert np.allclose([a, b], [(-0.05, -0.05, -0.05), (-0.05, -0.05, 0.05)])


def test_a_label_follows_a_moved_vertex_and_its_deletion_is_reported_until_undone(window, boxed_corner, screenshot):
    window.click(*boxed_corner)
    for key in ("g", "z", "1", "Return"):
        window.key(key)
    wait_for(lambda: recorded(window)[0][1][2] > 1, "the label to follow the move")
    window.key("x")
    window.key("v")
    assert not recorded(window)
    assert window.ask(f"{ADD_ON}.scene.labels.notices.notices()")[0].startswith("1 label went")
    screenshot("lost")
    window.key("ctrl+z")
    assert len(recorded(window)) == 1
    assert not window.ask(f"{ADD_ON}.scene.labels.notices.notices()")


def test_blender_runs_the_command(blender):
    shutil.copy(forms.SANDAL, blender.folder)
    arguments = ["felt", FOLDER / forms.SANDAL.name, "--thickness", "2", "--out", FOLDER / "by_command"]
    assert "Wrote 7 layers" in subprocess.check_output([*blender.command, "-c", "softness", *arguments], text=True)

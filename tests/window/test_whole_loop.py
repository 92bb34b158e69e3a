"""Label, train, paint and cut in a real window, with the mouse and keyboard."""

import json
import shutil
import subprocess

import forms
import numpy as np
import trimesh
from real_window import ADD_ON, FOLDER, JOB, bring_in, choose_folder, recorded, run_job, wait_for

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


def test_the_whole_loop(window, screenshot):
    bring_in(window, forms.SOFA, 3.0)
    window.ask("bpy.ops.softness.remove_all()")
    vertices = np.array(trimesh.load(forms.SOFA, process=False).vertices)

    def pixel(point):
        return window.ask(f"pixel_of({vertices[np.linalg.norm(vertices - point, axis=1).argmin()].tolist()})")

    def warmth(picture, points):
        return [picture[y - 3, x, 0] - picture[y - 3, x, 2] for x, y in map(pixel, points)]

    def pick(a, b):
        window.click(*pixel(a))
        window.click(*pixel(b), holding=["shift"])
        assert window.ask("bpy.context.object.data.total_vert_sel") == 2

    # With no labels, the bundled measure paints soft cushions on hard legs.
    run_job(window, "softness.paint")
    picture = screenshot("bundled")
    assert min(warmth(picture, CUSHIONS)) > 60
    assert max(warmth(picture, LEGS)) < 10
    window.ask("setattr(bpy.context.scene.softness, 'shows', 'CONFIDENCE')")
    assert np.abs(screenshot("confidence") - picture)[200:600, 200:750].mean() > 2
    window.ask("setattr(bpy.context.scene.softness, 'shows', 'SOFTNESS')")

    # Label, with the button and with keys.
    window.move(400, 300)
    window.key("Tab")
    pick(CUSHIONS[0], FRAME[0])
    window.press("answer='A'")
    ((a, b, answer),) = recorded(window)
    assert answer == "A"
    assert np.allclose([a, b], [CUSHIONS[0], FRAME[0]], atol=0.15)
    pairs = [
        *((cushion, frame, "a") for cushion, frame in zip(CUSHIONS[1:], FRAME[1:], strict=True)),
        *((frame, cushion, "b") for cushion, frame in zip(CUSHIONS, FRAME[::-1], strict=True)),
        (FRAME[2], LEGS[0], "a"),
        (CUSHIONS[0], CUSHIONS[3], "e"),
        (CUSHIONS[1], CUSHIONS[2], "e"),
        (LEGS[1], CUSHIONS[3], "b"),
    ]
    for a, b, key in pairs:
        pick(a, b)
        window.key(f"shift+alt+{key}")
    assert [answer for _, _, answer in recorded(window)[1:]] == [
        {"e": "SAME"}.get(key, key.upper()) for *_, key in pairs
    ]
    window.key("ctrl+z")
    assert len(recorded(window)) == len(pairs)
    window.key("ctrl+shift+z")
    assert len(recorded(window)) == len(pairs) + 1
    picture = screenshot("label")
    for x, y in (pixel(LEGS[1]), pixel(CUSHIONS[3])):
        marker = np.abs(picture[y - 45 : y - 5, x - 20 : x + 20] - [255, 217, 51]).sum(axis=2) < 30
        assert marker.sum() > 200

    # Train: the window answers while the job runs, and Cancel stops it.
    window.open_alone("Train")
    window.ask(f"""
        job_class = {ADD_ON}.scene.jobs.Job
        start_job = job_class.__init__
        job_class.__init__ = lambda job, *task, **given: start_job(job, *task, **given) or job.process.send_signal(19)
        0
    """)  # This worker is paused as it starts, so that it cannot finish first.
    window.press("measure='LINEAR'")
    worker = window.ask(f"job_class.__init__ = start_job\n{JOB}.process.pid")
    screenshot("progress")
    window.press("softness.cancel", across=0.84)
    assert window.ask(
        f"{JOB} is None and not Path('/proc/{worker}').exists() and not bpy.context.scene.softness.measure"
    )
    run_job(window, "measure='LINEAR'")
    assert "that it did not train on" in window.ask("bpy.context.scene.softness.report")

    # Paint: the cushions turn red, and the legs do not.
    window.toggle_panel(0)
    run_job(window, "softness.paint")
    picture = screenshot("paint")
    assert min(warmth(picture, CUSHIONS)) > 60
    assert np.mean(warmth(picture, LEGS)) < 30

    # A second measure, side by side.
    window.ask('bpy.ops.softness.side_by_side("INVOKE_DEFAULT")')
    window.wait_until(f"{JOB} is None")
    coloured = np.ptp(screenshot("side_by_side")[200:650, 60:800], axis=2) > 80
    assert coloured[:, :370].mean() > 0.04
    assert coloured[:, 370:].mean() > 0.04

    # Cut, through the file browser.
    window.start_afresh()
    bring_in(window, forms.SANDAL, 0.45)
    run_job(window, "softness.paint")
    (window.folder / "felt").mkdir()
    choose_folder(window, "softness.export_felt", FOLDER / "felt")
    wait_for((window.folder / "felt/plan.json").exists, "the felt files")
    window.wait_until(f"{JOB} is None")
    plan = json.loads((window.folder / "felt/plan.json").read_text())
    assert len(plan["layers"]) == 5
    assert len(plan["classes"]) == 3
    assert round(max(plan["size_mm"])) == 281


def test_a_box_selects_a_pair_and_a_deleted_vertex_is_reported(window, screenshot):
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
    ((a, b, answer),) = recorded(window)
    assert answer == "B"
    assert np.allclose([a, b], [(-0.05, -0.05, -0.05), (-0.05, -0.05, 0.05)])

    window.click(*top)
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


def test_blender_runs_the_command(window):
    shutil.copy(forms.SANDAL, window.folder)
    arguments = ["felt", FOLDER / forms.SANDAL.name, "--thickness", "2", "--out", FOLDER / "by_command"]
    assert "Wrote 7 layers" in subprocess.check_output([*window.command, "-c", "softness", *arguments], text=True)

"""A bisection study, made and taken in a real window."""

import forms
import numpy as np
from real_window import ADD_ON, FOLDER, JOB, bring_in, run_job

from softness.core.geometry.views import View, ball_around
from softness.core.perception.answers import answer_files, read_answers
from softness.core.perception.pictures import Sitter
from softness.core.perception.study import read_study

KIOSK = f"{ADD_ON}.scene.kiosk.Kiosk.active"


def boxes(window):
    """The three views, the slider and the button: left, top, width and height on the screen."""
    return window.ask(f"""
        layout, main = {ADD_ON}.scene.kiosk.Layout.of(bpy.context, area()), region("WINDOW")
        every = [*layout.views, layout.slider, layout.button]
        top = window().height - main.y
        [[round(n) for n in (main.x + b.x, top - b.y - b.height, b.width, b.height)] for b in every]
    """)


def assert_the_views_show(window, study, picture):
    """As the metrics' own pictures would, from where the participant has turned to."""
    towards, zoom, levels = window.ask(f"""
        session = {KIOSK}.guest
        {KIOSK}.frame[2].tolist(), {KIOSK}.zoom, (session.trial.left, session.level, session.trial.right)
    """)
    centre, radius = ball_around(surfaces := study.models[0].levels)
    for (left, top, side, _), level in zip(boxes(window), levels, strict=False):
        expected = Sitter(surfaces[level]).picture(View(np.array(towards), centre, radius / zoom, side))
        shown = picture[top : top + side, left : left + side, 1][::-1] / 255
        assert np.abs(shown - expected).mean() < 0.004 < expected.mean() / 10
    return levels


def test_a_study_is_made_taken_paused_and_resumed(window, screenshot):
    bring_in(window, forms.SANDAL, 0.5)
    design = f"directory='{FOLDER}/study', levels=12, trials=2, practice=1"
    window.ask(f"bpy.ops.softness.make_study('INVOKE_DEFAULT', {design})")
    window.wait_until(f"{JOB} is None", seconds=200)
    study = read_study(folder := window.folder / "study")
    window.ask("setattr(bpy.context.scene.softness, 'participant', 'Test')")
    window.open_alone("Compare and Simplify")
    window.press("softness.lightest_mesh", below=32)
    window.press("softness.sit_study")

    (left, top, side, _), *_, slider, button = boxes(window)
    window.key("Return")
    assert not answer_files(folder)  # The slider has not been touched.
    window.drag((left + side // 2, top + side // 2), (left + side // 2 + 50, top + side // 2 + 40))
    window.xdotool("click", 4)
    window.drag((slider[0] + 50, slider[1] + 15), (slider[0] + slider[2] + 20, slider[1]))
    assert window.ask(f"{KIOSK}.zoom") > 1
    _, chosen, right = assert_the_views_show(window, study, screenshot("study"))
    assert abs(chosen - right) == 1
    window.click(button[0] + 20, button[1] + 10)
    window.key("Escape")
    assert window.ask(f"{KIOSK} is None and area().spaces.active.show_region_ui")
    assert read_answers(study, answer_files(folder))[0].choices[0].level == chosen

    window.press("softness.sit_study")
    assert window.ask(f"{KIOSK}.guest.title") == "Trial 1 of 2"
    for key in ("Left", "Return", "Right", "Return"):
        window.key(key)
    assert window.ask(f"{KIOSK} is None")
    assert len(read_answers(study, answer_files(folder))[0].choices) == 3


def test_lods_are_made_behind_the_window_and_compared(window, screenshot):
    bring_in(window, forms.SOFA, 6.0)
    window.ask("setattr(area().spaces.active.region_3d, 'view_location', (1.7, 0.5, 0.4))")
    window.open_alone("Compare and Simplify")
    window.press("softness.lightest_mesh")
    window.key("Return")
    window.wait_until("'sofa_LOD1' in bpy.data.objects", seconds=200)
    window.ask("bpy.ops.object.select_all(action='SELECT')")
    run_job(window, "softness.compare")
    assert 0.015 < window.ask("bpy.context.scene.softness.distances.ssim") <= 0.0205
    red, _, blue = screenshot("compare")[200:600, 60:780].T
    assert np.mean(blue > red + 15) > 0.05

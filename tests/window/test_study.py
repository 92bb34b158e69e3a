"""A bisection study, made and taken in a real window."""

import shutil

import forms
import numpy as np
import pytest
from real_window import ADD_ON, FOLDER, bring_in, run_job, wait_for_job

from softness.core.geometry.views import View, ball_around
from softness.core.perception.answers import answer_files, read_answers
from softness.core.perception.pictures import PhongRenderer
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


def middle(box):
    left, top, width, height = box
    return left + width // 2, top + height // 2


def assert_the_views_show(window, study, picture):
    """As the metrics' own pictures would, from where the participant has turned to."""
    towards, zoom, levels = window.ask(f"""
        session = {KIOSK}.guest
        {KIOSK}.frame[2].tolist(), {KIOSK}.zoom, (session.trial.left, session.level, session.trial.right)
    """)
    centre, radius = ball_around(surfaces := study.models[0].levels)
    for (left, top, side, _), level in zip(boxes(window), levels, strict=False):
        expected = PhongRenderer(surfaces[level]).picture(View(np.array(towards), centre, radius / zoom, side))
        shown = picture[top : top + side, left : left + side, 1][::-1] / 255
        assert np.abs(shown - expected).mean() < 0.004 < expected.mean() / 10
    return levels


@pytest.fixture(scope="module")
def made_study(blender):
    blender.start_afresh()
    bring_in(blender, forms.SANDAL, 0.5)
    design = f"directory='{FOLDER}/new study', levels=12, trials=2, practice=1"
    blender.ask(f"bpy.ops.softness.make_study('INVOKE_DEFAULT', {design})")
    wait_for_job(blender, seconds=200)
    assert blender.ask("bpy.context.scene.softness.study_folder").rstrip("/") == f"{FOLDER}/new study"
    return blender.folder / "new study"


@pytest.fixture
def folder(made_study, window):
    """That of a study without answers, whose first trial is on the screen."""
    shutil.rmtree(folder := window.folder / "study", ignore_errors=True)
    shutil.copytree(made_study, folder)
    window.ask(f"""
        settings = bpy.context.scene.softness
        settings.study_folder, settings.participant = "{FOLDER}/study", "Test"
        0
    """)
    window.toggle_panels("Paint", "Fix", "Use", "Make", "Research", "Bisection Study")
    window.press("softness.sit_study")
    return folder


def test_the_views_follow_the_mouse_and_the_button_records_the_sliders_level(window, folder, screenshot):
    study, (view, *_, slider, button) = read_study(folder), boxes(window)
    x, y = middle(view)
    window.drag((x, y), (x + view[2] // 6, y + view[2] // 8))
    window.xdotool("click", 4)
    x, y = middle(slider)
    window.drag((x - slider[2] // 3, y), (x + 2 * slider[2] // 3, y))
    assert window.ask(f"{KIOSK}.zoom") > 1
    _, chosen, right = assert_the_views_show(window, study, screenshot("study"))
    assert abs(chosen - right) == 1
    window.click(*middle(button))
    assert read_answers(study, answer_files(folder))[0].choices[0].level == chosen


def test_a_study_takes_only_touched_trials_and_is_resumed_where_it_was_paused(window, folder):
    window.hover_over_viewport()
    window.key("Return")
    assert not answer_files(folder)
    for key in ("Left", "Return", "Escape"):
        window.key(key)
    assert window.ask(f"{KIOSK} is None")
    assert window.ask("area().spaces.active.show_region_ui")

    window.press("softness.sit_study")
    assert window.ask(f"{KIOSK}.guest.title") == "Trial 1 of 2"
    for key in ("Left", "Return", "Right", "Return"):
        window.key(key)
    assert window.ask(f"{KIOSK} is None")
    assert len(read_answers(read_study(folder), answer_files(folder))[0].choices) == 3


def test_lods_are_made_behind_the_window_and_compared(window, screenshot):
    bring_in(window, forms.SOFA, 6.0)
    window.ask("setattr(area().spaces.active.region_3d, 'view_location', (1.7, 0.5, 0.4))")
    window.toggle_panels("Paint", "Fix", "Make", "More")
    window.press("softness.lightest_mesh")
    window.key("Return")
    wait_for_job(window, seconds=200)
    window.wait_until("'sofa_LOD1' in bpy.data.objects", seconds=200)
    window.ask("bpy.ops.object.select_all(action='SELECT')")
    window.toggle_panels("Use", "Research", "Compare Shapes")
    run_job(window, "softness.compare")
    assert 0.015 < window.ask("bpy.context.scene.softness.distances.ssim") <= 0.0205
    red, _, blue = window.viewport_in(screenshot("compare")).T
    assert np.mean(blue > red + 15) > 0.05

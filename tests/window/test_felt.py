"""From a sole to cut files, by mouse and keyboard."""

import json
import shutil

import forms
import numpy as np
import pytest
from real_window import ADD_ON, FOLDER, bring_in, choose_folder, run_job, wait_for, wait_for_job

HEEL, ARCH = [(-0.022, 0.1, 0.007), (0.0, 0.1, 0.007)], [(-0.02, 0, 0.007), (0.02, 0, 0.007)]
BRUSH = f"{ADD_ON}.scene.felt.live_grid.LiveGrid.active.brush"


def warmth_at(window, picture, position):
    x, y = window.ask(f"pixel_of({position})")
    return picture[y, x, 0] - picture[y, x, 2]


def draw(window, stroke):
    window.drag(*window.ask(f"[pixel_of(each) for each in {stroke}]"))


@pytest.fixture
def sole(window):
    bring_in(window, forms.SANDAL, 0.62)
    window.ask("setattr(area().spaces.active.region_3d, 'view_rotation', Vector((1, 0, 1.6)).to_track_quat('Z', 'Y'))")
    window.ask("setattr(area().spaces.active.region_3d, 'view_location', (0.03, 0.03, 0))")


@pytest.fixture
def soft_heel(window, sole):
    """The heel is drawn soft, and the brush for the firmest class is in hand."""
    shutil.copy(forms.STORED / "field_1.safetensors", window.folder)  # By which the sole is of the middle class.
    window.ask(f"setattr(bpy.context.scene.softness, 'measure', '{FOLDER}/field_1.safetensors')")
    window.toggle_panels("Paint", "Fix", "Use", "Felt", "Feel")
    run_job(window, "softness.show_classes")
    window.press("draw_zones(felt_class=3)")
    draw(window, HEEL)
    window.key("1")


def test_a_stroke_shows_its_class_and_undo_takes_back_only_that_stroke(window, soft_heel, screenshot):
    for _ in range(2):
        window.key("ctrl+Up")  # Any other key does nothing.
        draw(window, ARCH)
        drawn = screenshot("zones")
        assert warmth_at(window, drawn, HEEL[0]) > 80
        assert warmth_at(window, drawn, ARCH[0]) < -60
        window.key("ctrl+z")
        undone = screenshot()
        assert warmth_at(window, undone, ARCH[0]) > -20
        assert warmth_at(window, undone, HEEL[0]) > 80
    window.key("Return")
    assert window.ask(f"{BRUSH} is None")


def test_drawn_and_redone_zones_reach_the_previewed_stack_and_the_cut_files(window, soft_heel, screenshot):
    draw(window, ARCH)
    for key in ("ctrl+z", "ctrl+shift+z", "Return"):
        window.key(key)
    window.ask("setattr(bpy.context.scene.softness, 'thickness', 2)")
    run_job(window, "softness.preview_stack")
    window.ask("""
        view = area().spaces.active.region_3d
        view.view_rotation, view.view_location = Vector((0.35, 1, 0.7)).to_track_quat('Z', 'Y'), (0.0, 0.03, 0.05)
        setattr(bpy.context.scene.softness, 'explode', 0.7)
    """)
    card = window.viewport_in(screenshot("stack"))
    assert np.mean(card[..., 0] > card[..., 2] + 30) > 0.05

    window.ask(f"bpy.ops.softness.export_felt(directory='{FOLDER}/zones')")
    classes = json.loads((window.folder / "zones/plan.json").read_text())["classes"]
    assert [(each["treatment"], each["removed_area_mm2"] > 50) for each in classes[::2]] == [
        ("card", True),
        ("holes", True),
    ]


def test_the_predicted_feel_stands_beside_the_map(window, screenshot):
    bring_in(window, forms.SOFA, 4.6)
    window.ask("setattr(area().spaces.active.region_3d, 'view_location', (1.5, 0.5, 0.3))")
    window.ask("setattr(bpy.context.scene.softness, 'use_real_size', False)")
    run_job(window, "softness.paint")
    window.toggle_panels("Paint", "Fix", "Use", "Felt", "Materials")

    def warm_share(picture):
        return np.mean((view := window.viewport_in(picture))[..., 0] > view[..., 2] + 60)

    before = warm_share(screenshot())
    run_job(window, "softness.preview_feel")
    assert warm_share(screenshot("feel")) > 1.4 * before > 0


def test_a_file_in_the_way_of_an_export_is_asked_about_and_left_as_it_is(window, sole, screenshot):
    (folder := window.folder / "sole").mkdir()
    (folder / "guide.pdf").write_text("mine")
    choose_folder(window, "softness.export_felt", FOLDER / "sole")
    screenshot("folder")
    assert [path.name for path in folder.iterdir()] == ["guide.pdf"]
    window.key("Return")
    wait_for_job(window)
    wait_for((folder / "sandal_sole felt/plan.json").exists, "the felt files")
    assert (folder / "guide.pdf").read_text() == "mine"

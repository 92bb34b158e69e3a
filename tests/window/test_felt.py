"""From a sole to cut files, by mouse and keyboard."""

import json

import forms
import numpy as np
from real_window import ADD_ON, FOLDER, bring_in, choose_folder, run_job, wait_for

HEEL, ARCH = [(-0.022, 0.1, 0.007), (0.0, 0.1, 0.007)], [(-0.02, 0, 0.007), (0.02, 0, 0.007)]
FEEL_HEADER = 38  # pixels below the Export button
BRUSH = f"{ADD_ON}.scene.felt.live_grid.LiveGrid.active.brush"


def test_drawing_zones_previewing_and_exporting(window, screenshot):
    def warmth_at(picture, position):
        x, y = window.ask(f"pixel_of({position})")
        return picture[y, x, 0] - picture[y, x, 2]

    bring_in(window, forms.SANDAL, 0.62)
    window.ask("setattr(area().spaces.active.region_3d, 'view_rotation', Vector((1, 0, 1.6)).to_track_quat('Z', 'Y'))")
    window.ask("setattr(area().spaces.active.region_3d, 'view_location', (0.03, 0.03, 0))")
    for index in range(2):
        window.toggle_panel(index)
    window.press("softness.export_felt", below=FEEL_HEADER)
    run_job(window, "softness.show_classes")

    # A soft heel, then a firm arch that is undone and drawn again.
    window.press("draw_zones(felt_class=3)", across=0.84)
    window.drag(*window.ask(f"[pixel_of(each) for each in {HEEL}]"))
    window.key("1")
    for _ in range(2):
        window.key("ctrl+Up")  # Any other key does nothing.
        window.drag(*window.ask(f"[pixel_of(each) for each in {ARCH}]"))
        picture = screenshot("zones")
        assert warmth_at(picture, HEEL[0]) > 80
        assert warmth_at(picture, ARCH[0]) < -60
        window.key("ctrl+z")
        assert warmth_at(screenshot(), ARCH[0]) > -20
        assert warmth_at(screenshot(), HEEL[0]) > 80
    window.key("ctrl+shift+z")
    window.key("Return")
    assert window.ask(f"{BRUSH} is None")

    window.ask("setattr(bpy.context.scene.softness, 'thickness', 2)")
    run_job(window, "softness.preview_stack")
    window.ask("""
        view = area().spaces.active.region_3d
        view.view_rotation, view.view_location = Vector((0.35, 1, 0.7)).to_track_quat('Z', 'Y'), (0.0, 0.03, 0.05)
        setattr(bpy.context.scene.softness, 'explode', 0.7)
    """)
    card = screenshot("stack")[100:700, 60:780]
    assert np.mean(card[..., 0] > card[..., 2] + 30) > 0.05

    # A file that is in the way is asked about, and left as it is.
    (folder := window.folder / "sole").mkdir()
    (folder / "guide.pdf").write_text("mine")
    choose_folder(window, "softness.export_felt", FOLDER / "sole")
    screenshot("folder")
    assert [path.name for path in folder.iterdir()] == ["guide.pdf"]
    window.key("Return")
    wait_for((plan := folder / "sandal_sole felt/plan.json").exists, "the felt files")
    assert (folder / "guide.pdf").read_text() == "mine"
    assert [each["removed_area_mm2"] > 50 for each in json.loads(plan.read_text())["classes"]] == [True, False, True]

"""The press preview, stale maps, the line-up and an in-person rater, in a real window."""

import csv
import shutil

import forms
import numpy as np
from real_window import ADD_ON, FOLDER, JOB, bring_in, run_job

PRESS = f"{ADD_ON}.scene.maps.pressing.Press.active"
MESH = """
    sofa = bpy.data.objects["sofa"]
    hash(tuple(tuple(vertex.co) for vertex in sofa.data.vertices)), len(bpy.data.objects), sofa.select_get()
"""
SEAT = (0.3, -0.15, 0.45)


def colourful(picture):
    return np.mean(np.ptp(picture[150:620, 60:780], axis=2) > 90)


def test_a_press_dents_and_springs_back_and_an_edit_fades_the_map(window, screenshot):
    bring_in(window, forms.SOFA, 2.2)
    before = window.ask(MESH)
    run_job(window, "softness.press")
    window.move(*(seat := window.ask(f"pixel_of({SEAT})")))
    rest = screenshot()
    window.xdotool("mousedown", 1)
    window.wait_until(f"{PRESS}.amount > 0.99")
    changed = np.abs(screenshot("press") - rest).max(axis=2) > 12
    assert changed[seat[1] - 40 : seat[1] + 40, seat[0] - 60 : seat[0] + 60].mean() > 0.15
    window.xdotool("mouseup", 1)
    window.wait_until(f"{PRESS} is None")
    window.key("Escape")
    assert window.ask(MESH) == before
    assert np.abs(screenshot() - rest)[150:620, 60:780].mean() < 0.2

    for key in ("s", "z", "2", "Return"):
        window.key(key)
    assert colourful(screenshot("stale")) < 0.2 * colourful(rest)
    window.key("ctrl+z")
    assert colourful(screenshot()) > 0.8 * colourful(rest)


def test_shapes_are_ranked_and_exported_and_a_rater_answers_in_person(window, screenshot):
    bring_in(window, forms.SOFA, 8.0)
    shutil.copytree(forms.STORED / "survey_1", window.folder / "survey")
    window.ask(f"""
        bpy.ops.mesh.primitive_torus_add(location=(2, 0, 0.2), major_radius=0.5, minor_radius=0.2)
        bpy.ops.mesh.primitive_cube_add(size=0.9, location=(3.6, 0, 0.45))
        bpy.ops.object.select_all(action="SELECT")
        area().spaces.active.region_3d.view_location = (2.4, -0.5, 0)
        settings = bpy.context.scene.softness
        settings.survey_folder, settings.visitor = "{FOLDER}/survey", "Test"
        0
    """)
    window.open_alone("Use the Map")
    window.press("softness.export_assets", below=32)
    run_job(window, "softness.rank")
    window.press("softness.line_up", across=0.7)
    screenshot("rank")
    assert window.ask("[each.name for each in bpy.context.scene.softness.ranking]") == ["Cube", "sofa", "Torus"]
    window.ask(f"bpy.ops.softness.export_assets('INVOKE_DEFAULT', directory='{FOLDER}/game')")
    window.wait_until(f"{JOB} is None")
    assert len(list((window.folder / "game").glob("*.glb"))) == 3

    window.ask("bpy.ops.softness.ask_in_person('INVOKE_DEFAULT')")
    window.move(400, 400)
    assert 0 < colourful(screenshot("in_person")) < 0.01  # The markers, and no map.
    for key in ("a", "b", "BackSpace", "s", "Escape"):
        window.key(key)
    rows = csv.DictReader((window.folder / "survey/answers.csv").read_text().splitlines())
    assert [row["answer"] for row in rows if row["rater"] == "Test"] == ["a", "b", "same"]

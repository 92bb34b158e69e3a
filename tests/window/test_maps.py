"""The press preview, stale maps, the line-up and an in-person rater, in a real window."""

import csv
import shutil

import forms
import numpy as np
import pytest
from real_window import ADD_ON, FOLDER, bring_in, run_job, wait_for_job

PRESS = f"{ADD_ON}.scene.maps.pressing.Press.active"
MESH = """
    sofa = bpy.data.objects["sofa"]
    hash(tuple(tuple(vertex.co) for vertex in sofa.data.vertices)), len(bpy.data.objects), sofa.select_get()
"""
SEAT = (0.3, -0.15, 0.45)


def colourful(window, picture):
    return np.mean(np.ptp(window.viewport_in(picture), axis=2) > 90)


def test_a_press_dents_and_springs_back(window, screenshot):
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
    assert window.viewport_in(np.abs(screenshot() - rest)).mean() < 0.2


def test_an_edit_fades_the_map_until_it_is_undone(window, screenshot):
    bring_in(window, forms.SOFA, 2.2)
    window.ask("bpy.ops.softness.paint('EXEC_DEFAULT', True)")
    rest = screenshot()
    for key in ("s", "z", "2", "Return"):
        window.key(key)
    assert colourful(window, screenshot("stale")) < 0.2 * colourful(window, rest)
    window.key("ctrl+z")
    assert colourful(window, screenshot()) > 0.8 * colourful(window, rest)


@pytest.fixture
def three_shapes(window):
    bring_in(window, forms.SOFA, 8.0)
    window.ask("""
        bpy.ops.mesh.primitive_torus_add(location=(2, 0, 0.2), major_radius=0.5, minor_radius=0.2)
        bpy.ops.mesh.primitive_cube_add(size=0.9, location=(3.6, 0, 0.45))
        bpy.ops.object.select_all(action="SELECT")
        setattr(area().spaces.active.region_3d, "view_location", (2.4, -0.5, 0))
    """)


def test_shapes_are_ranked_and_lined_up(window, three_shapes, screenshot):
    window.toggle_panels("Paint", "Fix", "Make", "More", "Rank")
    run_job(window, "softness.rank")
    window.press("softness.line_up")
    screenshot("rank")
    assert window.ask("[each.name for each in bpy.context.scene.softness.ranking]") == ["Cube", "sofa", "Torus"]
    assert window.ask("'sofa in Line' in bpy.data.objects")


def test_assets_are_exported_behind_the_window_without_their_line_up(window, three_shapes):
    window.ask("bpy.ops.softness.rank(), bpy.ops.softness.line_up()")
    window.ask(f"bpy.ops.softness.export_assets('INVOKE_DEFAULT', directory='{FOLDER}/game')")
    wait_for_job(window)
    assert len(list((window.folder / "game").glob("*.glb"))) == 3


@pytest.fixture
def in_person(window):
    bring_in(window, forms.SOFA, 2.2)
    shutil.rmtree(window.folder / "survey", ignore_errors=True)
    shutil.copytree(forms.STORED / "survey_1", window.folder / "survey")
    window.ask(f"""
        bpy.ops.softness.paint()
        settings = bpy.context.scene.softness
        settings.survey_folder, settings.visitor = "{FOLDER}/survey", "Test"
        bpy.ops.softness.ask_in_person("INVOKE_DEFAULT")
    """)
    window.hover_over_viewport()


def test_leaving_the_workspace_gives_the_viewport_back(window, in_person):
    window.visit_workspace("Scripting")
    assert window.ask("area().spaces.active.show_region_ui")
    assert window.ask("area().spaces.active.overlay.show_overlays")


def test_a_rater_in_person_sees_no_map_and_answers_by_key(window, in_person, screenshot):
    assert 0 < colourful(window, screenshot("in_person")) < 0.01  # The markers, and no map.
    for key in ("a", "b", "BackSpace", "s", "Escape"):
        window.key(key)
    rows = csv.DictReader((window.folder / "survey/answers.csv").read_text().splitlines())
    assert [row["answer"] for row in rows if row["rater"] == "Test"] == ["a", "b", "same"]

"""The guided labelling mode in a real window."""

import forms
import numpy as np
import pytest
from real_window import ADD_ON, bring_in, recorded, wait_for_job

from softness.core.arrays import unit
from softness.core.maps.display import colours_of

SESSION = f"{ADD_ON}.scene.teaching.session.TeachingSession.active"
VIEW = "list(area().spaces.active.region_3d.view_rotation), area().spaces.active.region_3d.view_distance"
LETTERS, CYCLE = [255, 217, 51], [255, 140, 0]


def offered(window):
    return np.array(window.ask(f"[point.position.tolist() for point in {SESSION}.points]"))


def wait_for_the_view(window):
    window.wait_until(f"len({SESSION}.points) == 2")
    facing = "area().spaces.active.region_3d.view_rotation @ Vector((0, 0, 1))"
    window.wait_until(f"({facing} - Vector({SESSION}.towards_camera)).length < 1e-4")


def assert_the_live_map_is_on_screen(window, picture):
    """The attributes still hold the map from before the answers."""
    seen = window.ask(f"""
        obj, towards, live = bpy.context.object, Vector({SESSION}.towards_camera), {SESSION}.painting.whole[0]
        hits = [obj.ray_cast(face.center + 5 * towards, -towards) for face in list(obj.data.polygons)[::20]]
        corners = [(hit[1], obj.data.polygons[hit[3]].vertices[0]) for hit in hits if hit[0]]
        stored = obj.data.attributes["softness_score"].data
        [(*pixel_of(at), at.z, float(live[vertex]), stored[vertex].value) for at, vertex in corners]
    """)
    x, y, height, live, stored = np.array(seen).T
    assert np.corrcoef(live, height)[0, 1] < np.corrcoef(stored, height)[0, 1] - 0.3
    drawn = unit(picture[y.astype(int), x.astype(int)].astype(float))
    off_live, off_stored = (np.linalg.norm(drawn - unit(colours_of(each, "turbo")), axis=1) for each in (live, stored))
    assert np.median(off_live) < 0.1
    assert off_live.mean() < off_stored.mean()


def bind_a_to(window, key):
    window.ask(f"""
        keys = bpy.context.window_manager.keyconfigs.user.keymaps["Object Mode"].keymap_items
        item = next(key for key in keys if key.idname == "softness.teach_key" and key.properties.action == "A")
        setattr(item, "type", "{key}")
    """)
    window.settle()


def pixels_in(window, picture, colour):
    return (np.abs(window.viewport_in(picture) - colour).sum(axis=2) < 10).sum()


def answer_lower_is_softer(window):
    a, b = offered(window)
    window.key("s" if abs(a[2] - b[2]) < 0.03 else "a" if a[2] < b[2] else "b")
    wait_for_the_view(window)


def look_from_above(window):
    window.ask('bpy.ops.view3d.view_axis(type="TOP")')
    window.wait_until("area().spaces.active.region_3d.view_rotation.w > 0.99999")


@pytest.fixture
def view_before(window):
    bring_in(window, forms.SOFA, 3.0)
    window.ask("bpy.ops.softness.remove_all()")
    return window.ask(VIEW)


@pytest.fixture(autouse=True)
def teaching(window, view_before):
    window.press("softness.teach")
    wait_for_job(window)
    window.wait_until(f"{SESSION} is not None")
    window.hover_over_viewport()
    wait_for_the_view(window)


@pytest.fixture
def a_is_on_j(window):
    bind_a_to(window, "J")
    yield
    bind_a_to(window, "A")


def test_the_offered_pair_has_its_letters(window, screenshot):
    assert pixels_in(window, screenshot("teach"), LETTERS) > 400


def test_each_pair_is_in_sight_and_the_map_follows_the_answers(window, screenshot):
    left, top, right, bottom = window.ask("clear_box()")
    for count in range(1, 9):
        for point in offered(window):
            x, y = window.ask(f"pixel_of({point.tolist()})")
            assert left < x < right
            assert top < y < bottom
            hit = window.ask(f"""
                towards = Vector({SESSION}.towards_camera)
                list(bpy.context.object.ray_cast(Vector({point.tolist()}) + 5 * towards, -towards)[1])
            """)
            assert np.allclose(hit, point, atol=5e-3)
        answer_lower_is_softer(window)
        assert len(recorded(window)) == count
    window.ask("setattr(bpy.context.scene.softness, 'working_opacity', 1), area().tag_redraw()")
    assert_the_live_map_is_on_screen(window, screenshot("taught"))


def test_skip_records_nothing_and_both_ways_back_take_one_answer(window):
    for _ in range(3):
        answer_lower_is_softer(window)
    before = offered(window)
    window.key("space")
    assert not np.array_equal(offered(window), before)
    assert len(recorded(window)) == 3
    window.key("ctrl+z")
    assert len(recorded(window)) == 2
    window.key("BackSpace")
    assert len(recorded(window)) == 1


def test_orbit_and_zoom_work_and_keys_that_would_edit_the_scene_do_not(window):
    rotation, distance = window.ask(VIEW)
    window.xdotool("click", 4)
    x, y = window.ask("middle_of(region('WINDOW'))")
    window.drag((x, y), (x + 30, y), button=2)
    window.key("Tab")
    window.wait_until(f"({VIEW})[1] < {distance}")
    window.wait_until(f"({VIEW})[0] != {rotation}")
    assert window.ask("bpy.context.mode") == "OBJECT"


def test_own_pairs_are_answered_by_a_rebound_key_and_their_cycle_is_shown(window, a_is_on_j, screenshot):
    spots = [(-0.4, -0.2, 0), (0.4, -0.2, 0), (0.1, -0.05, 0)]
    for index in range(3):
        look_from_above(window)
        for spot in (spots[index], spots[index - 1]):
            window.click(*window.ask(f"pixel_of({spot})"))
        assert np.allclose(offered(window)[:, :2], [spots[index][:2], spots[index - 1][:2]], atol=0.02)
        window.key("a")
        assert len(recorded(window)) == index
        window.key("j")
        wait_for_the_view(window)
        assert len(recorded(window)) == index + 1
    look_from_above(window)
    window.ask("setattr(area().spaces.active.region_3d, 'view_location', (0.3, 0, 0))")
    assert pixels_in(window, screenshot("cycle"), CYCLE) > 500


def test_leaving_the_workspace_ends_it_and_restores_the_view_and_the_status_bar(window, view_before, screenshot):
    teaching = window.status_bar_in(screenshot())
    window.visit_workspace("Scripting")
    assert window.ask(f"{SESSION} is None")
    assert np.allclose(window.ask(VIEW)[0], view_before[0])
    left_half = slice(None), slice(teaching.shape[1] // 2)
    assert np.abs(window.status_bar_in(screenshot()) - teaching)[left_half].mean() > 1


def test_escape_keeps_the_answers_and_their_map_and_leaves_nothing_else(window, view_before, screenshot):
    for _ in range(2):
        answer_lower_is_softer(window)
    live = window.ask(f"{SESSION}.painting.whole[0, :50].tolist()")
    window.key("Escape")
    assert window.ask(f"{SESSION} is None")
    assert window.ask("len(window().modal_operators)") == 0
    assert window.ask("len(bpy.data.objects)") == 1
    assert np.allclose(window.ask(VIEW)[0], view_before[0])
    assert len(recorded(window)) == 2
    assert window.ask("[item.value for item in bpy.context.object.data.attributes['softness_score'].data[:50]]") == live
    assert pixels_in(window, screenshot("finished"), LETTERS) < 20
    window.key("ctrl+z")
    window.key("ctrl+z")
    assert len(recorded(window)) == 1

"""Fixing, seeing and using a map by mouse and keyboard, in a real window."""

import forms
import numpy as np
import pytest
from real_window import ADD_ON, bring_in, run_job, wait_for_job

SESSION, POINTED = f"{ADD_ON}.scene.fixing.session.FixSession.active", f"{ADD_ON}.scene.maps.pointed.Pointed"
SEAT, OTHER_SEAT, ARM = (0.3, -0.15, 0.45), (-0.3, -0.15, 0.45), (0.72, -0.1, 0.6)


@pytest.fixture(autouse=True)
def sofa(window):
    bring_in(window, forms.SOFA, 2.2)


def score_at(window, place):
    return window.ask(f"""
        mesh = bpy.data.objects["sofa"].data
        nearest = min(mesh.vertices, key=lambda vertex: (vertex.co - Vector({place})).length)
        mesh.attributes["softness_score"].data[nearest.index].value
    """)


def pixel(window, place):
    return window.ask(f"pixel_of({place})")


def warmth(picture, at):
    """Red less blue."""
    return np.mean(picture[at[1] - 8 : at[1] + 8, at[0] - 8 : at[0] + 8] @ [1, 0, -1])


def test_a_part_is_set_by_a_key_or_a_drag_and_undone(window, screenshot):
    run_job(window, "softness.click_parts")
    before, arm = score_at(window, SEAT), score_at(window, ARM)
    window.move(*(seat := pixel(window, SEAT)))
    assert warmth(screenshot("parts"), seat) > 40
    window.key("2")
    assert [score_at(window, each) for each in (SEAT, OTHER_SEAT, ARM)] == [0.25, 0.25, arm]
    assert warmth(screenshot(), seat) < -20
    window.key("t")
    window.drag(seat, (seat[0] + 75, seat[1]))
    assert [score_at(window, each) for each in (SEAT, OTHER_SEAT)] == pytest.approx([0.5, 0.25], abs=0.02)
    window.key("ctrl+z")
    assert score_at(window, SEAT) == 0.25
    window.key("Escape")
    assert window.ask(f"{SESSION} is None")
    for _ in range(3):
        window.key("ctrl+z")
    assert score_at(window, SEAT) == before


def test_the_brush_shows_its_stroke_live_with_blenders_size_and_symmetry(window, screenshot):
    window.ask("""
        bpy.ops.softness.set_softness(value=0.5)
        bpy.context.tool_settings.unified_paint_settings.strength = 1
        setattr(bpy.context.object.data, "use_mirror_x", True)
    """)
    run_job(window, "softness.brush")
    window.move(*(seat := pixel(window, SEAT)))
    window.key("f")
    window.click(seat[0] + 30, seat[1])
    assert window.ask("bpy.context.tool_settings.unified_paint_settings.size") == pytest.approx(80, abs=3)
    window.move(*seat)
    rest = screenshot()
    window.xdotool("mousedown", 1)
    window.move(seat[0] + 10, seat[1])
    assert warmth(screenshot("brush"), other := pixel(window, OTHER_SEAT)) > warmth(rest, other) + 30
    window.xdotool("mouseup", 1)
    assert [score_at(window, each) for each in (SEAT, OTHER_SEAT, ARM)] == pytest.approx([0.75, 0.75, 0.5], abs=0.03)
    window.click(*seat, holding=["ctrl"])
    assert score_at(window, SEAT) == pytest.approx(0.5, abs=0.04)
    window.key("Escape")


def test_a_material_is_set_from_its_table(window, screenshot):
    window.ask("bpy.context.object.data.materials.append(bpy.data.materials.new('Velvet'))")
    run_job(window, "softness.paint")
    before = score_at(window, SEAT)
    window.toggle_panels("By Material")
    window.press("softness.set_material_softness")
    window.key("Return")
    wait_for_job(window)
    window.wait_until("'softness_override_1' in bpy.data.materials['Velvet']")
    assert score_at(window, SEAT) == score_at(window, (0.7, -0.3, 0.02)) > 0.4
    window.hover_over_viewport()
    screenshot("materials")
    window.key("ctrl+z")
    assert score_at(window, SEAT) == before != score_at(window, ARM)


def test_teach_takes_an_absolute_answer(window):
    run_job(window, "softness.teach")
    window.ask('bpy.ops.view3d.view_axis(type="TOP")')
    window.wait_until(
        "area().spaces.active.region_3d.view_rotation.w > 0.99999 or not bpy.ops.view3d.view_axis(type='TOP')"
    )
    assert window.ask("area().spaces.active.shading.color_type") == "TEXTURE"
    window.click(*pixel(window, SEAT))
    window.key("1")
    window.key("Escape")
    assert max(score_at(window, SEAT), score_at(window, OTHER_SEAT)) < 0.1
    assert window.ask("area().spaces.active.shading.color_type") == "MATERIAL"
    window.key("ctrl+z")
    assert (
        window.ask(f"{ADD_ON}.scene.labels.labels.graded_ids({ADD_ON}.scene.shapes.groups.all_groups(bpy.context)[0])")
        == []
    )


def test_the_map_follows_sculpting_and_paint_keeps_the_mode(window, screenshot):
    run_job(window, "softness.paint")
    window.ask("""
        brush = bpy.data.brushes.new("Draw", mode="SCULPT")
        brush.strength = 1
        brush.asset_mark(), bpy.ops.object.mode_set(mode="SCULPT")
    """)
    window.hover_over_viewport()
    window.wait_until(
        "bpy.ops.brush.asset_activate(asset_library_type='LOCAL', relative_asset_identifier='Brush/Draw')"
    )
    seat = pixel(window, SEAT)
    place = "max(v.co.z for v in bpy.context.object.data.vertices if v.co.y < -0.05 and abs(v.co.x) < 0.5)"
    height = window.ask(place)
    for _ in range(3):
        window.drag((seat[0] - 40, seat[1]), (seat[0] + 40, seat[1]))
    assert window.ask(place) > height + 0.01
    assert warmth(screenshot("sculpted"), seat) > 25
    run_job(window, "softness.paint")
    assert window.ask("bpy.context.mode") == "SCULPT"
    assert warmth(screenshot(), seat) > 45


@pytest.mark.parametrize("mode", ["EDIT", "VERTEX_PAINT", "WEIGHT_PAINT", "SCULPT"])
def test_the_map_shows_in_every_mode_with_its_opacity(window, screenshot, mode):
    run_job(window, "softness.paint")
    window.ask(
        f"bpy.ops.object.mode_set(mode='{mode}'), {mode == 'EDIT'} and bpy.ops.mesh.select_all(action='DESELECT')"
    )
    seat, found = pixel(window, SEAT), []
    for opacity in (0, 0.5, 1):
        window.ask(f"setattr(bpy.context.scene.softness, 'working_opacity', {opacity}), area().tag_redraw()")
        found.append(warmth(screenshot(mode.lower() if opacity == 0.5 else None), seat))
    assert found[0] + 30 < found[1] < found[2] - 15


def test_the_value_under_the_pointer_is_told_and_a_hidden_map_is_explained(window, screenshot):
    run_job(window, "softness.paint")
    run_job(window, "softness.paint")  # The pointer has not left the button, which must not be grey.
    window.move(*pixel(window, SEAT))
    assert window.ask(f"{POINTED}.softness") == pytest.approx(score_at(window, SEAT), abs=0.02)
    assert window.ask(f"{ADD_ON}.panels.visibility.why_hidden(bpy.context)") is None
    window.key("shift+alt+z")
    assert "overlays are off" in window.ask(f"{ADD_ON}.panels.visibility.why_hidden(bpy.context)")
    screenshot("hidden")


def test_squash_is_added_from_its_button_and_the_map_follows_the_animation(window, screenshot):
    window.ask(f"""
        sofa = bpy.context.object
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.14, location=Vector({SEAT}) + Vector((0, 0, 0.5)))
        ball = bpy.context.object
        ball.keyframe_insert("location", frame=1)
        ball.location.z -= 0.47
        ball.keyframe_insert("location", frame=10)
        ball.select_set(False), sofa.select_set(True), ball.hide_set(False)
        bpy.context.view_layer.objects.active, ball.display_type = sofa, "BOUNDS"
        bpy.context.scene.frame_set(1)
    """)
    window.press("softness.add_squash")
    window.xdotool("mousemove_relative", "--", 0, -30)  # off the collider's field, which Return would open
    window.key("Return")
    window.wait_until("len(bpy.data.objects['sofa'].modifiers) == 1")
    window.hover_over_viewport()
    rest, seat = screenshot(), pixel(window, SEAT)
    window.ask("bpy.context.scene.frame_set(10)")
    dented = screenshot("dented")
    assert (np.abs(dented - rest).max(axis=2) > 12)[
        seat[1] - 30 : seat[1] + 30, seat[0] - 50 : seat[0] + 50
    ].mean() > 0.15
    assert warmth(dented, seat) > 60

"""The window stays live, and shows the scene as it is, during and between slow jobs."""

import forms
import numpy as np
from real_window import ADD_ON, FOLDER, JOB, bring_in, wait_for_job

PAINTED = "sum('softness_score' in obj.data.attributes for obj in bpy.data.objects)"
LABELS = f"len({ADD_ON}.scene.annotations.record.read_annotations(bpy.context.object.data).raters)"


def test_each_map_comes_as_it_is_ready_and_a_cancel_leaves_one_undo_step(window):
    bring_in(window, forms.SOFA, 2.2)
    window.ask("""
        for _ in range(59):
            bpy.ops.object.duplicate()
            bpy.context.object.location.y += 2
            bpy.context.object.display_type = "BOUNDS"
        bpy.ops.object.select_all(action="SELECT")
        bpy.context.scene.softness.show_map = False
        bpy.ops.ed.undo_push()
    """)
    window.press("softness.paint")
    window.wait_until(PAINTED)
    window.ask("bpy.ops.softness.cancel()")
    window.settle()
    assert 0 < window.ask(PAINTED) < 60
    window.hover_over_viewport()
    window.key("ctrl+z")
    assert window.ask(f"{PAINTED}, len(bpy.data.objects)") == [0, 60]


def test_many_labels_come_in_behind_a_live_window_all_or_none(window):
    bring_in(window, forms.SOFA, 2.2)
    count = window.ask("len(bpy.context.object.data.vertices)")
    rows = (f"sofa,{a % count},{(7 * a + 1 + a // count) % count},a" for a in range(3000))
    rows = [row for row in rows if len({*row.split(",")}) == 4]
    (window.folder / "many.csv").write_text("\n".join(["shape,vertex_a,vertex_b,answer", *rows]))
    for cancelled in (True, False):
        window.ask(f"bpy.ops.softness.import_labels('INVOKE_DEFAULT', True, filepath='{FOLDER}/many.csv')")
        window.wait_until("len(bpy.context.window_manager.windows) == 2")
        window.press("file.execute", within="file_browsers_buttons()")
        if cancelled:
            assert window.ask(f"{JOB} is not None and bpy.ops.softness.cancel()")
        wait_for_job(window)
        window.settle()
        assert window.ask(LABELS) == (0 if cancelled else len(rows))
    window.hover_over_viewport()
    window.key("ctrl+z")
    assert window.ask(LABELS) == 0


def test_the_overlay_follows_hiding_copying_and_deleting(window, screenshot):
    def coloured():
        return (np.ptp(window.viewport_in(screenshot()), axis=2) > 60).mean()

    bring_in(window, forms.SOFA, 4)
    plain = coloured()
    window.ask("bpy.ops.softness.paint()")
    one = coloured()
    assert one > plain + 0.02
    window.hover_over_viewport()
    window.key("h")
    assert coloured() < plain + (one - plain) / 2
    window.key("alt+h")
    for key in ("shift+d", "z", "1", "Return"):
        window.key(key)
    assert coloured() > one + 0.01
    window.key("Delete")
    assert abs(coloured() - one) < 0.005


def test_the_sidebar_has_the_new_size_after_a_drag(window):
    bring_in(window, forms.SOFA, 4)
    window.hover_over_viewport()
    size = f"{ADD_ON}.scene.blender.until_changed.kept(bpy.context, {ADD_ON}.panels.felt._real_size, 1)"
    before = window.ask(size)
    for key in ("s", "2", "Return"):
        window.key(key)
    assert before != window.ask(size) == window.ask(f"{ADD_ON}.panels.felt._real_size(bpy.context)")

"""Annotations through edits that are made by mouse and keyboard, and what the sidebar says of a missing measure."""

import shutil

import forms
from real_window import ADD_ON, FOLDER, bring_in, recorded, wait_for_job

CORRECTED = f"""
    copy = bpy.context.object.to_mesh()
    layer = {ADD_ON}.scene.blender.correction_layers.read_layer(copy, ".softness_corrections_1")
    0 if layer is None else int(layer[:, 1].sum())
"""


def labelled_sofa(window):
    bring_in(window, forms.SOFA, 2.2)
    shutil.copy(forms.SOFA_LABELS, window.folder)
    window.ask(f"bpy.ops.softness.import_labels('EXEC_DEFAULT', True, filepath='{FOLDER}/sofa_labels.csv')")
    window.hover_over_viewport()


def test_labels_survive_a_converted_stack_and_its_undo_and_redo(window):
    labelled_sofa(window)
    window.ask("""
        bend = bpy.context.object.modifiers.new("Bend", "SIMPLE_DEFORM")
        bend.deform_method, bend.angle = "BEND", 0.9
        bpy.context.object.modifiers.new("Remesh", "REMESH").voxel_size = 0.03
        bpy.ops.ed.undo_push()
    """)
    straight = recorded(window)
    window.ask("bpy.ops.object.convert('EXEC_DEFAULT', True)")
    bent = recorded(window)
    assert len(bent) == 120
    window.key("ctrl+z")
    assert recorded(window) == straight
    window.key("ctrl+shift+z")
    assert recorded(window) == bent
    assert window.ask("len(bpy.data.objects)") == 1


def test_set_in_edit_mode_stays_there_and_is_one_undo_step(window):
    labelled_sofa(window)
    for key in ("Tab", "alt+a"):
        window.key(key)
    left, top, right, bottom = window.ask("clear_box()")
    window.drag((left + (right - left) // 4, top + (bottom - top) // 4), ((left + right) // 2, (top + bottom) // 2))
    selected = window.ask("bpy.context.object.data.total_vert_sel")
    assert selected > 0
    for _ in range(2):
        window.ask("bpy.ops.softness.set_softness('INVOKE_DEFAULT', True, value=1)")
        wait_for_job(window)
        window.settle()
        assert window.ask("bpy.context.mode") == "EDIT_MESH"
        assert window.ask(CORRECTED) == selected
    for _ in range(2):
        window.key("ctrl+z")
    window.key("Tab")
    assert window.ask(CORRECTED) == 0
    assert len(recorded(window)) == 120


def test_the_sidebar_offers_the_bundled_measure_for_a_missing_one(window, screenshot):
    labelled_sofa(window)
    window.ask("bpy.ops.softness.paint()")
    window.ask("setattr(bpy.context.scene.softness, 'measure', '//My taste.safetensors')")
    window.ask("region('UI').tag_redraw()")
    screenshot("missing_measure")
    window.press("softness.use_measure")
    assert window.ask("bpy.context.scene.softness.measure") == ""

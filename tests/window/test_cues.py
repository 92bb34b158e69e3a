"""The sidebar tells which cue decided, in a real window."""

import forms
from real_window import ADD_ON, bring_in, run_job

WORDS = f"{ADD_ON}.scene.maps.pointed.Pointed.words"


def test_the_sidebar_names_the_cue_under_the_pointer(window, screenshot):
    bring_in(window, forms.SOFA, 2.2)
    run_job(window, "softness.paint")
    window.move(*(seat := window.ask("pixel_of((0.3, -0.15, 0.45))")))
    assert window.ask(WORDS).startswith("Decided by ")
    screenshot("bundled")
    window.move(*window.ask("pixel_of((0, 0, 1.05))"))
    assert window.ask(WORDS) == ""
    window.ask("bpy.ops.softness.set_softness(value=0.2)")
    window.move(*seat)
    assert window.ask(WORDS) == "Set by hand"

"""Time an answer in the teaching mode on a mesh of over 100,000 vertices, in a real window.

Needs what the window tests need. The window is drawn in software there, so Blender's own drawing is timed apart.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import build
import window_blender
from environments import ROOT

# For each answer: when the mode gets its key and has handled it, and when the overlay starts and ends sending the map.
_STOPWATCH = """
import time
add_on, marks = sys.modules['bl_ext.user_default.softness'], []
mode, overlay = add_on.operators.teaching.SOFTNESS_OT_teach_mode, add_on.panels.overlays.maps.MapOverlay
def timed(function, opens):
    def run(*arguments):
        start, result = time.perf_counter(), function(*arguments)
        if opens and arguments[2].type in "ABS" and arguments[2].value == "PRESS":
            marks.append([start, time.perf_counter()])
        elif not opens and marks and len(marks[-1]) == 2:
            marks[-1] += [start, time.perf_counter()]
        return result
    return run
mode.on_event, overlay._painted = timed(mode.on_event, True), timed(overlay._painted, False)
bpy.ops.object.mode_set(mode="EDIT")
bpy.ops.mesh.select_all(action="SELECT")
bpy.ops.mesh.subdivide(number_cuts=4)
bpy.ops.mesh.select_all(action="DESELECT")
bpy.ops.object.mode_set(mode="OBJECT")
bpy.ops.softness.teach("INVOKE_DEFAULT")
len(bpy.context.object.data.vertices)
"""


def main() -> None:
    sys.path.append(str(ROOT / "tests/support"))
    from real_window import ADD_ON, RealWindow, bring_in

    with tempfile.TemporaryDirectory() as folder:
        window = RealWindow(window_blender.prepare(), build.build("linux-x64", "3.13", "small", Path(folder)))
        try:
            window.open()
            bring_in(window, ROOT / "samples/sofa.ply", 3.0)
            vertices = window.ask(_STOPWATCH)
            window.wait_until(f"{ADD_ON}.scene.teaching.session.TeachingSession.active is not None")
            for key in "abs" * 7:
                window.key(key)
                window.wait_until(f"len({ADD_ON}.scene.teaching.session.TeachingSession.active.points) == 2")
            marks = window.ask("marks")
        finally:
            window.close()
    ours = [1000 * (handled - pressed + sent - sending) for pressed, handled, sending, sent in marks]
    drawing = statistics.median(1000 * (sending - handled) for _, handled, sending, _ in marks)
    print(
        f"{vertices:,} vertices, {len(ours)} answers: median {statistics.median(ours):.0f} ms, most {max(ours):.0f} ms"
    )
    print(f"Blender's own drawing in between: median {drawing:.0f} ms")


if __name__ == "__main__":
    main()

"""Time an answer in the teaching mode on a 100,000-vertex mesh, in a real window: from the key to the map's new values.

Needs what the window tests need. The window is drawn in software there, so the frame itself is not timed.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import build
import window_blender
from environments import ROOT

# Notes when the mode gets a key, when it has handled it, and how long the overlay then takes to send the values.
_STOPWATCH = """
import time
add_on, marks = sys.modules['bl_ext.user_default.softness'], {"handle": [], "send": []}
def timed(function, name, counts):
    def run(*arguments):
        start, result = time.perf_counter(), function(*arguments)
        if counts(arguments, result):
            marks[name].append(time.perf_counter() - start)
        return result
    return run
mode, overlay = add_on.operators.teach.SOFTNESS_OT_teach_mode, add_on.panels.map_overlay
mode._do = timed(mode._do, "handle", lambda arguments, _: arguments[1] != "SKIP")
overlay._following_session = timed(overlay._following_session, "send", lambda given, made: made is not given[0])
bpy.ops.object.mode_set(mode="EDIT")
bpy.ops.mesh.select_all(action="SELECT")
bpy.ops.mesh.subdivide(number_cuts=3)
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
            window.wait_until(f"{ADD_ON}.scene.teaching.Session.active is not None")
            for key in "abs" * 7:
                window.key(key)
            marks = window.ask("marks")
        finally:
            window.close()
    totals = [1000 * (handle + send) for handle, send in zip(marks["handle"], marks["send"][1:], strict=False)]
    print(
        f"{vertices:,} vertices, {len(totals)} answers: median {statistics.median(totals):.0f} ms, most {max(totals):.0f} ms"
    )


if __name__ == "__main__":
    main()

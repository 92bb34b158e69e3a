"""Runs in the windowed Blender. Evaluates what the test asks, so that the test can see what its clicks did."""

import json
import sys
import traceback
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

FOLDER = Path(sys.argv[-1])


def window():
    return bpy.context.window_manager.windows[0]


def area():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind):
    return next(region for region in area().regions if region.type == kind)


def pixel_of(position):
    """Counted from the top left, as the mouse is."""
    x, y = location_3d_to_region_2d(region("WINDOW"), area().spaces.active.region_3d, Vector(position))
    return round(region("WINDOW").x + x), round(window().height - region("WINDOW").y - y)


def button_under_mouse():
    bpy.context.window_manager.clipboard = ""
    with bpy.context.temp_override(region=region("UI")):
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
    return bpy.context.window_manager.clipboard


def answer():
    if (question := FOLDER / "question.py").exists():
        *statements, expression = question.read_text().strip().split("\n")
        question.unlink()
        try:
            with bpy.context.temp_override(window=window(), area=area(), region=region("WINDOW")):
                exec("\n".join(statements), globals())
                reply = json.dumps({"value": eval(expression)}, default=list)
        except Exception:
            reply = json.dumps({"error": traceback.format_exc()})
        (FOLDER / "reply.part").write_text(reply)
        (FOLDER / "reply.part").rename(FOLDER / "reply.json")
    return 0.02


bpy.app.timers.register(answer, persistent=True)

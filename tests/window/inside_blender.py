"""Runs in the windowed Blender. Evaluates what the test asks, so that the test can see what its clicks did."""

import json
import sys
import time
import traceback
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

FOLDER = Path(sys.argv[-1])
drawn = set()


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


def hide_floor_and_outlines():
    space = area().spaces.active
    for name in ("floor", "ortho_grid", "axis_x", "axis_y", "outline_selected"):
        setattr(space.overlay, f"show_{name}", False)
    space.shading.show_object_outline = False


def nap_during(job):
    waking = time.monotonic() + 1
    while job and not job.has_news and time.monotonic() < waking:
        time.sleep(0.02)
    return job


def owners_of(region):
    everywhere = ((each, area) for each in bpy.context.window_manager.windows for area in each.screen.areas)
    return next((each, area) for each, area in everywhere if region in area.regions[:])


def box_of(region):
    """Left, top, right and bottom on the screen, which the first window fills."""
    own_window, _ = owners_of(region)
    left, bottom = own_window.x + region.x, window().height - own_window.y - region.y
    return left, bottom - region.height, left + region.width, bottom


def clear_box():
    """Of the viewport, without what lies over its sides. The gizmos are about three rows wide."""
    left, top, right, bottom = box_of(region("WINDOW"))
    top += region("HEADER").height + region("TOOL_HEADER").height + 2 * row_height()
    return left + region("TOOLS").width, top, right - region("UI").width - 4 * row_height(), bottom - row_height()


def middle_of(region):
    left, top, right, bottom = box_of(region)
    return (left + right) // 2, (top + bottom) // 2


def file_browsers_buttons():
    regions = bpy.context.window_manager.windows[1].screen.areas[0].regions
    return next(region for region in regions if region.type == "EXECUTE")


def row_height():
    return region("HEADER").height


def button_colours():
    """At rest and pressed in."""
    theme = bpy.context.preferences.themes[0].user_interface.wcol_tool
    return [[round(255 * channel) for channel in colour[:3]] for colour in (theme.inner, theme.inner_sel)]


def button_under_mouse(region):
    """Its Python call, or nothing."""
    own_window, own_area = owners_of(region)
    bpy.context.window_manager.clipboard = ""
    with bpy.context.temp_override(window=own_window, area=own_area, region=region):
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
    return bpy.context.window_manager.clipboard


def colour_titles(colour):
    """Returns the colour that the panels' titles had."""
    theme = bpy.context.preferences.themes[0].view_3d.space
    before, theme.button_title = theme.button_title[:], colour
    return before


def panels(parent=""):
    """The add-on's, in the order of their registration, which is the sidebar's."""
    registered = (getattr(bpy.types, name) for name in bpy.types.__dir__() if name.startswith("SOFTNESS_PT_"))
    siblings = (panel for panel in registered if getattr(panel, "bl_parent_id", "") == parent)
    return [panel for panel in siblings if not hasattr(panel, "poll") or panel.poll(bpy.context)]


def note_drawn(panel, _context):
    drawn.add(type(panel))


def watch_panels(parent=""):
    """Only an open panel is drawn."""
    drawn.clear()
    for panel in panels(parent):
        panel.remove(note_drawn)
        panel.append(note_drawn)
        watch_panels(panel.__name__)
    region("UI").tag_redraw()


def panels_drawn(parent=""):
    found = {}
    for panel in panels(parent):
        found[panel.bl_label or panel.__name__] = panel in drawn
        if panel in drawn:
            found |= panels_drawn(panel.__name__)
    return found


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

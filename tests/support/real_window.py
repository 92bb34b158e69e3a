"""Driving a real Blender window with the mouse and keyboard."""

import json
import os
import shutil
import subprocess
import textwrap
import time
from pathlib import Path

import numpy as np
from PIL import ImageGrab
from scipy import ndimage

WIDTH, HEIGHT = 1280, 800
FOLDER = Path("/tmp/softness")  # as Blender sees it
ADD_ON = "sys.modules['bl_ext.user_default.softness']"
JOB = f"{ADD_ON}.scene.jobs.job.Job.in_window"
_PANEL_SLIDE_SECONDS = 0.3


def wait_for(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.02)
    return result


class RealWindow:
    def __init__(self, system, extension):
        self.folder = system / FOLDER.relative_to("/")
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        for path in (extension, Path(__file__).parents[1] / "window/inside_blender.py"):
            shutil.copy(path, self.folder)
        screen = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp"]
        self._screen = subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.display = f":{self._screen.stdout.readline().strip()}"
        self._blender = None
        self._plain = False
        self._last_pressed = {}
        settings = [f"DISPLAY={self.display}", f"BLENDER_USER_RESOURCES={FOLDER}/user", "PATH=/usr/bin", "LANG=C.UTF-8"]
        settings += ["PYTHONUNBUFFERED=1", "OPENBLAS_NUM_THREADS=1"]
        self.command = ["chroot", system, "env", "-i", *settings, "blender"]
        self._extension = FOLDER / extension.name

    def open(self, plain=False):
        """Without a graphics card, a redraw is the slowest thing here. `plain` leaves out what only adds polish."""
        self._plain = plain
        install = ["-c", "extension", "install-file", "--repo", "user_default", "--enable", self._extension]
        subprocess.run([*self.command, *install], check=True)
        preferences = f"""
            import bpy
            bpy.context.preferences.view.show_splash = False
            if {plain}:
                bpy.context.preferences.system.viewport_aa = "OFF"
                bpy.context.preferences.system.use_overlay_smooth_wire = False
                bpy.context.preferences.system.use_edit_mode_smooth_wire = False
            bpy.ops.wm.save_userpref()
        """
        subprocess.run([*self.command, "--background", "--python-expr", textwrap.dedent(preferences)], check=True)
        geometry = ["--window-geometry", "0", "0", str(WIDTH), str(HEIGHT)]
        with (self.folder / "log.txt").open("w") as log:
            self._blender = subprocess.Popen(
                [*self.command, *geometry, "--python", FOLDER / "inside_blender.py", "--", FOLDER],
                stdout=log,
                stderr=log,
            )

    def start_afresh(self):
        """The default scene and layout, with the add-on's tab open."""
        self.ask("bpy.app.timers.register(lambda: bpy.ops.wm.read_homefile() and None)")
        self.settle()
        self.ask("setattr(area().spaces.active, 'show_region_ui', True)")
        if self._plain:
            self.ask("hide_floor_and_outlines()")
        self.hover_over_viewport()
        self.settle()
        self.ask("setattr(region('UI'), 'active_panel_category', 'Softness')")

    def close(self):
        for process in filter(None, (self._blender, self._screen)):
            process.terminate()
            process.wait()

    @property
    def log(self):
        return (self.folder / "log.txt").read_text()

    def ask(self, code):
        """Run lines of Python in Blender, and return the value of the last."""
        (self.folder / "question.part").write_text(textwrap.dedent(code))
        (self.folder / "question.part").rename(self.folder / "question.py")
        reply = self.folder / "reply.json"
        wait_for(lambda: reply.exists() or self._blender.poll() is not None, f"an answer to {code}")
        assert reply.exists(), f"Blender has quit:\n{self.log}"
        answer = json.loads(reply.read_text())
        reply.unlink()
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def wait_until(self, expression, seconds=60):
        return wait_for(lambda: self.ask(expression), expression, seconds)

    def settle(self):
        """Blender handles its input and redraws between two answers."""
        for _ in range(3):
            self.ask("0")

    def xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env={**os.environ, "DISPLAY": self.display}, check=True)
        self.settle()

    def move(self, x, y):
        self.xdotool("mousemove", x, y)

    def key(self, keys):
        *modifiers, key = keys.split("+")
        self._holding(modifiers, "key", key)

    def click(self, x, y, holding=()):
        self.move(x, y)
        self._holding(holding, "click", 1)

    def _holding(self, modifiers, *action):
        """Blender asks the screen which modifiers are down, so they must stay down until it has looked."""
        if modifiers:
            self.xdotool("keydown", *modifiers)
        self.xdotool(*action)
        if modifiers:
            self.xdotool("keyup", *modifiers)

    def drag(self, start, end, button=1):
        self.move(*start)
        self.xdotool("mousedown", button)
        self.move((start[0] + end[0]) // 2, (start[1] + end[1]) // 2)
        self.move(*end)
        self.xdotool("mouseup", button)

    def hover_over_viewport(self):
        """Keys go to whatever is under the pointer."""
        self.move(*self.ask("middle_of(region('WINDOW'))"))

    def visit_workspace(self, name):
        """Go there, move the mouse, and come back."""
        place = self.ask("middle_of(region('WINDOW'))")
        for step, workspace in enumerate((name, self.ask("window().workspace.name")), 1):
            self.ask(f"setattr(window(), 'workspace', bpy.data.workspaces['{workspace}'])")
            self.settle()
            self.move(place[0] + step, place[1])

    def viewport_in(self, picture):
        """The part of a screenshot that shows the scene, clear of the headers, the toolbar and the sidebar."""
        left, top, right, bottom = self.ask("clear_box()")
        return picture[top:bottom, left:right]

    def status_bar_in(self, picture):
        return picture[self.ask("window().height - min(each.y for each in window().screen.areas)") :]

    def toggle_panels(self, *labels):
        """Click the headers with these labels, in turn."""
        for label in labels:
            before = self._panels()
            self.click(*self._header_of(label, list(before)))
            time.sleep(_PANEL_SLIDE_SECONDS)
            assert self._panels()[label] != before[label], f"The click missed the header of {label}"

    def press(self, call, within="region('UI')"):
        """Click the button whose Python call contains the text. Blender says which button is under the pointer."""
        for place in self._places_to_try(call, within):
            self.move(*place)
            if call in self.ask(f"button_under_mouse({within})"):
                self._last_pressed[call] = place
                return self.xdotool("click", 1)
        raise AssertionError(f"There is no button for {call}")

    def screenshot(self):
        self.settle()
        return ImageGrab.grab(xdisplay=self.display)

    def _panels(self):
        """By label and from the top down, whether each of the sidebar's panels is open."""
        self.ask("watch_panels()")
        self.settle()
        return self.ask("panels_drawn()")

    def _header_of(self, label, labels):
        """Blender tells nobody where a header is, so the titles get a colour that nothing else has."""
        usual = self.ask("colour_titles((1, 0, 1))")
        pixels, left, top = self._pixels_of("region('UI')")
        self.ask(f"colour_titles({usual})")
        red, green, blue = np.moveaxis(pixels, 2, 0)
        in_title = (np.minimum(red, blue) - green > 60).any(axis=1)
        lines = ndimage.find_objects(ndimage.label(in_title)[0])
        assert label in labels[: len(lines)], f"The sidebar shows no panel called {label}"
        (rows,) = lines[labels.index(label)]
        return left + pixels.shape[1] // 2, top + (rows.start + rows.stop) // 2

    def _places_to_try(self, call, within):
        """Where it was last time, then the middle of each patch that has the colour of the theme's buttons."""
        if call in self._last_pressed:
            yield self._last_pressed[call]
        self.ask(f"{within}.tag_redraw()")  # A script's changes do not ask for that.
        self.move(*self.ask(f"box_of({within})")[:2])  # A button under the pointer would be lit.
        pixels, left, top = self._pixels_of(within)
        plain = np.any([np.abs(pixels - colour).max(axis=2) <= 1 for colour in self.ask("button_colours()")], axis=0)
        half_a_row = self.ask("row_height()") / 2
        for rows, columns in ndimage.find_objects(ndimage.label(plain)[0]):
            if min(rows.stop - rows.start, columns.stop - columns.start) > half_a_row:
                yield left + (columns.start + columns.stop) // 2, top + (rows.start + rows.stop) // 2

    def _pixels_of(self, region):
        left, top, _, _ = box = self.ask(f"box_of({region})")
        return np.array(self.screenshot().convert("RGB").crop(box), int), left, top


def bring_in(window, path, distance):
    shutil.copy(path, window.folder)
    window.ask(f"""
        bpy.ops.object.select_all(action="SELECT")
        bpy.ops.object.delete()
        bpy.ops.wm.ply_import(filepath="{FOLDER / path.name}")
        view = area().spaces.active.region_3d
        view.view_rotation = Vector((0.45, -1, 0.6)).to_track_quat("Z", "Y")
        view.view_location = view.view_rotation @ Vector(({0.08 * distance}, 0, 0))
        view.view_location.z += bpy.context.object.dimensions.z / 2
        view.view_distance = {distance}
        bpy.ops.ed.undo_push()
    """)
    window.settle()


def run_job(window, call):
    window.press(call)
    wait_for_job(window)


def wait_for_job(window, seconds=60):
    """Blender naps meanwhile, as redrawing the progress bar would take as much of the processor as the job."""
    window.wait_until(f"nap_during({JOB}) is None", seconds)


def choose_folder(window, call, folder):
    """Press a button that opens the file browser, and accept the folder there."""
    window.press(call)
    window.wait_until("len(bpy.context.window_manager.windows) == 2")
    window.ask(f"""
        browser = bpy.context.window_manager.windows[1]
        setattr(browser.screen.areas[0].spaces.active.params, "directory", b"{folder}/")
    """)
    window.press("file.execute", within="file_browsers_buttons()")
    window.wait_until("len(bpy.context.window_manager.windows) == 1")


def recorded(window):
    return window.ask(f"""
        scene = {ADD_ON}.scene
        found = scene.labels.labels.last_seen(scene.shapes.groups.all_groups(bpy.context)[0])
        [(label.a.spot.position.tolist(), label.b.spot.position.tolist(), label.answer.name) for label in found]
    """)

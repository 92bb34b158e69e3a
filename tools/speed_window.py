"""The parts of the speed benchmark that need a real window."""

import shutil
import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import bpy
import build
import window_blender
from environments import ROOT
from speed_tools import Inputs, labels_for, vertex_count

from softness.scene.blender.meshes import positions_of

sys.path.append(str(ROOT / "tests/support"))
from real_window import ADD_ON, FOLDER, RealWindow, bring_in, wait_for_job

_SESSION = f"{ADD_ON}.scene.teaching.session.TeachingSession.active"


@contextmanager
def timed_window(inputs: Inputs) -> Iterator[Any]:
    """With the add-on's tab open, and `speed_stopwatch` in it as `watch`."""
    window = RealWindow(window_blender.prepare(), build.build("linux-x64", "3.13", "small", inputs.folder))
    try:
        window.open(plain=True)
        shutil.copy(Path(__file__).with_name("speed_stopwatch.py"), window.folder)
        window.ask(f"sys.path.append('{FOLDER}'); import speed_stopwatch as watch\n0")
        window.start_afresh()
        yield window
    finally:
        window.close()


def press(window: Any, call: str) -> tuple[float, float]:
    """Start an operator as its button does, and accept any dialog. Its seconds, and its longest without a redraw."""
    window.hover_over_viewport()
    window.ask("watch.reset()\nbpy.ops.softness." + call.replace("(", "('INVOKE_DEFAULT', True, ", 1))
    window.settle()
    if window.ask("len(bpy.context.window_manager.windows)") > 1:
        window.press("file.execute", within="file_browsers_buttons()")
    elif not window.ask("watch.span"):
        window.key("Return")
    window.wait_until("watch.span")
    wait_for_job(window, 600)
    window.settle()
    (start, end), turns = window.ask("watch.span, watch.turns")
    return end - start, max(sum(turn.values()) for turn in turns)


def teach(inputs: Inputs) -> Iterator[str]:
    """From an answer's key to the new map on the graphics card."""
    path = inputs.shape(135_000)
    with timed_window(inputs) as window:
        bring_in(window, path, 3.0)
        window.hover_over_viewport()
        window.ask("bpy.ops.softness.teach('INVOKE_DEFAULT')")
        window.wait_until(f"{_SESSION} is not None")
        window.settle()
        window.ask(f"""
            overlay = {ADD_ON}.panels.overlays.maps.MapOverlay
            overlay._painted = watch.within(overlay._painted, "sending")
            watch.reset()
        """)
        for key in "abs" * 7:
            window.key(key)
            window.wait_until(f"len({_SESSION}.points) == 2")
        turns = [turn for turn in window.ask("watch.turns") if {"key", "sending"} & {*turn}]
    # The drawing may fall into the next turn.
    pairs = (pair for pair in pairwise(turns) if "key" in pair[0])
    times = [1000 * (turn["key"] + (turn.get("sending") or after["sending"])) for turn, after in pairs]
    yield f"{vertex_count()}, {len(times)} answers: median {statistics.median(times):.0f} ms, most {max(times):.0f}"


def redraw(inputs: Inputs) -> Iterator[str]:
    """In scenes where Softness is not in use."""
    with timed_window(inputs) as window:
        for count in (300, 3000, 30_000):
            window.ask(f"""
                for name in map(str, range(len(bpy.data.objects), {count})):
                    bpy.context.collection.objects.link(bpy.data.objects.new(name, bpy.data.meshes.new(name)))
                0
            """)
            window.settle()
            window.ask("watch.reset()")
            for _ in range(25):
                window.ask("area().tag_redraw()")
                window.settle()
            turns = [turn for turn in window.ask("watch.turns") if {"sidebar", "POST_VIEW"} <= {*turn}]
            overlay = 1000 * statistics.median(turn["POST_VIEW"] + turn["POST_PIXEL"] for turn in turns)
            sidebar = 1000 * statistics.median(turn["sidebar"] for turn in turns)
            yield f"{count:,} objects: overlay {overlay:.2f} ms, sidebar {sidebar:.2f} ms"


def labels(inputs: Inputs) -> Iterator[str]:
    """Importing as many as a shape can have."""
    path = inputs.shape(90_000)
    with timed_window(inputs) as window:
        labels_for(window.folder / "labels.csv", path.stem, positions_of(bpy.context.object.data)[:, 2], 20_000)
        for _ in range(3):
            bring_in(window, path, 3.0)
            taken, longest = press(window, f"import_labels(filepath='{FOLDER}/labels.csv')")
            count = window.ask(
                f"len({ADD_ON}.scene.annotations.record.read_annotations(bpy.context.object.data).raters)"
            )
            yield f"{count:,} on {vertex_count()}: {taken:.1f} s, at most {1000 * longest:.0f} ms without a redraw"

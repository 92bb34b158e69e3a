"""When Blender keeps its warm worker, and when it lets go."""

import subprocess
import sys

import bpy
import psutil

import softness


def workers():
    return {
        child.pid for child in psutil.Process().children() if "softness.core.jobs.worker" in " ".join(child.cmdline())
    }


def warm_up():
    bpy.ops.softness.paint()
    assert len(workers()) == 1
    return workers()


def test_a_second_paint_has_the_same_worker(stool):
    assert warm_up() == warm_up()


def test_a_new_file_ends_the_worker(stool):
    warm_up()
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not workers()


def test_disabling_ends_the_worker(stool):
    warm_up()
    softness.unregister()
    left = workers()
    softness.register()
    assert not left


def test_a_script_that_has_painted_ends():
    script = "import bpy, softness; softness.register(); bpy.ops.softness.paint()"
    assert subprocess.run([sys.executable, "-c", script], timeout=120, check=False).returncode == 0

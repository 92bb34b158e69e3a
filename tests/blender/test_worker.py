"""When Blender keeps its warm worker, and when it lets go."""

import bpy
import psutil
import pytest

import softness


def workers():
    return {
        child.pid for child in psutil.Process().children() if "softness.core.jobs.worker" in " ".join(child.cmdline())
    }


@pytest.fixture
def warm(stool):
    bpy.ops.softness.paint()
    assert len(workers()) == 1
    return workers()


def test_a_second_paint_has_the_same_worker(warm):
    bpy.ops.softness.paint()
    assert workers() == warm


def test_a_new_file_ends_the_worker(warm):
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not workers()


def test_disabling_ends_the_worker(warm):
    softness.unregister()
    left = workers()
    softness.register()
    assert not left

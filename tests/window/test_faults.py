"""Whatever happens during a job, Blender lives on, no worker is left, and no map lands on another mesh."""

import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import forms
import pytest
from folders import contents
from real_window import ADD_ON, FOLDER, JOB, bring_in, wait_for, wait_for_job

PAINTED = "[mesh.name for mesh in bpy.data.meshes if 'softness' in mesh.attributes]"
EXTENSION = "bl_ext.user_default.softness"


def is_running(process):
    return Path(f"/proc/{process}").exists() and " Z " not in Path(f"/proc/{process}/stat").read_text()


def paused_paint(window, call="paint('INVOKE_DEFAULT')"):
    worker = window.ask(f"""
        errors = []
        {ADD_ON}.operators.framework.base.error_message = lambda error: errors.append(str(error)) or str(error)
        bpy.ops.softness.{call}
        {JOB}.worker.process.send_signal({signal.SIGSTOP})
        {JOB}.worker.process.pid
    """)
    window.hover_over_viewport()
    return worker


def last_error(window):
    wait_for_job(window)
    return window.ask("errors[-1]")


@pytest.mark.parametrize(
    "keys", [("r", "x", "9", "Return"), ("Delete",), ("ctrl+z",), ("Tab", "a", "s", "2", "Return")], ids=str
)
def test_a_result_is_not_written_to_a_shape_that_has_changed(window, keys):
    bring_in(window, forms.SANDAL, 0.5)
    worker = paused_paint(window)
    for key in keys:
        window.key(key)
    os.kill(worker, signal.SIGCONT)
    wait_for_job(window)
    assert window.ask(PAINTED) == []
    assert "sandal_sole changed while it was being measured" in last_error(window)


def test_a_felt_export_of_a_shape_that_has_changed_is_dropped(window):
    bring_in(window, forms.SANDAL, 0.5)
    worker = paused_paint(window, f"export_felt('INVOKE_DEFAULT', directory='{FOLDER}/dropped')")
    for key in ("s", "2", "Return"):
        window.key(key)
    os.kill(worker, signal.SIGCONT)
    assert "Nothing was written" in last_error(window)
    assert not (window.folder / "dropped").exists()


def test_a_cancelled_correction_changes_nothing(window):
    paused_paint(window, "set_softness('INVOKE_DEFAULT', value=1)")
    window.press("softness.cancel")
    wait_for_job(window)
    assert window.ask("[name for name in bpy.context.object.data.attributes.keys() if 'softness' in name]") == []


def test_a_killed_worker_is_reported(window):
    worker = paused_paint(window)
    os.kill(worker, signal.SIGKILL)
    assert "stopped from outside" in last_error(window)


def test_blender_outlives_a_killed_idle_worker(window):
    window.ask("bpy.ops.softness.paint()")
    (worker,) = window.ask(f"[idle.worker.process.pid for idle in {ADD_ON}.scene.jobs.worker._idle.values()]")
    os.kill(worker, signal.SIGKILL)
    wait_for(lambda: not is_running(worker), "the worker to end")
    wait_for(lambda: len([*Path(f"/proc/{worker}/task").iterdir()]) == 1, "its other threads to end")
    assert window.ask("list(bpy.ops.softness.paint())") == ["FINISHED"]


def test_cancel_in_a_file_browser_is_no_error(window):
    logged = len(window.log)
    window.ask("bpy.ops.softness.export_felt('INVOKE_DEFAULT')")
    window.wait_until("len(bpy.context.window_manager.windows) == 2")
    window.press("file.cancel", within="file_browsers_buttons()")
    window.wait_until("len(bpy.context.window_manager.windows) == 1")
    assert "Traceback" not in window.log[logged:]


def test_opening_another_file_ends_the_worker(window):
    worker = paused_paint(window)
    window.start_afresh()
    assert not is_running(worker)
    assert window.ask(f"{JOB} is None")


def test_disabling_the_add_on_ends_the_worker_and_leaves_nothing_registered(window):
    worker = paused_paint(window)
    window.ask(f"bpy.ops.preferences.addon_disable(module='{EXTENSION}')")
    window.settle()
    left = window.ask("""
        handlers = [each for event in bpy.app.handlers if isinstance(event, list) for each in event]
        [each.__name__ for each in handlers if "softness" in each.__module__], hasattr(bpy.types.Scene, "softness")
    """)
    window.ask(f"bpy.ops.preferences.addon_enable(module='{EXTENSION}')")
    assert not is_running(worker)
    assert left == [[], False]
    assert window.ask(PAINTED) == []
    window.ask("bpy.ops.softness.paint()")
    assert window.ask(PAINTED) == ["Cube"]


@contextmanager
def small_disk(window, folder):
    (place := window.folder / folder).mkdir(exist_ok=True)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=600k", "tmpfs", place], check=False).returncode:
        pytest.skip("cannot mount a small disk here")
    try:
        yield place
    finally:
        subprocess.run(["umount", "--lazy", place], check=True)


def test_a_full_disk_is_named_and_leaves_the_last_model_whole(window):
    with small_disk(window, "small") as disk:
        model = (forms.STORED / "linear_1.safetensors").read_bytes()
        (disk / "mine.safetensors").write_bytes(model)
        refusal = window.ask(f"""
            bpy.context.scene.softness.measure = str({ADD_ON}.core.measures.kinds.BUNDLED)
            try:
                bpy.ops.softness.save_measure(filepath="/tmp/softness/small/mine.safetensors", replace=True)
            except RuntimeError as error:
                refusal = str(error)
            refusal
        """)
        assert "No space left" in refusal
        assert contents(disk) == {"mine.safetensors": model}


def test_a_job_that_fills_the_disk_says_so_and_leaves_nothing_there(window):
    with small_disk(window, "small") as disk:
        window.ask("import tempfile\nsetattr(tempfile, 'tempdir', '/tmp/softness/small')")
        worker = paused_paint(window)
        window.ask("setattr(tempfile, 'tempdir', None)")
        subprocess.run(["dd", "if=/dev/zero", f"of={disk}/filler"], check=False, capture_output=True)
        os.kill(worker, signal.SIGCONT)
        assert "is full" in last_error(window)
        assert window.ask(PAINTED) == []
        assert set(contents(disk)) == {"filler"}


@pytest.mark.parametrize("leave", ["bpy.ops.wm.quit_blender()", "os.kill(os.getpid(), 9)"])
def test_a_blender_that_quits_or_crashes_leaves_no_worker(window, leave):
    script = f"""
import bpy, os, sys
bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=5)
scene = {ADD_ON}.scene
surface = scene.blender.meshes.surface_of(bpy.context.object.data)
job = scene.jobs.job.Job(scene.perception.jobs.make_palette, "Ball", surface, 80)
print("worker", job.worker.process.pid, job.worker.folder, flush=True)
{leave}
"""
    said = subprocess.run(
        [*window.command, "--background", "--python-expr", script], capture_output=True, text=True, check=False
    ).stdout
    worker, folder = next(line.split()[1:] for line in said.splitlines() if line.startswith("worker"))
    wait_for(lambda: not is_running(worker), "the worker to end", seconds=20)
    assert not list(window.folder.parents[1].glob(f"{folder.lstrip('/')}*"))

"""Slow work in a subprocess, with progress and cancel."""

import errno
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from ..core.errors import SoftnessError
from ..core.jobs.messages import LOG, PROGRESS, REQUEST, RESULT, read_message, write_message

# Loads the package from its folder, whatever that is called, without putting its neighbours on the path.
# It ends by _exit, since the bpy module can hang on its way out.
_START_WORKER = """
import importlib.util, os, pathlib, sys, traceback
try:
    package, tasks, folder, parent = sys.argv[-4:]
    spec = importlib.util.spec_from_file_location("softness", package)
    sys.modules["softness"] = importlib.util.module_from_spec(spec)
    from softness.core.worker import main
    main(importlib.import_module(tasks).TASKS, pathlib.Path(folder), int(parent))
except BaseException:
    traceback.print_exc()
    sys.stderr.flush()
    os._exit(1)
os._exit(0)
"""


class Job:
    """One of core.tasks, running. Call `close` when done with it; that also cancels it."""

    # The job whose progress the sidebar shows. A window runs one at a time.
    in_window: ClassVar["Job | None"] = None
    _tasks = "softness.core.tasks"

    def __init__(self, task: str, **arguments: Any) -> None:
        self.task = task
        self._temporary = tempfile.TemporaryDirectory(prefix="softness-", ignore_cleanup_errors=True)
        self._folder = Path(self._temporary.name)
        package = Path(__file__).parents[1] / "__init__.py"
        try:
            write_message(self._folder / REQUEST, {"task": task, "arguments": arguments})
            (self._folder / PROGRESS).write_text("0 Starting\n")
            with (self._folder / LOG).open("wb") as log:
                self.process = subprocess.Popen(
                    [*self._command(), package, self._tasks, self._folder, str(os.getpid())],
                    env={**os.environ, **self._environment()},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            self._temporary.cleanup()
            raise SoftnessError(
                f"Cannot start the background job in {self._folder.parent}: {error.strerror}"
            ) from error

    @property
    def finished(self) -> bool:
        return self.process.poll() is not None

    def progress(self) -> tuple[float, str]:
        try:
            last_whole_line = (self._folder / PROGRESS).read_text(encoding="utf-8").split("\n")[-2]
        except OSError:  # Something has cleaned the temporary folder, which the job will report.
            return 0, ""
        fraction, _, text = last_whole_line.partition(" ")
        return float(fraction), text

    def result(self, show_progress: Callable[[float, str], None] | None = None) -> Any:
        """Wait for the task's result, and close the job."""
        try:
            while show_progress and not self._ends_within(0.2):
                show_progress(*self.progress())
            if self.process.wait() == errno.ENOSPC:
                raise SoftnessError(f"The background job failed: the disk with {self._folder.parent} is full")
            if self.process.returncode != 0:
                log = (self._folder / LOG).read_text(errors="replace").strip()
                print(log, file=sys.stderr)
                killed = self.process.returncode < 0 or not log
                cause = "it was stopped from outside, or ran out of memory" if killed else log.splitlines()[-1]
                raise SoftnessError(f"The background job failed: {cause}")
            result = read_message(self._folder / RESULT)
        finally:
            self.close()
        if "error" in result:
            raise SoftnessError(result["error"])
        return result["value"]

    def close(self) -> None:
        if Job.in_window is self:
            Job.in_window = None
        self.process.kill()
        self.process.wait()
        self._temporary.cleanup()

    def _command(self) -> list[str]:
        return [sys.executable, "-s", "-P", "-c", _START_WORKER]

    def _environment(self) -> dict[str, str]:
        # Blender's own path is the only one that has the extension's wheels. Its scripts would hide the bpy module.
        path = [entry for entry in sys.path if entry and not Path(entry, "bpy", "ops.py").exists()]
        return {"PYTHONPATH": os.pathsep.join(path)}

    def _ends_within(self, seconds: float) -> bool:
        try:
            self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            return False
        return True


class BlenderJob(Job):
    """One of scene.tasks, in a Blender of its own."""

    _tasks = "softness.scene.tasks"

    def _command(self) -> list[str]:
        # Neither the bpy module nor a Python that has not loaded it has a program of Blender's to start.
        if not (blender := "bpy" in sys.modules and sys.modules["bpy"].app.binary_path):
            return super()._command()
        plain = "--background", "--factory-startup", "--python-use-system-env"
        return [blender, *plain, "--python-expr", _START_WORKER, "--"]

    def _environment(self) -> dict[str, str]:
        # It must not touch the artist's extensions, or leave files behind when it is killed.
        own = dict.fromkeys(("BLENDER_USER_RESOURCES", "TMPDIR", "TEMP", "TMP"), str(self._folder))
        return {**super()._environment(), **own}

"""Starting and ending workers, and keeping one warm between jobs."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...core.jobs.messages import write_message
from ...core.jobs.worker import LOG, PROGRESS, REQUEST, Request

# A warm worker ends itself after this long without a job, which gives its memory back.
IDLE_SECONDS = 300.0
VARIABLES = {
    # Otherwise glibc hands back each large temporary array, and faults its pages in again for the next.
    "MALLOC_TOP_PAD_": str(64 << 20),
    "MALLOC_MMAP_MAX_": "0",
    # Work is shared out by `core/parallel.py`. Threads of BLAS's own would wait busily on the same cores.
    "OPENBLAS_NUM_THREADS": "1",
}

# Loads the package from its folder, whatever that is called, without putting its neighbours on the path.
# It ends by _exit, since the bpy module can hang on its way out.
_START = """
import importlib.util, os, pathlib, sys, traceback
try:
    package, folder, parent, idle_seconds = sys.argv[-4:]
    spec = importlib.util.spec_from_file_location("softness", package)
    sys.modules["softness"] = importlib.util.module_from_spec(spec)
    from softness.core.jobs.worker import serve
    serve(pathlib.Path(folder), int(parent), float(idle_seconds))
except BaseException:
    traceback.print_exc()
    sys.stderr.flush()
    os._exit(1)
os._exit(0)
"""


class Worker:
    """A subprocess, and the temporary folder through which it is talked to. It starts with its first request."""

    def __init__(self, request: Request, environment: Mapping[str, str], in_blender: bool, idle_seconds: float) -> None:
        self.environment, self.stays_warm = environment, idle_seconds > 0
        self._temporary = tempfile.TemporaryDirectory(prefix="softness-", ignore_cleanup_errors=True)
        self.folder, self._log_start = Path(self._temporary.name), 0
        if in_blender:  # It must not touch the artist's extensions, or leave files behind when it is killed.
            own_folders = dict.fromkeys(("BLENDER_USER_RESOURCES", "TMPDIR", "TEMP", "TMP"), str(self.folder))
            environment = {**environment, **own_folders}
        arguments = Path(__file__).parents[2] / "__init__.py", self.folder, os.getpid(), idle_seconds
        # Both ends stay open here: writing to a pipe that has no reader would end Blender by SIGPIPE.
        self._pipe = [os.fdopen(end, mode, buffering=0) for end, mode in zip(os.pipe(), ("rb", "wb"), strict=True)]
        try:
            self._write(request)
            with (self.folder / LOG).open("wb") as log:
                self.process = subprocess.Popen(
                    [*_command(in_blender), *map(str, arguments)],
                    env=environment,
                    stdin=self._pipe[0],
                    stdout=log,
                    stderr=log,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError:
            self._release()
            raise

    @property
    def log(self) -> str:
        """What it has printed during this job."""
        return (self.folder / LOG).read_bytes()[self._log_start :].decode(errors="replace").strip()

    def send(self, request: Request) -> None:
        """Give an idle worker its next job. Raises OSError if it has lost its folder."""
        self._log_start = (self.folder / LOG).stat().st_size
        self._write(request)
        self._pipe[1].write(b"\n")

    def end(self) -> None:
        """At once, whatever it is doing."""
        self.process.kill()
        self.process.wait()
        self._release()

    def _release(self) -> None:
        for end in self._pipe:
            end.close()
        self._temporary.cleanup()

    def _write(self, request: Request) -> None:
        write_message(self.folder / REQUEST, request)
        (self.folder / PROGRESS).write_text("0 Starting\n")


class _Idle(NamedTuple):
    worker: Worker
    until: float


# By the id of the process that started it, since a fork inherits this too.
_idle: dict[int, _Idle] = {}


def start_work(request: Request, in_blender: bool, warm: bool) -> Worker:
    """The worker that has taken the request: the idle one if `warm` allows and it is still fit, or else a new one."""
    # Blender's own path is the only one that has the extension's wheels. Its scripts would hide the bpy module.
    path = [entry for entry in sys.path if entry and not Path(entry, "bpy", "ops.py").exists()]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(path), **VARIABLES}
    if warm and (idle := _idle.pop(os.getpid(), None)):
        same_setup = idle.worker.environment == environment and idle.worker.folder.parent == Path(tempfile.gettempdir())
        if same_setup and time.monotonic() < idle.until and idle.worker.process.poll() is None:
            with suppress(OSError):
                idle.worker.send(request)
                return idle.worker
        idle.worker.end()
    return Worker(request, environment, in_blender, IDLE_SECONDS if warm else 0)


def keep_warm(worker: Worker) -> None:
    """Take back a worker whose job has gone well."""
    end_idle_worker()
    # Short of its own limit, or it could end just as it is given a job.
    _idle[os.getpid()] = _Idle(worker, time.monotonic() + 0.9 * IDLE_SECONDS)


def end_idle_worker() -> None:
    if idle := _idle.pop(os.getpid(), None):
        idle.worker.end()


def _command(in_blender: bool) -> list[str]:
    # Neither the bpy module nor a Python that has not loaded it has a program of Blender's to start.
    if blender := in_blender and "bpy" in sys.modules and sys.modules["bpy"].app.binary_path:
        return [blender, "--background", "--factory-startup", "--python-use-system-env", "--python-expr", _START, "--"]
    return [sys.executable, "-s", "-P", "-c", _START]

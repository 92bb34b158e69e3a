"""Count the lines of source, and the files whose functions run in a Paint and in a felt export of the sample sole."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any

import bpy

import softness
from softness.core.jobs.progress import SILENT
from softness.core.jobs.worker import Request
from softness.scene.jobs.job import Job
from softness.scene.measures import analysis_cache

ROOT = Path(__file__).resolve().parents[1]
FLOORS = "core", "scene", "operators", "panels", "cli"
SOURCE = {str(path) for floor in FLOORS for path in (ROOT / floor).rglob("*.py")} | {str(ROOT / "__init__.py")}


def main() -> None:
    print(f"{sum(Path(path).read_text().count(chr(10)) for path in SOURCE):,} lines in {len(SOURCE)} files")
    softness.register()
    with tempfile.TemporaryDirectory() as folder:
        export = partial(bpy.ops.softness.export_felt, directory=folder)
        for _ in range(2):  # The first time also runs what is imported.
            # Afresh, since Paint skips a shape whose map is current.
            bpy.ops.wm.read_homefile(use_empty=True)
            bpy.ops.wm.ply_import(filepath=str(ROOT / "samples/sandal_sole.ply"))
            painting, cutting = files_run_by(bpy.ops.softness.paint), files_run_by(export)
    print(f"Paint: {len(painting)} files\nFelt export: {len(cutting)} files")


def files_run_by(operator: Callable[[], object]) -> set[str]:
    """The operator's job is run again in this process, where it can be watched. The worker's loop counts too."""
    files, requests = {str(ROOT / "core/jobs/worker.py")}, list[Request]()

    def note(frame: FrameType, event: str, _argument: Any) -> None:
        files.add(frame.f_code.co_filename)
        if event == "call" and frame.f_code is Job.__init__.__code__:
            given = frame.f_locals
            requests.append(Request(given["function"], given["arguments"], given["keywords"], None))

    sys.setprofile(note)
    operator()
    shutil.rmtree(analysis_cache(), ignore_errors=True)
    for request in requests:
        request.function(SILENT, *request.arguments, **request.keywords)
    sys.setprofile(None)
    return files & SOURCE


if __name__ == "__main__":
    main()

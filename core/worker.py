"""The subprocess: reads a request from a folder, and leaves progress and a result there."""

import os
import shutil
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .errors import SoftnessError
from .messages import PROGRESS, REQUEST, RESULT, read_message, write_message
from .progress import Progress

_SECONDS_BETWEEN_REPORTS = 0.1


def main(tasks: Mapping[str, Callable[..., Any]], folder: Path, parent: int) -> None:
    last_report = 0.0, ""

    def report(fraction: float, text: str) -> None:
        nonlocal last_report
        if text == last_report[1] and time.monotonic() - last_report[0] < _SECONDS_BETWEEN_REPORTS:
            return
        last_report = time.monotonic(), text
        if os.name == "posix" and os.getppid() != parent:
            shutil.rmtree(folder, ignore_errors=True)
            raise SystemExit("Blender has gone")
        with (folder / PROGRESS).open("a", encoding="utf-8") as file:
            file.write(f"{fraction:.3f} {text}\n")

    request = read_message(folder / REQUEST)
    try:
        result = {"value": tasks[request["task"]](Progress(report), **request["arguments"])}
    except SoftnessError as error:
        result = {"error": str(error)}
    write_message(folder / RESULT, result)

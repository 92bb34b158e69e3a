"""The subprocess: reads a request from a folder, and leaves progress and a result there."""

import errno
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..errors import SoftnessError, error_message
from .messages import PROGRESS, REQUEST, RESULT, read_message, write_message
from .progress import Progress

_SECONDS_BETWEEN_REPORTS = 0.1


def main(tasks: Mapping[str, Callable[..., Any]], folder: Path, parent: int) -> None:
    threading.Thread(target=_end_with, args=(parent, folder), daemon=True).start()
    last_report = 0.0, ""

    def report(fraction: float, text: str) -> None:
        nonlocal last_report
        text = text or last_report[1]
        if text == last_report[1] and time.monotonic() - last_report[0] < _SECONDS_BETWEEN_REPORTS:
            return
        last_report = time.monotonic(), text
        with (folder / PROGRESS).open("a", encoding="utf-8") as file:
            file.write(f"{fraction:.3f} {text}\n")

    request = read_message(folder / REQUEST)
    try:
        result = {"value": tasks[request["task"]](Progress(report), **request["arguments"])}
    except (SoftnessError, OSError) as error:
        result = {"error": error_message(error)}
    except MemoryError:
        result = {"error": "There is not enough memory for this job"}
    try:
        write_message(folder / RESULT, result)
    except OSError as error:
        if error.errno == errno.ENOSPC:  # Nor would there be room to say so.
            os._exit(errno.ENOSPC)
        raise


def _end_with(parent: int, folder: Path) -> None:
    """A Blender that quits or crashes leaves no worker behind."""
    if sys.platform == "win32":
        import _winapi

        _winapi.WaitForSingleObject(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent), _winapi.INFINITE)
    else:
        while os.getppid() == parent:
            time.sleep(0.2)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)

"""The subprocess. For each job it reads a request from its folder, and leaves progress and an outcome there."""

import errno
import gc
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar

from ..errors import SoftnessError, error_message
from .messages import post_message, read_message
from .progress import Progress

REQUEST, OUTCOME, PROGRESS, LOG = "request.npz", "outcome.npz", "progress.txt", "log.txt"
ITEM = "item_{}.npz"  # of a job that yields its results one by one
_SECONDS_BETWEEN_REPORTS = 0.1
_ending = threading.Lock()

Function = TypeVar("Function", bound=Callable[..., Any])


class Request(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    directory: Path | None  # that relative paths start from


class Outcome(NamedTuple):
    value: Any = None
    error: str | None = None


def own_process(function: Function) -> Function:
    """Marks a job that must not run in the warm worker, as it leaves too much loaded."""
    vars(function)["own_process"] = True
    return function


def serve(folder: Path, parent: int, idle_seconds: float) -> None:
    """Do the job in the folder, and another for each byte on standard input, until none has come for that long."""
    threading.Thread(target=_end_with, args=(parent, folder), daemon=True).start()
    # Imports make many objects and no garbage.
    gc.set_threshold(100_000)
    while True:
        try:
            _answer(folder)
        finally:
            with _ending:  # A job fails once its folder goes, and must not end the process before that is gone.
                pass
        if not idle_seconds:
            return
        gc.collect()
        (idle := threading.Timer(idle_seconds, _end, [folder])).start()
        if not os.read(0, 1):
            _end(folder)
        idle.cancel()


def _answer(folder: Path) -> None:
    request: Request = read_message(folder / REQUEST)
    try:
        if request.directory:
            os.chdir(request.directory)
        result = request.function(_progress_into(folder / PROGRESS), *request.arguments, **request.keywords)
        if isinstance(result, Iterator):
            for number, item in enumerate(result):
                post_message(folder / ITEM.format(number), item)
            result = None
        outcome = Outcome(result)
    except (SoftnessError, OSError) as error:
        outcome = Outcome(error=error_message(error))
    except MemoryError:
        outcome = Outcome(error="There is not enough memory for this job")
    os.chdir(folder.anchor)  # Windows cannot delete a folder that a process is in.
    try:
        post_message(folder / OUTCOME, outcome)
    except OSError as error:
        if error.errno == errno.ENOSPC:  # Nor would there be room to say so.
            os._exit(errno.ENOSPC)
        raise


def _progress_into(path: Path) -> Progress:
    last_time, last_text, furthest = 0.0, "", 0.0

    def report(fraction: float, text: str) -> None:
        nonlocal last_time, last_text, furthest
        text = text or last_text
        # Steps that run side by side report in any order.
        fraction = furthest = max(fraction, furthest) if text == last_text else fraction
        if text != last_text or time.monotonic() - last_time >= _SECONDS_BETWEEN_REPORTS:
            last_time, last_text = time.monotonic(), text
            with path.open("a", encoding="utf-8") as file:
                file.write(f"{fraction:.3f} {text}\n")

    return Progress(report)


def _end_with(parent: int, folder: Path) -> None:
    """A Blender that quits or crashes leaves no worker behind."""
    if sys.platform == "win32":
        import _winapi

        _winapi.WaitForSingleObject(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent), _winapi.INFINITE)
    else:
        while os.getppid() == parent:
            time.sleep(0.2)
    _end(folder)


def _end(folder: Path) -> NoReturn:
    _ending.acquire()
    with suppress(OSError):  # Under another name, a job that is still running can add nothing to it.
        folder = folder.rename(folder.with_suffix(".ended"))
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)

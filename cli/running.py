"""Running a task from the shell."""

import sys
from typing import Any

from ..scene.jobs import Job


def run_task(task: str, job: type[Job] = Job, **arguments: Any) -> Any:
    if not sys.stderr.isatty():
        return job(task, **arguments).result()
    try:
        return job(task, **arguments).result(lambda fraction, text: _show(f"{fraction:4.0%} {text}"))
    finally:
        _show("")


def _show(progress: str) -> None:
    print(f"\r{progress:40}\r", end="", file=sys.stderr, flush=True)


def warn(message: str) -> None:
    print(f"softness: {message}", file=sys.stderr)

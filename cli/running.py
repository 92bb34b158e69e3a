"""Running a job from the shell."""

import sys

from ..scene.jobs.job import Job, Result, run_to_end


def wait_for(job: Job[Result]) -> Result:
    """Its result. A terminal shows its progress meanwhile."""
    if not sys.stderr.isatty():
        return job.result()
    try:
        return run_to_end(job, lambda fraction, text: _show(f"{fraction:4.0%} {text}"))
    finally:
        _show("")


def _show(progress: str) -> None:
    print(f"\r{progress:40}\r", end="", file=sys.stderr, flush=True)


def warn(message: str) -> None:
    print(f"softness: {message}", file=sys.stderr)

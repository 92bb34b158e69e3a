"""A job: a typed function that runs in a worker, and whose result is awaited.

    distances, gaps = await Job(compare_shapes, first, second)

There is no event loop. An operator resumes such a coroutine from its timer, and a script by `run_to_end`.
"""

import errno
import os
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from types import coroutine
from typing import Any, ClassVar, Concatenate, Generic, ParamSpec, TypeVar

from ...core.errors import SoftnessError
from ...core.jobs.messages import module_of, read_message
from ...core.jobs.progress import Progress
from ...core.jobs.worker import ITEM, OUTCOME, PROGRESS, REQUEST, Outcome, Request
from .worker import keep_warm, start_work

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Item = TypeVar("Item")
ShowProgress = Callable[[float, str], None]

_POLL_SECONDS = 0.004


class WorkerCrash(SoftnessError):
    """The worker died, as opposed to refusing its input."""


class Job(Generic[Result]):
    """`function(progress, *arguments, **keywords)`, started in a worker.

    A function of `core` runs in the warm worker, unless it is marked `own_process`. Any other gets a new Blender.
    """

    # The job whose progress the window shows. A window runs one at a time.
    in_window: ClassVar["Job[Any] | None"] = None

    def __init__(
        self,
        function: Callable[Concatenate[Progress, Arguments], Result],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> None:
        in_blender = not module_of(function).startswith(".core.")
        warm = not in_blender and not hasattr(function, "own_process")
        directory = None
        with suppress(OSError):  # It is deleted or closed to this user, so no relative path is in use.
            directory = Path.cwd() if os.access(".", os.X_OK) else None
        try:
            self.worker = start_work(Request(function, arguments, keywords, directory), in_blender, warm)
        except OSError as error:
            place = tempfile.gettempdir()
            raise SoftnessError(f"Cannot start the background job in {place}: {error.strerror}") from error
        self._closed = False
        self.has_changed_scene = False  # Then giving it up needs an undo step too.

    def __await__(self) -> Generator["Job[Any]", None, Result]:
        with closing(self):
            yield self
            return self.result()

    @property
    def finished(self) -> bool:
        return self._closed or self.worker.process.poll() is not None or (self.worker.folder / OUTCOME).exists()

    @property
    def has_news(self) -> bool:
        """Whether what awaits it can go on."""
        return self.finished

    @coroutine
    def pause(self) -> Generator["Job[Any]", None, None]:
        """To be awaited between steps of long work in Blender itself. A window is drawn meanwhile, and can cancel."""
        with closing(self):
            yield self

    def progress(self) -> tuple[float, str]:
        """The fraction that is done, and the name of the step."""
        try:
            last_whole_line = (self.worker.folder / PROGRESS).read_text(encoding="utf-8").split("\n")[-2]
        except OSError:  # Something has cleaned the temporary folder, which the job will report.
            return 0, ""
        fraction, _, text = last_whole_line.partition(" ")
        return float(fraction), text

    def wait(self, show_progress: ShowProgress | None = None) -> None:
        """Block until it has news. `show_progress` is called with each new `progress`."""
        shown = None
        while not self.has_news:
            if show_progress and (latest := self.progress()) != shown:
                show_progress(*latest)
                shown = latest
            time.sleep(_POLL_SECONDS)

    def result(self) -> Result:
        """Wait for what the function returns, or raise its SoftnessError. The job is closed either way."""
        with closing(self):
            self.wait()
            if not (path := self.worker.folder / OUTCOME).exists():
                raise self._failure()
            outcome: Outcome = read_message(path)
            if outcome.error is not None:
                raise SoftnessError(outcome.error)
            # Only after a job that went well, so that no fault reaches the next.
            if self.worker.stays_warm:
                for name in (OUTCOME, REQUEST):
                    (self.worker.folder / name).unlink()
                keep_warm(self.worker)
                self._closed = True
            return outcome.value

    def close(self) -> None:
        """Cancel it, unless its result has been taken."""
        if Job.in_window is self:
            Job.in_window = None
        if not self._closed:
            self._closed = True
            self.worker.end()

    def _failure(self) -> SoftnessError:
        status = self.worker.process.returncode
        if status == errno.ENOSPC:
            return SoftnessError(f"The background job failed: the disk with {self.worker.folder.parent} is full")
        print(log := self.worker.log, file=sys.stderr)
        cause = "it was stopped from outside, or ran out of memory" if status < 0 or not log else log.splitlines()[-1]
        return WorkerCrash(f"The background job failed: {cause}")


class Stream(Job[Any], Generic[Item]):
    """A job whose function yields its results, each of which can be taken at once. Use it in a `closing` block."""

    def __init__(
        self,
        function: Callable[Concatenate[Progress, Arguments], Iterator[Item]],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> None:
        super().__init__(function, *arguments, **keywords)
        self.taken = 0

    @property
    def has_news(self) -> bool:
        return self.finished or self._next.exists()

    def take(self) -> list[Item]:
        """The results that have come since the last time."""
        items = []
        while (path := self._next).exists():
            items.append(read_message(path))
            path.unlink()
            self.taken += 1
        return items

    @coroutine
    def more(self) -> Generator[Job[Any], None, list[Item]]:
        """To be awaited: the next results. After the last, none, or the function's error."""
        yield self
        if not (items := self.take()):
            self.result()
        return items

    @property
    def _next(self) -> Path:
        return self.worker.folder / ITEM.format(self.taken)


def run_to_end(work: Awaitable[Result], show_progress: ShowProgress | None = None) -> Result:
    """The result of a job, or of a coroutine that awaits jobs. Blocks until then."""
    with closing(work.__await__()) as steps:
        try:
            while True:
                next(steps).wait(show_progress)
        except StopIteration as end:
            return end.value

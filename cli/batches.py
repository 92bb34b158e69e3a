"""Doing one thing to many files, in a Blender for each core."""

import errno
import os
import sys
import tempfile
import time
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..core.errors import SoftnessError
from ..core.io.mesh_formats import mesh_files_in
from ..core.io.privacy import is_near_root
from ..core.jobs.messages import read_message
from ..scene.jobs import BlenderJob

Named = tuple[str, Path]
# By name: the work's value, or else the error's text.
Outcome = tuple[str, Any, str | None]

# A worker is replaced after this many files, which gives its memory back.
_FILES_A_WORKER = 24
_POLL_SECONDS = 0.05


def named_files(inputs: Sequence[Path], out: Path, results: Collection[Path] = ()) -> list[Named]:
    """A file is known by its stem or, where that is not unique, by its path from the folder that all lie in.

    A search of a folder passes over the `results` of an earlier run.
    """
    paths: dict[Path, None] = {}
    for given in inputs:
        if not given.exists():
            raise SoftnessError(f"There is no file or folder at {given}")
        found = (
            [path for path in mesh_files_in(given, "**/*") if path.resolve() not in results]
            if given.is_dir()
            else [given]
        )
        # Results of an earlier run are no input.
        inside = given.is_dir() and given.resolve() in out.resolve().parents
        paths |= {path.resolve(): None for path in found if not (inside and out.resolve() in path.resolve().parents)}
    if not paths:
        raise SoftnessError(f"The only mesh files are in {out}, where the results go")
    stems, top = Counter(path.stem for path in paths), Path(os.path.commonpath([path.parent for path in paths]))
    long_names = {path: path.relative_to(top).parts for path in paths if stems[path.stem] > 1}
    if is_near_root(top):  # Then only as many folders as tell them apart.
        depth = next(n for n in count(1) if len({parts[-n:] for parts in long_names.values()}) == len(long_names))
        long_names = {path: parts[-depth:] for path, parts in long_names.items()}
    return [("/".join(long_names.get(path, [path.stem])), path) for path in paths]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_all_cores(files: Sequence[Named], cores: int, **arguments: Any) -> Iterator[Outcome]:
    """`arguments` are those of the task `each_file`."""
    waiting, running = deque(files), list[_Worker]()
    try:
        while waiting or running:
            while waiting and len(running) < cores:
                share = min(_FILES_A_WORKER, -(-len(waiting) // (cores - len(running))), -(-len(files) // cores))
                running.append(_Worker([waiting.popleft() for _ in range(share)], arguments))
            time.sleep(_POLL_SECONDS)
            for worker in list(running):
                ended = worker.job.finished
                yield from worker.outcomes()
                if ended:
                    yield from worker.casualty()
                    waiting.extendleft(reversed(worker.files))
                    running.remove(worker)
                    worker.close()
    finally:
        for worker in running:
            worker.close()


def with_progress(outcomes: Iterable[Outcome], total: int, done: int = 0) -> Iterator[Outcome]:
    """Failures are told as they happen."""
    pause = 0.1 if sys.stderr.isatty() else 30
    with tqdm(total=total, initial=done, unit="file", mininterval=pause, maxinterval=pause) as bar:
        for name, value, error in outcomes:
            if error:
                bar.write(f"softness: {name}: {error}", sys.stderr)
            yield name, value, error
            bar.update()


class _OneCoreJob(BlenderJob):
    def _environment(self) -> dict[str, str]:
        return {**super()._environment(), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class _Worker:
    def __init__(self, files: list[Named], arguments: dict[str, Any]) -> None:
        self.files, self._done = deque(files), 0
        self._outbox = tempfile.TemporaryDirectory(prefix="softness-", ignore_cleanup_errors=True)
        self.job = _OneCoreJob("each_file", files=files, outbox=Path(self._outbox.name), **arguments)

    def outcomes(self) -> Iterator[Outcome]:
        while (path := Path(self._outbox.name, f"{self._done}.npz")).exists():
            outcome, self._done = read_message(path), self._done + 1
            path.unlink()
            yield self.files.popleft()[0], outcome.get("value"), outcome.get("error")

    def casualty(self) -> Iterator[Outcome]:
        """The file that it died on, if it did. An error before any file, such as a bad model, ends the run."""
        crashed = self.job.process.returncode not in (0, errno.ENOSPC)
        try:
            self.job.result()
        except SoftnessError as error:
            if not crashed:
                raise
            if self.files:
                yield self.files.popleft()[0], None, str(error)

    def close(self) -> None:
        self.job.close()
        self._outbox.cleanup()

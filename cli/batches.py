"""Doing one thing to many files, in a Blender for each core."""

import os
import sys
import time
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Generic

from tqdm import tqdm

from ..core.errors import SoftnessError
from ..core.io.mesh_formats import mesh_files_in
from ..core.io.privacy import is_near_root
from ..scene.io.jobs import FileWork, Options, Result, each_file
from ..scene.jobs.job import Stream, WorkerCrash

Named = tuple[str, Path]
# By name: the work's result, or why there is none.
FileOutcome = tuple[str, Result | SoftnessError]
# A worker is replaced after at most this many files, which gives its memory back. Towards the end it gets fewer, so
# that no core is left with a long share.
_FILES_A_WORKER, _AT_THE_END = 128, 24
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


def on_all_cores(work: FileWork[Options, Result], files: Sequence[Named], cores: int) -> Iterator[FileOutcome[Result]]:
    """Each file's outcome, as it comes."""
    waiting, running = deque(files), list[_Batch[Result]]()
    try:
        while waiting or running:
            while waiting and len(running) < cores:
                most = min(_FILES_A_WORKER, max(len(waiting) // (2 * cores), _AT_THE_END))
                share = min(most, -(-len(waiting) // (cores - len(running))), -(-len(files) // cores))
                running.append(_Batch(work, [waiting.popleft() for _ in range(share)]))
            time.sleep(_POLL_SECONDS)
            for batch in list(running):
                ended = batch.job.finished
                yield from batch.outcomes()
                if ended:
                    yield from batch.casualty()
                    waiting.extendleft(reversed(batch.files))
                    running.remove(batch)
    finally:
        for batch in running:
            batch.job.close()


def with_progress(outcomes: Iterable[FileOutcome[Result]], total: int, done: int = 0) -> Iterator[FileOutcome[Result]]:
    """The same outcomes, counted on a progress bar. Failures are told as they happen."""
    pause = 0.1 if sys.stderr.isatty() else 30
    with tqdm(total=total, initial=done, unit="file", mininterval=pause, maxinterval=pause) as bar:
        for name, result in outcomes:
            if isinstance(result, SoftnessError):
                bar.write(f"softness: {name}: {result}", sys.stderr)
            yield name, result
            bar.update()


class _Batch(Generic[Result]):
    """One worker's share of the files. `files` are those that it has yet to do."""

    def __init__(self, work: FileWork[Options, Result], files: list[Named]) -> None:
        self.files, self.job = deque(files), Stream(each_file, work, files)

    def outcomes(self) -> Iterator[FileOutcome[Result]]:
        for value, error in self.job.take():
            yield self.files.popleft()[0], value if error is None else SoftnessError(error)

    def casualty(self) -> Iterator[FileOutcome[Result]]:
        """The file that it died on, if it did. An error before any file, such as a bad model, ends the run."""
        try:
            self.job.result()
        except WorkerCrash as crash:
            if self.files:
                yield self.files.popleft()[0], crash

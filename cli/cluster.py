"""Ranking on a Dask cluster. Files travel with their task, so the machines need no shared disk.

A Dask worker runs tasks in threads, where bpy cannot live, so each task starts a process of its own.
"""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.errors import SoftnessError
from ..core.io.mesh_formats import companions_of
from ..core.ranking.entry import Entry
from ..scene.io.jobs import FileWork
from ..scene.ranking.jobs import rank_file
from .batches import FileOutcome, Named, on_all_cores

_FILES_A_TASK, _CONNECT_SECONDS = 8, 10
# A file's name in the ranking, and the bytes of it and of its companions, by relative path.
_InputFile = tuple[str, dict[str, bytes]]


def on_cluster(
    address: str, files: Sequence[Named], model: Path, up: str | None, cues: tuple[str, ...]
) -> Iterator[FileOutcome[Entry]]:
    """Rank the named files on the Dask cluster at `address`, and yield each one's outcome."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise SoftnessError('A cluster needs Dask, here and on its workers: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SoftnessError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        if not (threads := sum(client.nthreads().values())):
            raise SoftnessError(f"The scheduler at {address} has no workers")
        size, weights = min(_FILES_A_TASK, -(-len(files) // threads)), model.read_bytes()
        chunks, names = (files[start : start + size] for start in range(0, len(files), size)), {}

        def submit(chunk: Sequence[Named]) -> Any:
            (work,) = client.scatter(
                [_Work(weights, [(name, _contents(path)) for name, path in chunk], up, cues)], hash=False
            )
            names[(future := client.submit(_rank, work, pure=False)).key] = [name for name, _ in chunk]
            return future

        # Only a few tasks are out at a time, so memory stays flat.
        running = as_completed(map(submit, islice(chunks, 2 * threads)), loop=client.loop)
        for future in running:
            theirs = names.pop(future.key)
            try:
                outcomes = future.result()
            except Exception as error:  # Whatever the worker raised, or its loss.
                outcomes = [(name, SoftnessError(f"The cluster failed on it: {error}")) for name in theirs]
            yield from outcomes
            running.update(map(submit, islice(chunks, 1)))


class _Work:
    """Dask would look inside a list or a dictionary."""

    def __init__(self, model: bytes, inputs: list[_InputFile], up: str | None, cues: tuple[str, ...]) -> None:
        self.model, self.inputs, self.up, self.cues = model, inputs, up, cues


def _contents(path: Path) -> dict[str, bytes]:
    """A file that cannot be read is left for the worker to report."""
    contents = {path.name: b""}
    with suppress(OSError):
        contents[path.name] = path.read_bytes()
        contents |= {each.relative_to(path.parent).as_posix(): each.read_bytes() for each in companions_of(path)}
    return contents


def _rank(work: _Work) -> list[FileOutcome[Entry]]:
    with tempfile.TemporaryDirectory(prefix="softness-") as temporary:
        (model := Path(temporary, "model.safetensors")).write_bytes(work.model)
        files = []
        for index, (name, contents) in enumerate(work.inputs):
            for relative, data in contents.items():
                (path := Path(temporary, str(index), relative)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            files.append((name, Path(temporary, str(index), next(iter(contents)))))
        return list(on_all_cores(FileWork(rank_file, None, model, work.up, work.cues), files, 1))

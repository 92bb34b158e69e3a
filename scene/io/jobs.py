"""The job that opens one mesh file after another. The command names it without loading Blender."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ...core.errors import SoftnessError
from ...core.jobs.progress import Progress
from ...core.jobs.worker import Outcome
from ...core.measures.measure import Measure
from ...core.measures.model_file import read_model
from ...core.parallel import cores

if TYPE_CHECKING:
    from .mesh_files import MeshFile

Options = TypeVar("Options")
Result = TypeVar("Result")


@dataclass(frozen=True)
class FileWork(Generic[Options, Result]):
    """What to do with each file. `function` gets its name, the open file, the model's measure and the options."""

    function: Callable[[str, "MeshFile", Measure[Any], Options], Result]
    options: Options
    model: Path
    up: str | None
    cues: tuple[str, ...]


def each_file(progress: Progress, work: FileWork[Options, Result], files: list[tuple[str, Path]]) -> Iterator[Outcome]:
    """Each named file's outcome, as soon as it is known, since an importer may crash on the next."""
    from .mesh_files import read_mesh_file

    cores.set(1)  # The other cores have workers of their own.
    measure = read_model(work.model)[0]
    for (name, path), _ in progress.each(files):
        try:
            outcome = Outcome(work.function(name, read_mesh_file(path, work.up, work.cues), measure, work.options))
        except SoftnessError as error:
            outcome = Outcome(error=str(error))
        yield outcome

"""A study and its report as sets of files."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from ..errors import SoftnessError
from ..geometry.surface import Surface
from ..io.manifest import Record, checksum, locked
from ..io.replacing import EARLIER, Destination, FileSet
from .answers import answer_files
from .settings import StudyDesign
from .study import FILE, FORMAT, REPORT, read_study

_REPORT = "report"


def recipe_of(models: Sequence[tuple[str, Surface]], design: StudyDesign) -> str:
    """A checksum of all that a study is made from."""
    digests = [(name, surface.digest) for name, surface in models]
    return checksum(json.dumps([digests, asdict(design)], sort_keys=True).encode())


def trials_if_made(folder: Path, recipe: str) -> int | None:
    """How many trials a participant gets, if this very study is there already."""
    try:
        with FORMAT.opened(folder / FILE) as (header, _):
            return len(json.loads(header["study"])["trials"]) if header.get("recipe") == recipe else None
    except SoftnessError:
        return None


def study_set(folder: Path) -> FileSet:
    """The file set of a new study. An earlier one is kept even without answers, as some may be on other computers."""
    answers = [path.relative_to(folder).as_posix() for path in answer_files(folder)]
    report = report_set(folder, folder / REPORT).claims if answers else []
    guards = dict.fromkeys(answers, f"with people's answers to another study. Replacing moves both into {EARLIER}/")
    return FileSet("study", claims=[FILE], guards=guards, keeps=[FILE, *answers, *report])


def write_study(to: Destination, study: bytes) -> Path | None:
    """Write a study's file. Returns the folder that an earlier study has gone to, if any."""
    with locked(to.folder):
        return to.write(study_set(to.folder).holding({FILE: study}))


def report_set(folder: Path, page: Path) -> FileSet:
    """The file set of a report: the page, and its figures as JSON."""
    names = [page.name, page.with_suffix(".json").name]
    return FileSet(_REPORT, page.name, names, marks=partial(_as_its_figures_give, folder, page))


def _as_its_figures_give(folder: Path, page: Path) -> dict[str, Record]:
    """A report is untouched if drawing it again from its own figures gives the same two files."""
    from .report import report_files  # Kept out of Blender's start-up.
    from .results import results_from

    try:
        files = report_files(read_study(folder), results_from(page.with_suffix(".json").read_bytes()), page)
    except (SoftnessError, OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
    return {name: Record(checksum(data), frozenset({(_REPORT, page.name)})) for name, data in files.items()}

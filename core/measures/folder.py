"""A model file as a set of one in its folder."""

from dataclasses import replace
from pathlib import Path

from ..errors import SoftnessError
from ..io.manifest import checksum_at
from ..io.replacing import FileSet
from .model_file import FORMAT

PERSONAL = "personal"


def measure_set(path: Path, kind: str) -> FileSet:
    """The file set for a measure of that kind. A personal one there is guarded: its labels may be nowhere else."""
    guarded = kind != PERSONAL and _is_personal(path)
    guards = {path.name: "a personal measure whose labels would be lost"} if guarded else {}
    return replace(FileSet.single("measure", path.name), guards=guards)


def trained_set(path: Path, kind: str) -> FileSet:
    """The file set for a training's result, which adds to a personal measure that is there, whoever wrote it."""
    found = checksum_at(path)
    adds = kind == PERSONAL and (not found or _is_personal(path))
    return replace(measure_set(path, kind), extends={path.name: found} if adds else {})


def _is_personal(path: Path) -> bool:
    try:
        with FORMAT.opened(path) as (header, _):
            return header["kind"] == PERSONAL
    except SoftnessError:
        return False

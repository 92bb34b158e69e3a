"""Mesh files and their labels."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..core.errors import SoftnessError, count_of
from ..core.labels.label import Label, labels_not_in
from ..core.labels.matching import labels_from, rows_by_shape
from ..core.labels.table import read_rows
from ..scene.io.mesh_files import MeshFile, read_mesh_file
from .running import warn


def with_labels(paths: Sequence[Path], options: Namespace, every_file: bool) -> Iterable[tuple[MeshFile, list[Label]]]:
    """Files with their rows of --labels, and if it is every file, with the labels that a .blend holds too.

    A row names a file's stem or, as an export does, a shape in the file.
    """
    if not options.labels:
        return ((file := read_mesh_file(path, options.up, options.cues), file.labels) for path in paths)
    rows = read_rows(options.labels)
    by_stem = rows_by_shape(rows, {path.stem: [path.name] for path in paths})
    check_distinct(path for path in paths if path.stem in by_stem)
    unclaimed = set(rows) - {row for found in by_stem.values() for row in found}
    files = []
    for path in paths:
        if every_file or path.stem in by_stem or unclaimed:
            file = read_mesh_file(path, options.up, options.cues)
            own = by_stem.get(path.stem) or [row for row in rows if row in unclaimed and row.shape in file.shape_names]
            unclaimed -= set(own)
            if own or every_file:
                stored = file.labels if every_file else []
                files.append((file, stored + labels_not_in(stored, labels_from(own, file.shape))))
    if len(unclaimed) == len(set(rows)):
        example = rows[0].shape
        raise SoftnessError(f"{options.labels.name} has labels for shapes such as {example}, but none for these files")
    if unclaimed:
        example = min(row.shape for row in unclaimed)
        warn(f"skipped {count_of(len(unclaimed), 'label')} for shapes without a file, such as {example}")
    return files


def check_distinct(paths: Iterable[Path]) -> None:
    """Raise if two files have one stem."""
    for stem, count in Counter(path.stem for path in paths).items():
        if count > 1:
            raise SoftnessError(
                f"{count} files are called {stem}, and a shape is known by that name. Rename or move all but one"
            )

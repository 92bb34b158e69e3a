"""What a folder holds, and what other programs do to it."""

import csv
import os
from pathlib import Path


def contents(folder):
    """Every file but the lock, by its path in the folder."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def visible(folder):
    return {name: data for name, data in contents(folder).items() if not name.startswith(".")}


def hold_open(monkeypatch, held):
    """As a spreadsheet does on Windows: the file can be read, but not renamed, replaced or deleted."""

    def refusing(call):
        def unless_held(*paths, **options):
            if held in map(Path, paths):
                raise PermissionError(13, "Permission denied", str(held))
            return call(*paths, **options)

        return unless_held

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))


def rows_in(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def add_notes(path, heading, notes, delimiter=","):
    """A second column, as a spreadsheet saves it."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        cells = [heading, *notes, *[""] * len(rows)]
        csv.writer(file, delimiter=delimiter).writerows(
            [row[0], cell, *row[1:]] for row, cell in zip(rows, cells, strict=False)
        )

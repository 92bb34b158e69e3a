"""The labels CSV."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import SoftnessError
from ..io.tables import Cells, filled, number, read_table, table_bytes, whole_number
from .label import DEFAULT_RATER
from .pairs import Answer
from .spots import Position

VERSION = 1
_REQUIRED = ("shape", "vertex_a", "vertex_b", "answer")
_POSITIONS = {(frame, end): [f"{frame}_{axis}_{end}" for axis in "xyz"] for frame in ("world", "local") for end in "ab"}
_COLUMNS = (*_REQUIRED, "object_a", "object_b", *(name for names in _POSITIONS.values() for name in names), "rater")


@dataclass(frozen=True)
class RowEnd:
    """One end of a label, as far as its row gives it."""

    vertex: int
    part: str = ""
    world: Position | None = None
    local: Position | None = None


@dataclass(frozen=True)
class Row:
    """One label as a CSV has it, not yet found on a shape."""

    shape: str
    a: RowEnd
    b: RowEnd
    answer: Answer
    rater: str = DEFAULT_RATER
    id: int | None = None
    source: str = ""  # the file and line, for messages


def rows_bytes(rows: Iterable[Row]) -> bytes:
    """A labels CSV with these rows."""
    lines = []
    for row in rows:
        a, b = row.a, row.b
        positions = (a.world, b.world, a.local, b.local)
        numbers = [cell for position in positions for cell in _position_cells(position)]
        pair = f"p{row.id:010x}" if row.id else ""  # The letter keeps a spreadsheet from rounding it.
        answer = row.answer.name.lower()
        lines.append([row.shape, a.vertex, b.vertex, answer, a.part, b.part, *numbers, row.rater, pair, VERSION])
    return table_bytes([*_COLUMNS, "id", "version"], lines)


def read_rows(path: Path) -> list[Row]:
    """The rows of a labels CSV. Raises if it has none, or a bad one."""
    if not (rows := read_table(path, _REQUIRED, _parse, VERSION)):
        raise SoftnessError(f"{path.name} has no labels below its header")
    return rows


def _position_cells(position: Position | None) -> list[float | None]:
    return [float(f"{x:.9g}") for x in position] if position else [None] * 3


def _parse(cells: Cells, source: str) -> Row:
    shape, _, _, answer = (filled(cells, column) for column in _REQUIRED)
    answer = answer.upper()
    if answer not in Answer.__members__:
        raise ValueError(f'the answer is "{cells["answer"]}", but must be a, b or same')
    a, b = (
        RowEnd(
            whole_number(cells, f"vertex_{end}"),
            cells.get(f"object_{end}", ""),
            _position(cells, _POSITIONS["world", end]),
            _position(cells, _POSITIONS["local", end]),
        )
        for end in "ab"
    )
    # Other tools' files may have an id column of their own.
    pair = int(cells["id"][1:], 16) if re.fullmatch("p[0-9a-f]{10}", cells.get("id", "").lower()) else None
    return Row(shape, a, b, Answer[answer], cells.get("rater") or DEFAULT_RATER, pair, source)


def _position(cells: Cells, columns: Sequence[str]) -> Position | None:
    if not any(cells.get(column) for column in columns):
        return None
    x, y, z = (number(cells, column) for column in columns)
    return x, y, z

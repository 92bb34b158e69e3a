"""The labels CSV."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import SoftnessError
from ..files import write_atomically
from .label import DEFAULT_RATER
from .pairs import Answer
from .spots import Position

VERSION = 1
_REQUIRED = ("shape", "vertex_a", "vertex_b", "answer")
_POSITIONS = {(frame, end): [f"{frame}_{axis}_{end}" for axis in "xyz"] for frame in ("world", "local") for end in "ab"}
_COLUMNS = (*_REQUIRED, "object_a", "object_b", *(name for names in _POSITIONS.values() for name in names), "rater")
# A spreadsheet runs a cell that starts with one of these. An apostrophe before it keeps it text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class RowEnd:
    vertex: int
    part: str = ""
    world: Position | None = None
    local: Position | None = None


@dataclass(frozen=True)
class Row:
    shape: str
    a: RowEnd
    b: RowEnd
    answer: Answer
    rater: str = DEFAULT_RATER
    id: int | None = None
    source: str = ""  # the file and line, for messages


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_COLUMNS, "id", "version"])
    for row in rows:
        a, b = row.a, row.b
        positions = (a.world, b.world, a.local, b.local)
        numbers = [cell for xyz in positions for cell in ([f"{x:.9g}" for x in xyz] if xyz else [""] * 3)]
        shape, part_a, part_b, rater = (_as_text(name) for name in (row.shape, a.part, b.part, row.rater))
        pair = f"p{row.id:010x}" if row.id else ""  # The letter keeps a spreadsheet from rounding it.
        answer = row.answer.name.lower()
        writer.writerow([shape, a.vertex, b.vertex, answer, part_a, part_b, *numbers, rater, pair, VERSION])
    # The byte-order mark would help Excel with accents, but would rename the first column for other readers.
    write_atomically({path: text.getvalue().encode()})


def read_rows(path: Path) -> list[Row]:
    try:
        lines = io.StringIO(path.read_text(encoding="utf-8-sig")).readlines()
    except OSError as error:
        raise SoftnessError(f"Cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise SoftnessError(f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8"') from error

    start, delimiter, header = _find_header(lines, path.name)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for cells in reader:
            if not any(cell.strip() for cell in cells) or _column_names(cells) == header:
                continue
            if any(cell.strip() for cell in cells[len(header) :]):
                raise ValueError(f"it has {len(cells)} cells, but the header has {len(header)}")
            source = f"{path.name}, line {start + reader.line_num}"
            rows.append(_parse(dict(zip(header, (cell.strip() for cell in cells), strict=False)), source))
    except (ValueError, csv.Error) as error:
        raise SoftnessError(f"{path.name}, line {start + reader.line_num}: {error}") from error
    if not rows:
        raise SoftnessError(f"{path.name} has no labels below its header")
    return rows


def _find_header(lines: Sequence[str], file_name: str) -> tuple[int, str, list[str]]:
    """The first line that names the columns, and the delimiter with which it does."""
    best: list[str] = []
    for number, line in enumerate(lines[:50]):
        for delimiter in ",;\t":
            names = _column_names(line.replace('"', "").split(delimiter))
            if set(_REQUIRED) <= set(names):
                if twice := [name for name in _COLUMNS if names.count(name) > 1]:
                    raise SoftnessError(f"{file_name} has two columns called {twice[0]}")
                return number, delimiter, names
            best = max(best, [name for name in _REQUIRED if name in names], key=len)
    missing = ", ".join(name for name in _REQUIRED if name not in best)
    raise SoftnessError(f"{file_name} needs the columns {', '.join(_REQUIRED)}. Not found: {missing}")


def _column_names(cells: Sequence[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]


def _parse(cells: dict[str, str], source: str) -> Row:
    if cells.get("version") and _whole_number(cells, "version") > VERSION:
        raise ValueError("it was written by a newer Softness. Update the add-on to read it")
    if empty := [name for name in _REQUIRED if not cells.get(name)]:
        raise ValueError(f"{empty[0]} is empty")
    if cells["answer"].upper() not in Answer.__members__:
        raise ValueError(f'the answer is "{cells["answer"]}", but must be a, b or same')
    a, b = (
        RowEnd(
            _whole_number(cells, f"vertex_{end}"),
            _from_text(cells.get(f"object_{end}", "")),
            _position(cells, _POSITIONS["world", end]),
            _position(cells, _POSITIONS["local", end]),
        )
        for end in "ab"
    )
    rater = _from_text(cells.get("rater", "")) or DEFAULT_RATER
    # Other tools' files may have an id column of their own.
    pair = int(cells["id"][1:], 16) if re.fullmatch("p[0-9a-f]{10}", cells.get("id", "").lower()) else None
    return Row(_from_text(cells["shape"]), a, b, Answer[cells["answer"].upper()], rater, pair, source)


def _whole_number(cells: dict[str, str], column: str) -> int:
    # "12.0" is 12, but "12.000" may as well be twelve thousand.
    if not (match := re.fullmatch(r"(\d+)([.,]0{1,2})?", cells[column])):
        raise ValueError(f'{column} is "{cells[column]}", but must be a whole number from 0, without separators')
    return int(match[1])


def _position(cells: dict[str, str], columns: Sequence[str]) -> Position | None:
    if not any(cells.get(column) for column in columns):
        return None
    x, y, z = (_number(cells.get(column, ""), column) for column in columns)
    return x, y, z


def _number(cell: str, column: str) -> float:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f'{column} is "{cell}", but must be a number')
    return value


def _as_text(name: str) -> str:
    return f"'{name}" if _FORMULA.match(name) else name


def _from_text(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell

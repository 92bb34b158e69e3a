"""CSV files, as spreadsheets save them and without tripping their formulas."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from ..errors import SoftnessError
from .files import cannot

Cells = dict[str, str]
Parsed = TypeVar("Parsed")

# A spreadsheet runs a cell that starts with one of these. An apostrophe before it keeps it text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_MARK = "\ufeff"


def table_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A CSV file. Every string stays text in a spreadsheet, so pass numbers as numbers."""
    text = io.StringIO()
    csv.writer(text).writerows([*map(_as_text, row)] for row in (header, *rows))
    # The byte-order mark would help Excel with accents, but would rename the first column for other readers.
    return text.getvalue().encode()


def extended_table(
    path: Path,
    required: Sequence[str],
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    changes: Callable[[Cells], Cells] = lambda _: {},
) -> bytes:
    """The file with rows added, and all that its user added or rearranged left so. Call `read_table` on it first.

    `changes` gets each earlier row's cells, and returns those to alter.
    """
    if not path.exists():
        return table_bytes(header, rows)
    mark, lines = _lines_of(path)
    start, delimiter, columns = _find_header(lines, required, path.name)
    own_header, *earlier = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    missing = [name for name in header if name not in columns]
    columns += missing
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter)
    text.write(mark + "".join(lines[:start]).replace("\n", "\r\n"))
    writer.writerow([*own_header, *missing])
    for row in earlier:
        cells = [*row, *[""] * (len(columns) - len(row))]
        for column, cell in changes(dict(zip(columns, map(_from_text, cells), strict=False))).items():
            cells[columns.index(column)] = str(_as_text(cell))
        writer.writerow(cells)
    for new in (dict(zip(header, each, strict=True)) for each in rows):
        writer.writerow([_as_text(new.get(column, "")) for column in columns])
    return text.getvalue().encode()


def read_table(
    path: Path, required: Sequence[str], parse: Callable[[Cells, str], Parsed], version: int | None = None
) -> list[Parsed]:
    """What `parse` makes of each row of a CSV file that has the required columns.

    `parse` gets a row's cells by column, and its file and line. It raises ValueError to refuse the file.
    """
    _, lines = _lines_of(path)
    start, delimiter, header = _find_header(lines, required, path.name)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            if not any(cell.strip() for cell in row) or _column_names(row) == header:
                continue
            if any(cell.strip() for cell in row[len(header) :]):
                raise ValueError(f"it has {len(row)} cells, but the header has {len(header)}")
            cells = dict(zip(header, map(_from_text, [*row, *[""] * len(header)]), strict=False))
            if version and cells.get("version") and whole_number(cells, "version") > version:
                raise ValueError("it was written by a newer Softness. Update the add-on to read it")
            rows.append(parse(cells, f"{path.name}, line {start + reader.line_num}"))
    except (ValueError, csv.Error) as error:
        raise SoftnessError(f"{path.name}, line {start + reader.line_num}: {error}") from error
    return rows


def filled(cells: Cells, column: str) -> str:
    """A cell's text. Raises ValueError if it is empty."""
    if not cells.get(column):
        raise ValueError(f"{column} is empty")
    return cells[column]


def whole_number(cells: Cells, column: str) -> int:
    """A cell as an integer from 0. Raises ValueError if it is none."""
    # "12.0" is 12, but "12.000" may as well be twelve thousand.
    if not (match := re.fullmatch(r"(\d+)([.,]0{1,2})?", filled(cells, column))):
        raise ValueError(f'{column} is "{cells[column]}", but must be a whole number from 0, without separators')
    return int(match[1])


def number(cells: Cells, column: str) -> float:
    """A cell as a finite number, with a decimal point or comma. Raises ValueError if it is none."""
    try:
        value = float(cells.get(column, "").replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f'{column} is "{cells.get(column, "")}", but must be a number')
    return value


def _lines_of(path: Path) -> tuple[str, list[str]]:
    """Its byte-order mark, if it has one, and its lines."""
    try:
        text = path.read_text(encoding="utf-8")
    except OSError as error:
        raise cannot("read", path, error) from error
    except UnicodeDecodeError as error:
        raise SoftnessError(f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8"') from error
    return _MARK * text.startswith(_MARK), io.StringIO(text.removeprefix(_MARK)).readlines()


def _find_header(lines: Sequence[str], required: Sequence[str], file_name: str) -> tuple[int, str, list[str]]:
    """The first line that names the columns, and the delimiter with which it does."""
    best: list[str] = []
    for index in range(min(len(lines), 50)):
        for delimiter in ",;\t":
            try:
                names = _column_names(next(csv.reader(lines[index:], delimiter=delimiter, skipinitialspace=True)))
            except csv.Error:
                continue
            if set(required) <= set(names):
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise SoftnessError(f"{file_name} has two columns called {twice[0]}")
                return index, delimiter, names
            best = max(best, [name for name in required if name in names], key=len)
    missing = ", ".join(name for name in required if name not in best)
    raise SoftnessError(f"{file_name} needs the columns {', '.join(required)}. Not found: {missing}")


def _column_names(cells: Sequence[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _from_text(cell: str) -> str:
    cell = cell.strip()
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell

"""How strictly a survey is marked, which it remembers, and the table of its verdicts."""

import json
from collections.abc import Sequence
from pathlib import Path

from ..errors import SoftnessError
from ..io.tables import Cells, read_table, table_bytes, whole_number
from .answers import IN_PERSON
from .in_person import MOST_WRONG_IN_PERSON
from .survey import CONTROLS, MOST_WRONG
from .tally import ACCEPTED, TOO_MANY_WRONG, Batch

FORMAT, VERSION = "softness-survey-marking", 1
MARKING, VERDICTS = "marking.json", "batches.csv"
_COLUMNS = ("rater", "batch", "controls_wrong", "verdict")


def marking_bytes(most_wrong: int) -> bytes:
    return json.dumps({"format": FORMAT, "version": VERSION, "most_wrong": most_wrong}, indent=2).encode()


def remembered_most_wrong(folder: Path) -> int:
    if not (path := folder / MARKING).exists():
        return _implied_by(read_verdicts(folder))
    try:
        marking = json.loads(path.read_bytes())
        if marking["format"] == FORMAT and marking["version"] > VERSION:
            raise SoftnessError(f"{path} is from a newer Softness. Update the add-on to read it")
        if marking["format"] == FORMAT and marking["most_wrong"] in range(CONTROLS + 1):
            return int(marking["most_wrong"])
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise SoftnessError(f"{path} is damaged, or is not the survey's. Move it away, and import or tally again")


def verdicts_bytes(batches: Sequence[Batch]) -> bytes:
    return table_bytes(_COLUMNS, [(each.rater, each.name, each.controls_wrong, each.verdict) for each in batches])


def read_verdicts(folder: Path) -> list[Batch]:
    """Without their answers. There are none if the table is missing, or is not ours."""

    def parse(cells: Cells, _source: str) -> Batch:
        return Batch(cells["rater"], cells["batch"], whole_number(cells, "controls_wrong"), cells["verdict"], [])

    try:
        return read_table(folder / VERDICTS, _COLUMNS, parse)
    except SoftnessError:
        return []


def _implied_by(batches: Sequence[Batch]) -> int:
    """Of the limits that give these verdicts, the nearest to the default."""
    passed = [each.controls_wrong for each in batches if each.verdict == ACCEPTED]
    failed = [
        each.controls_wrong
        for each in batches
        if each.verdict == TOO_MANY_WRONG and (each.name != IN_PERSON or each.controls_wrong <= MOST_WRONG_IN_PERSON)
    ]
    return min(max([min([MOST_WRONG, *(wrong - 1 for wrong in failed)]), *passed, 0]), CONTROLS)

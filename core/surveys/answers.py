"""Raw answers: every one that was ever imported, with its rater and time."""

import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path

from ..errors import SoftnessError
from ..tables import Cells, filled, read_table, table_bytes
from . import turk
from .survey import CHOICES, Survey

VERSION = 1
RAW = "answers.csv"
PAGE, REFUSED, IN_PERSON = "page", "rejected on turk", "in person"
# By an assignment's status, which only ever moves this way: a rejection can be overturned, but not an approval.
TURK = {"submitted": "turk", "rejected": REFUSED, "approved": "approved on turk"}


@dataclass(frozen=True)
class RawAnswer:
    source: str
    sitting: str  # one person's go at the survey
    rater: str
    picture: str
    answer: str
    time: str


_COLUMNS = [field.name for field in fields(RawAnswer)]


def raw_bytes(answers: Iterable[RawAnswer]) -> bytes:
    return table_bytes([*_COLUMNS, "version"], [(*astuple(each), VERSION) for each in answers])


def read_raw(folder: Path, survey: Survey) -> list[RawAnswer]:
    def parse(cells: Cells, _source: str) -> RawAnswer:
        if (source := filled(cells, "source").lower()) not in (PAGE, IN_PERSON, *TURK.values()):
            raise ValueError(f'"{source}" is not a source of answers')
        sitting, rater, picture, answer = (filled(cells, column) for column in _COLUMNS[1:-1])
        return _checked(survey, source, sitting, rater, picture, answer, cells["time"])

    return read_table(folder / RAW, _COLUMNS, parse, VERSION) if (folder / RAW).exists() else []


def read_returned(path: Path, survey: Survey) -> list[RawAnswer]:
    """A file that the page downloaded, or Mechanical Turk's results."""
    if path.suffix.lower() == ".csv":
        return [
            each
            for row in read_table(path, turk.RESULT_COLUMNS, lambda cells, _: _from_turk(cells, survey))
            for each in row
        ]
    try:
        file = json.loads(path.read_bytes())
        if file["format"] != "softness-survey-answers":
            raise KeyError
        if file["version"] > VERSION:
            raise SoftnessError(f"{path.name} is from a newer Softness. Update the add-on to read it")
        if file["survey"] != survey.id:
            raise SoftnessError(f"{path.name} has answers to another survey")
        who = str(file["sitting"]), str(file["rater"]).strip() or "unnamed"
        return [
            _checked(survey, PAGE, *who, each["picture"], each["answer"], str(each["time"])) for each in file["answers"]
        ]
    except OSError as error:
        raise SoftnessError(f"Cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SoftnessError(f"{path.name} is damaged, or is not a file that the survey's page downloaded") from error


def with_new(earlier: list[RawAnswer], arriving: Iterable[RawAnswer]) -> list[RawAnswer]:
    """An answer is there already if its sitting last said the same of its picture, or said it at that very time."""
    merged, arriving = list(earlier), list(arriving)
    seen = {(each.sitting, each.picture, each.answer, each.time) for each in merged}
    latest = {(each.sitting, each.picture): each.answer for each in merged}
    for each in arriving:
        key = each.sitting, each.picture
        # A spreadsheet rewrites Turk's times, so those alone would not tell.
        if latest.get(key) != each.answer and (*key, each.answer, each.time) not in seen:
            merged.append(each)
            latest[key] = each.answer
    furthest = {
        each.sitting: source for source in TURK.values() for each in (*earlier, *arriving) if each.source == source
    }
    return [replace(each, source=furthest.get(each.sitting, each.source)) for each in merged]


def _from_turk(cells: Cells, survey: Survey) -> list[RawAnswer]:
    source = TURK.get(cells.get("assignmentstatus", "").lower(), TURK["submitted"])
    who = filled(cells, "assignmentid"), filled(cells, "workerid")
    return [
        _checked(survey, source, *who, *each, cells.get("submittime", ""))
        for each in turk.answers_in(cells, survey).items()
    ]


def _checked(survey: Survey, source: str, sitting: str, rater: str, picture: str, answer: str, time: str) -> RawAnswer:
    if picture.lower() not in survey.by_id:
        raise ValueError(f"the survey has no picture {picture}")
    if answer.lower() not in CHOICES:
        raise ValueError(f'an answer is "{answer}", but must be a, b or same')
    return RawAnswer(source, sitting.lower(), rater, picture.lower(), answer.lower(), time)

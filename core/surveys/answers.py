"""Raw answers: every one that was ever imported, with its rater and time."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from ..errors import SoftnessError
from ..io.tables import Cells, extended_table, filled, read_table
from . import turk
from .survey import CHOICES, Survey

VERSION = 1
RAW = "answers.csv"
PAGE, REFUSED, IN_PERSON = "page", "rejected on turk", "in person"
# By an assignment's status, which only ever moves this way: a rejection can be overturned, but not an approval.
TURK = {"submitted": "turk", "rejected": REFUSED, "approved": "approved on turk"}


@dataclass(frozen=True)
class RawAnswer:
    """One answer to one picture, before any marking."""

    source: str
    session: str  # one person's go at the survey
    rater: str
    picture: str
    answer: str
    time: str

    @property
    def moment(self) -> float:
        """The time as a POSIX timestamp. Minus infinity if it is Turk's, or a spreadsheet has rewritten it."""
        try:
            time = datetime.fromisoformat(self.time)
        except ValueError:
            return -math.inf
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


_COLUMNS = ["source", "sitting", "rater", "picture", "answer", "time"]  # RawAnswer's fields


def raw_bytes(folder: Path, answers: Sequence[RawAnswer], known: int) -> bytes:
    """The folder's table with all but the first `known` answers added, and with what its user has added kept."""
    on_turk = {each.session: each.source for each in answers if each.source in TURK.values()}

    def status(cells: Cells) -> Cells:
        return {"source": source} if (source := on_turk.get(cells["sitting"].lower())) else {}

    rows = [(*astuple(each), VERSION) for each in answers[known:]]
    return extended_table(folder / RAW, _COLUMNS, [*_COLUMNS, "version"], rows, status)


def read_raw(folder: Path, survey: Survey) -> list[RawAnswer]:
    """Every answer in the survey's folder."""

    def parse(cells: Cells, _source: str) -> RawAnswer:
        if (source := filled(cells, "source").lower()) not in (PAGE, IN_PERSON, *TURK.values()):
            raise ValueError(f'"{source}" is not a source of answers')
        session, rater, picture, answer = (filled(cells, column) for column in _COLUMNS[1:-1])
        return _checked(survey, source, session, rater, picture, answer, cells["time"])

    return read_table(folder / RAW, _COLUMNS, parse, VERSION) if (folder / RAW).exists() else []


def read_returned(path: Path, survey: Survey) -> list[RawAnswer]:
    """The answers in a file that the page downloaded, or in Mechanical Turk's results."""
    if path.suffix.lower() == ".csv":
        assignments = read_table(path, turk.RESULT_COLUMNS, lambda cells, _: _from_turk(cells, survey))
        return [answer for assignment in assignments for answer in assignment]
    try:
        file = json.loads(path.read_bytes())
        if file["format"] != "softness-survey-answers":
            raise KeyError
        if file["version"] > VERSION:
            raise SoftnessError(f"{path.name} is from a newer Softness. Update the add-on to read it")
        if file["survey"] != survey.id:
            raise SoftnessError(f"{path.name} has answers to another survey. Import it into that one's folder")
        who = str(file["sitting"]), str(file["rater"]).strip() or "unnamed"
        return [
            _checked(survey, PAGE, *who, each["picture"], each["answer"], str(each["time"])) for each in file["answers"]
        ]
    except OSError as error:
        raise SoftnessError(f"Cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SoftnessError(f"{path.name} is damaged, or is not a file that the survey's page downloaded") from error


def with_new(earlier: list[RawAnswer], arriving: Iterable[RawAnswer]) -> list[RawAnswer]:
    """The earlier answers and then the arriving ones that are new, each with its assignment's latest status.

    An answer is there already if its session said the same of its picture at that very time. The same at another time
    is new, as another answer may have come between the two and be imported later.
    """
    merged, arriving = list(earlier), list(arriving)
    moments = defaultdict[tuple[str, str, str], set[float]](set)
    for each in earlier:
        moments[each.session, each.picture, each.answer].add(each.moment)
    for each in arriving:
        known = moments[each.session, each.picture, each.answer]
        # An assignment on Turk is answered once, and a time that cannot be read may be this one.
        if not known or not (each.source in TURK.values() or known & {each.moment, -math.inf}):
            merged.append(each)
            known.add(each.moment)
    furthest = {
        each.session: source for source in TURK.values() for each in (*earlier, *arriving) if each.source == source
    }
    return [replace(each, source=furthest.get(each.session, each.source)) for each in merged]


def _from_turk(cells: Cells, survey: Survey) -> list[RawAnswer]:
    source = TURK.get(cells.get("assignmentstatus", "").lower(), TURK["submitted"])
    who = filled(cells, "assignmentid"), filled(cells, "workerid")
    return [
        _checked(survey, source, *who, *each, cells.get("submittime", ""))
        for each in turk.answers_in(cells, survey).items()
    ]


def _checked(survey: Survey, source: str, session: str, rater: str, picture: str, answer: str, time: str) -> RawAnswer:
    if picture.lower() not in survey.by_id:
        raise ValueError(f"the survey has no picture {picture}")
    if answer.lower() not in CHOICES:
        raise ValueError(f'an answer is "{answer}", but must be a, b or same')
    return RawAnswer(source, session.lower(), rater, picture.lower(), answer.lower(), time)

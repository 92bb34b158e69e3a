"""Marking a survey: which answers count, how well they agree, and the files that record the limit and the verdicts."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import SoftnessError
from ..io.tables import Cells, read_table, table_bytes, whole_number
from .answers import IN_PERSON, PAGE, REFUSED, TURK, RawAnswer
from .in_person import MOST_WRONG_IN_PERSON, questions_for
from .survey import CONTROLS, MOST_WRONG, QUALIFYING_RIGHT, Survey

ACCEPTED, UNFINISHED, TOO_MANY_WRONG = "accepted", "unfinished", "too many controls wrong"

FORMAT, VERSION = "softness-survey-marking", 1
MARKING, VERDICTS = "marking.json", "batches.csv"
_COLUMNS = ("rater", "batch", "controls_wrong", "verdict")


@dataclass(frozen=True)
class Batch:
    """One rater's answers to one batch, and the verdict on them."""

    rater: str
    name: str
    controls_wrong: int
    verdict: str
    answers: list[RawAnswer]  # controls aside


@dataclass(frozen=True)
class Agreement:
    """Each picture's commonest answer, as a percentage of its answers. A picture needs two to count."""

    shape: str
    pictures: int
    mean: float | None
    std: float | None


def marked_batches(survey: Survey, raw: Sequence[RawAnswer], most_wrong: int) -> list[Batch]:
    """Every batch that a rater began, with its verdict. `most_wrong` is how many controls they may miss."""
    by_session = defaultdict(list)
    for answer in raw:
        by_session[answer.session].append(answer)
    batches, counted = [], set()
    for answers in by_session.values():
        for batch in _batches(survey, answers, most_wrong):
            # A worker's id is one person's. A name typed on the page may be two people's.
            again = answers[0].source in TURK.values() and (batch.rater, batch.name) in counted
            batches.append(replace(batch, verdict="answered before") if again else batch)
            if batch.verdict == ACCEPTED:
                counted.add((batch.rater, batch.name))
    return batches


def accepted(batches: Sequence[Batch]) -> list[RawAnswer]:
    """The answers of the accepted batches."""
    return [answer for batch in batches if batch.verdict == ACCEPTED for answer in batch.answers]


def agreement(survey: Survey, answers: Sequence[RawAnswer]) -> list[Agreement]:
    """How well the raters agree on each shape, and last over all."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for answer in answers:
        votes[answer.picture][answer.answer] += 1
    shares = {picture: 100 * max(each.values()) / each.total() for picture, each in votes.items() if each.total() > 1}
    groups = [
        (shape.name, [share for picture, share in shares.items() if survey.by_id[picture].shape == index])
        for index, shape in enumerate(survey.shapes)
    ]
    return [
        Agreement(
            name,
            len(each),
            float(np.mean(each)) if each else None,
            float(np.std(each, ddof=1)) if len(each) > 1 else None,
        )
        for name, each in (*groups, ("Overall", list(shares.values())))
    ]


def _batches(survey: Survey, answers: list[RawAnswer], most_wrong: int) -> Iterator[Batch]:
    # A rater may go back, so a picture's last answer is the one.
    given = {each.picture: each for each in sorted(answers, key=lambda each: each.moment)}
    sources = {each.source for each in answers}

    def wrong(pictures: list[str]) -> int:
        return sum(name in given and survey.by_id[name].expected not in ("", given[name].answer) for name in pictures)

    batches = {str(number): batch for number, batch in enumerate(survey.batches, 1)}
    if IN_PERSON in sources:
        batches = {IN_PERSON: [each.id for each in questions_for(survey, answers[0].session)]}
        most_wrong = min(most_wrong, MOST_WRONG_IN_PERSON)
    passed = sum(name in given for name in survey.qualifying) - wrong(survey.qualifying) >= QUALIFYING_RIGHT
    for name, pictures in batches.items():
        if not given.keys() & set(pictures):
            continue
        faults = {
            "rejected on Mechanical Turk": REFUSED in sources,
            "not qualified": PAGE in sources and not passed,
            UNFINISHED: not given.keys() >= set(pictures),
            TOO_MANY_WRONG: wrong(pictures) > most_wrong,
        }
        verdict = next((fault for fault, found in faults.items() if found), ACCEPTED)
        own = [given[each] for each in pictures if each in given and not survey.by_id[each].expected]
        yield Batch(answers[0].rater, name, wrong(pictures), verdict, own)


def marking_bytes(most_wrong: int) -> bytes:
    """The file that remembers how many controls a batch may have wrong."""
    return json.dumps({"format": FORMAT, "version": VERSION, "most_wrong": most_wrong}, indent=2).encode()


def remembered_most_wrong(folder: Path) -> int:
    """How many controls a rater could miss when the folder's survey was last marked, or else the default."""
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
    """A CSV with each batch's rater, wrong controls and verdict."""
    return table_bytes(_COLUMNS, [(each.rater, each.name, each.controls_wrong, each.verdict) for each in batches])


def read_verdicts(folder: Path) -> list[Batch]:
    """The batches as they were last marked, without their answers. Empty if the table is missing, or not ours."""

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
    below_failed = min([MOST_WRONG, *(wrong - 1 for wrong in failed)])
    return min(max([below_failed, *passed, 0]), CONTROLS)

"""Which answers count, and how well they agree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .answers import IN_PERSON, PAGE, REFUSED, TURK, RawAnswer
from .in_person import MOST_WRONG_IN_PERSON, questions_for
from .survey import QUALIFYING_RIGHT, Survey

ACCEPTED, UNFINISHED, TOO_MANY_WRONG = "accepted", "unfinished", "too many controls wrong"


@dataclass(frozen=True)
class Batch:
    """One rater's."""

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


def marked(survey: Survey, raw: Sequence[RawAnswer], most_wrong: int) -> list[Batch]:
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
    return [answer for batch in batches if batch.verdict == ACCEPTED for answer in batch.answers]


def agreement(survey: Survey, answers: Sequence[RawAnswer]) -> list[Agreement]:
    """By shape, and then over all."""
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
    given, sources = (
        {each.picture: each for each in sorted(answers, key=lambda each: each.moment)},
        {each.source for each in answers},
    )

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

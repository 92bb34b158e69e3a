"""Taking answers into a survey's folder, and the label set that they make."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import SoftnessError, count_of
from ..files import write_into
from ..labels.pairs import Answer, LabelledShape
from ..labels.spots import as_position
from ..labels.table import Row, RowEnd, rows_bytes
from ..tables import table_bytes
from .answers import RAW, RawAnswer, raw_bytes, read_raw, read_returned, with_new
from .survey import Survey, read_survey
from .tally import ACCEPTED, Agreement, accepted, agreement, marked

LABELS, AGREEMENT, VERDICTS = "labels.csv", "agreement.csv", "batches.csv"


def take_in(folder: Path, paths: Sequence[Path], most_wrong: int) -> list[str]:
    """Returns a summary, and then the agreement by shape. On an error nothing is written."""
    survey = read_survey(folder)
    earlier = read_raw(folder, survey)
    raw = with_new(earlier, [answer for path in paths for answer in read_returned(path, survey)])
    if not raw:
        raise SoftnessError("The survey has no answers yet")
    batches = marked(survey, raw, most_wrong)
    counted = accepted(batches)
    agreed = agreement(survey, counted)
    percentages = [(each.shape, each.pictures, *(x and round(x, 2) for x in (each.mean, each.std))) for each in agreed]
    verdicts = [(each.rater, each.name, each.controls_wrong, each.verdict) for each in batches]
    files = {
        RAW: raw_bytes(raw),
        LABELS: rows_bytes(_rows(survey, counted)),
        AGREEMENT: table_bytes(["shape", "pictures", "mean_percent", "std_percent"], percentages),
        VERDICTS: table_bytes(["rater", "batch", "controls_wrong", "verdict"], verdicts),
    }
    write_into(folder, files)

    tally = Counter(each.verdict for each in batches)
    outcomes = [
        f"{count_of(tally.pop(ACCEPTED, 0), 'batch', 'batches')} accepted",
        *(f"{n} {why}" for why, n in tally.items()),
    ]
    new, labels = count_of(len(raw) - len(earlier), "new answer"), count_of(len(counted), "label")
    return [f"{new}. In all, {', '.join(outcomes)}: {labels}", *map(_line, agreed)]


def label_sets(folder: Path, most_wrong: int) -> list[LabelledShape]:
    """On the shapes as the raters saw them."""
    survey = read_survey(folder)
    counted, sets = accepted(marked(survey, read_raw(folder, survey), most_wrong)), []
    for index, shape in enumerate(survey.shapes):
        if own := [each for each in counted if survey.by_id[each.picture].shape == index]:
            ends = np.array([survey.by_id[each.picture].positions for each in own])
            answers = np.array([Answer[each.answer.upper()] for each in own])
            sets.append(LabelledShape(ends, answers, np.array([*map(_label_id, own)]), shape.name, shape.surface))
    if not sets:
        raise SoftnessError("The survey has no accepted answers yet")
    return sets


def _label_id(answer: RawAnswer) -> int:
    """The same on every import, so that a personal measure does not learn it twice."""
    return int(hashlib.sha256(f"{answer.sitting} {answer.picture}".encode()).hexdigest()[:10], 16)


def _rows(survey: Survey, answers: Sequence[RawAnswer]) -> list[Row]:
    from scipy.spatial import KDTree  # Blender imports this module at start-up.

    trees, rows = [KDTree(shape.surface.vertices) for shape in survey.shapes], []
    for answer in answers:
        question = survey.by_id[answer.picture]
        nearest = trees[question.shape].query(question.positions)[1].tolist()
        a, b = (RowEnd(vertex, world=as_position(at)) for vertex, at in zip(nearest, question.positions, strict=True))
        rows.append(
            Row(
                survey.shapes[question.shape].stem, a, b, Answer[answer.answer.upper()], answer.rater, _label_id(answer)
            )
        )
    return rows


def _line(agreed: Agreement) -> str:
    if agreed.mean is None:
        return f"{agreed.shape}: no picture has two accepted answers"
    spread = "" if agreed.std is None else f" (s.d. {agreed.std:.0f})"
    return f"{agreed.shape}: {agreed.mean:.0f}% agree{spread} on {count_of(agreed.pictures, 'picture')}"

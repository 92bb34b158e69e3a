"""Taking answers into a survey's folder, and the label set that they make."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ..errors import SoftnessError, count_of
from ..geometry.appearance import CUES, Appearance
from ..io.manifest import Record, checksum, checksum_at, locked
from ..io.replacing import Destination, FileSet
from ..io.tables import table_bytes
from ..labels.pairs import Answer, LabelledShape
from ..labels.spots import as_position
from ..labels.table import Row, RowEnd, rows_bytes
from .answers import RAW, RawAnswer, raw_bytes, read_raw, read_returned, with_new
from .marking import (
    ACCEPTED,
    MARKING,
    UNFINISHED,
    VERDICTS,
    Agreement,
    Batch,
    accepted,
    agreement,
    marked_batches,
    marking_bytes,
    read_verdicts,
    remembered_most_wrong,
    verdicts_bytes,
)
from .survey import KEY, Survey, read_survey

LABELS, AGREEMENT = "labels.csv", "agreement.csv"
TABLES = (LABELS, AGREEMENT, VERDICTS)
_KIND = "survey's tables"


@dataclass(frozen=True)
class AnswerImport:
    """An import that is worked out, and not yet written."""

    files: dict[str, bytes]
    lines: list[str]  # a summary, and then the agreement by shape
    read: dict[str, str | None]  # the checksums of the files in the folder that it was worked out from


def tables_set(folder: Path) -> FileSet:
    """The file set of the survey's tables of labels, agreement and verdicts."""
    return FileSet(_KIND, claims=TABLES, marks=partial(_as_last_marked, folder))


def import_into(
    to: Destination, paths: Sequence[Path], most_wrong: int | None, prepared: AnswerImport | None = None
) -> list[str]:
    """Add the files' answers to the survey, mark them all and write its tables. Returns the lines of the summary.

    Without `most_wrong`, the survey's own holds. `prepared` saves the work, unless the folder has changed since. On an
    error nothing is written.
    """
    if not prepared:
        to.check(tables_set(to.folder))
        prepared = prepare_import(to.folder, paths, most_wrong)
    with locked(to.folder):
        if prepared.read != _state_of(to.folder):  # Another import or a rater in person came between.
            prepared = prepare_import(to.folder, paths, most_wrong)
        extends = {name: prepared.read[name] for name in (RAW, MARKING)}
        to.write(replace(tables_set(to.folder), files=prepared.files, extends=extends))
    return prepared.lines


def prepare_import(folder: Path, paths: Sequence[Path], most_wrong: int | None) -> AnswerImport:
    """Work out the files and the summary that importing these answers gives, without writing anything."""
    read, survey, remembered = _state_of(folder), read_survey(folder), remembered_most_wrong(folder)
    if most_wrong is None:
        most_wrong = remembered
    earlier = read_raw(folder, survey)
    raw = with_new(earlier, [answer for path in paths for answer in read_returned(path, survey)])
    if not raw:
        raise SoftnessError("The survey has no answers yet")
    batches = marked_batches(survey, raw, most_wrong)
    counted = accepted(batches)
    files = {RAW: raw_bytes(folder, raw, len(earlier)), MARKING: marking_bytes(most_wrong), **_tables(survey, batches)}

    tally = Counter(each.verdict for each in batches)
    outcomes = [
        f"{count_of(tally.pop(ACCEPTED, 0), 'batch', 'batches')} accepted",
        *(f"{n} {why}" for why, n in tally.items()),
    ]
    new, labels = count_of(len(raw) - len(earlier), "new answer"), count_of(len(counted), "label")
    return AnswerImport(
        files, [f"{new}. In all, {', '.join(outcomes)}: {labels}", *map(_line, agreement(survey, counted))], read
    )


def label_sets(folder: Path, most_wrong: int | None, cues: tuple[str, ...] = CUES) -> list[LabelledShape]:
    """The accepted answers as labels, on the shapes as the raters saw them: bare. Raises if there are none."""
    survey = read_survey(folder)
    if most_wrong is None:
        most_wrong = remembered_most_wrong(folder)
    counted, sets = accepted(marked_batches(survey, read_raw(folder, survey), most_wrong)), []
    for index, shape in enumerate(survey.shapes):
        if own := [each for each in counted if survey.by_id[each.picture].shape == index]:
            ends = np.array([survey.by_id[each.picture].positions for each in own])
            answers = np.array([Answer[each.answer.upper()] for each in own])
            bare = replace(shape.surface, appearance=Appearance.bare(len(shape.surface.triangles), cues))
            sets.append(LabelledShape(ends, answers, np.array([*map(_label_id, own)]), shape.name, bare))
    if not sets:
        raise SoftnessError("The survey has no accepted answers yet")
    return sets


def _state_of(folder: Path) -> dict[str, str | None]:
    return {name: checksum_at(folder / name) for name in (KEY, RAW, MARKING)}


def _tables(survey: Survey, batches: Sequence[Batch]) -> dict[str, bytes]:
    agreed = agreement(survey, counted := accepted(batches))
    percentages = [(each.shape, each.pictures, *(x and round(x, 2) for x in (each.mean, each.std))) for each in agreed]
    return {
        LABELS: rows_bytes(_rows(survey, counted)),
        AGREEMENT: table_bytes(["shape", "pictures", "mean_percent", "std_percent"], percentages),
        VERDICTS: verdicts_bytes(batches),
    }


def _as_last_marked(folder: Path) -> dict[str, Record]:
    """A table is untouched if marking the answers as they were last marked gives it again."""
    if not (listed := read_verdicts(folder)):
        return {}
    survey = read_survey(folder)
    now = marked_batches(survey, read_raw(folder, survey), remembered_most_wrong(folder))
    # Raters in person may have begun or finished since.
    batches = [then if then.verdict == UNFINISHED else each for then, each in zip(listed, now, strict=False)]
    return {name: Record(checksum(data), frozenset({(_KIND, "")})) for name, data in _tables(survey, batches).items()}


def _label_id(answer: RawAnswer) -> int:
    """The same on every import, so that a personal measure does not learn it twice."""
    return int(hashlib.sha256(f"{answer.session} {answer.picture}".encode()).hexdigest()[:10], 16)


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

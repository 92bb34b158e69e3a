"""Participants' answers: a CSV file each, in the study's folder."""

import re
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import SoftnessError
from ..io.files import file_stems, write_atomically
from ..io.manifest import locked
from ..io.tables import Cells, extended_table, filled, number, read_table, table_bytes, whole_number
from .study import ANSWERS, FILE, FORMAT, Study

VERSION = 1
_REQUIRED = ("study", "sitting", "participant", "trial", "chosen")
_COLUMNS = (*_REQUIRED, "seconds", "model", "left", "right", "practice", "simulates", "version")


@dataclass(frozen=True)
class Choice:
    level: int
    seconds: float


@dataclass(frozen=True)
class Participant:
    name: str
    # Two people of one name on two computers differ in this.
    session: str = field(default_factory=lambda: f"p{uuid.uuid4().hex[:10]}")
    simulates: str = ""  # the metric that a simulated observer follows
    choices: dict[int, Choice] = field(default_factory=dict)  # by the trial's place in the study


def answers_bytes(study: Study, participants: Iterable[Participant]) -> bytes:
    """A CSV of these participants' answers."""
    return table_bytes(_COLUMNS, _rows(study, participants))


def _rows(study: Study, participants: Iterable[Participant]) -> list[list[object]]:
    rows: list[list[object]] = []
    for each in participants:
        for index, choice in sorted(each.choices.items()):
            trial = study.trials[index]
            about = study.models[trial.model].name, trial.left + 1, trial.right + 1, int(trial.practice)
            given = index + 1, choice.level + 1, round(choice.seconds, 1)
            rows.append([study.id, each.session, each.name, *given, *about, each.simulates, VERSION])
    return rows


def record(folder: Path, study: Study, participant: Participant, trial: int, choice: Choice) -> Participant:
    """Save one answer, and return the participant with all of theirs.

    The same session may be open in another window too, and the first answer counts.
    """
    with locked(folder):
        FORMAT.check_id(folder / FILE, study.id)
        everyone = read_answers(study, answer_files(folder))
        saved = next((each for each in everyone if each.session == participant.session), participant)
        answered = replace(saved, choices={trial: choice, **saved.choices})
        _add(folder, study, everyone, [answered])
    return answered


def _add(folder: Path, study: Study, before: Sequence[Participant], after: Sequence[Participant]) -> int:
    """Put the answers that are new below the others, in a file for each participant. Returns how many they are."""
    present, known = answer_files(folder), {each.session: each.choices for each in before}
    files, added = {}, 0
    for each in after:
        if new := {trial: choice for trial, choice in each.choices.items() if trial not in known.get(each.session, ())}:
            fresh = folder / ANSWERS / f"{file_stems([each.name[:40]])[0]}_{each.session}.csv"
            path = next((path for path in present if f"_{path.stem}".endswith(f"_{each.session}")), fresh)
            path = fresh if path in files else path
            files[path] = extended_table(path, _REQUIRED, _COLUMNS, _rows(study, [replace(each, choices=new)]))
            added += len(new)
    write_atomically(files)
    return added


def answer_files(folder: Path) -> list[Path]:
    """The CSV files in a study folder's answers, by name."""
    return sorted(
        path for path in (folder / ANSWERS).glob("*") if path.suffix.lower() == ".csv" and path.name[0] != "."
    )


def read_answers(study: Study, paths: Iterable[Path]) -> list[Participant]:
    """The participants in the files, with their answers. An answer that stands in several files counts once."""
    merged: dict[str, Participant] = {}

    def add(cells: Cells, _source: str) -> None:
        if filled(cells, "study").lower() != study.id:
            raise ValueError("these answers are to another study")
        index, level = whole_number(cells, "trial") - 1, whole_number(cells, "chosen") - 1
        if not 0 <= index < len(study.trials):
            raise ValueError(f"the study has no trial {index + 1}")
        if level not in study.trials[index].choices:
            raise ValueError(f"level {level + 1} was not a choice in trial {index + 1}")
        if not re.fullmatch(r"\w{1,40}", session := filled(cells, "sitting").lower()):
            raise ValueError(f'"{session}" is not the id of a sitting')
        each = merged.setdefault(session, Participant(filled(cells, "participant"), session))
        if cells.get("simulates"):
            merged[session] = replace(each, simulates=cells["simulates"])
        choice = Choice(level, number(cells, "seconds") if cells.get("seconds") else 0)
        if each.choices.setdefault(index, choice).level != level:
            raise ValueError(
                f"{each.name} has another answer to trial {index + 1}, in the study's own folder or an earlier file"
            )

    for path in paths:
        read_table(path, _REQUIRED, add, VERSION)
    return list(merged.values())


def merge_into(folder: Path, study: Study, paths: Sequence[Path]) -> tuple[int, int]:
    """Add the files' answers to the study's folder. Returns how many are new, and how many participants it now has.

    On an error nothing is written.
    """
    with locked(folder):
        FORMAT.check_id(folder / FILE, study.id)
        own = answer_files(folder)
        before, after = read_answers(study, own), read_answers(study, [*own, *paths])
        if {each.session for each in after if each.simulates} - {each.session for each in before}:
            raise SoftnessError(
                "Simulated answers do not belong among the participants'. Report on their file by itself"
            )
        return _add(folder, study, before, after), len(after)


def participant_called(name: str, folder: Path, study: Study) -> Participant:
    """The unfinished participant of that name, or else a new one. Raises if they have finished."""
    if not (name := " ".join(name.split())):
        raise SoftnessError("Give the participant a name or a code")
    namesakes = [each for each in read_answers(study, answer_files(folder)) if each.name.casefold() == name.casefold()]
    unfinished = [each for each in namesakes if len(each.choices) < len(study.trials)]
    if len(unfinished) > 1:
        raise SoftnessError(f"{len(unfinished)} unfinished participants are called {name}. Rename one in its file")
    if namesakes and not unfinished:
        raise SoftnessError(f"{name} has finished this study. Give the next participant another name")
    return unfinished[0] if unfinished else Participant(name)

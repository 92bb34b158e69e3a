"""Participants' answers: a CSV file each, in the study's folder."""

import re
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import SoftnessError
from ..files import file_stems, write_atomically
from ..tables import Cells, filled, number, read_table, table_bytes, whole_number
from .study import ANSWERS, Study

VERSION = 1
_REQUIRED = ("study", "sitting", "participant", "trial", "chosen")


@dataclass(frozen=True)
class Choice:
    level: int
    seconds: float


@dataclass(frozen=True)
class Participant:
    name: str
    # Two people of one name on two computers differ in this.
    sitting: str = field(default_factory=lambda: f"p{uuid.uuid4().hex[:10]}")
    simulates: str = ""  # the metric that a simulated observer follows
    choices: dict[int, Choice] = field(default_factory=dict)  # by the trial's place in the study


def answers_bytes(study: Study, participants: Iterable[Participant]) -> bytes:
    rows = []
    for each in participants:
        for index, choice in sorted(each.choices.items()):
            trial = study.trials[index]
            about = study.models[trial.model].name, trial.left + 1, trial.right + 1, int(trial.practice)
            given = index + 1, choice.level + 1, round(choice.seconds, 1)
            rows.append([study.id, each.sitting, each.name, *given, *about, each.simulates, VERSION])
    return table_bytes([*_REQUIRED, "seconds", "model", "left", "right", "practice", "simulates", "version"], rows)


def store(folder: Path, study: Study, participants: Sequence[Participant]) -> None:
    """Each in a file of their own."""
    present, files = answer_files(folder), {}
    for each in participants:
        new = folder / ANSWERS / f"{file_stems([each.name[:40]])[0]}_{each.sitting}.csv"
        files[next((path for path in present if path.stem.endswith(each.sitting)), new)] = answers_bytes(study, [each])
    write_atomically(files)


def answer_files(folder: Path) -> list[Path]:
    return sorted(
        path for path in (folder / ANSWERS).glob("*") if path.suffix.lower() == ".csv" and path.name[0] != "."
    )


def read_answers(study: Study, paths: Iterable[Path]) -> list[Participant]:
    """Merged: an answer that stands in several files counts once."""
    merged: dict[str, Participant] = {}

    def add(cells: Cells, _source: str) -> None:
        if filled(cells, "study").lower() != study.id:
            raise ValueError("these answers are to another study")
        index, level = whole_number(cells, "trial") - 1, whole_number(cells, "chosen") - 1
        if not 0 <= index < len(study.trials):
            raise ValueError(f"the study has no trial {index + 1}")
        if level not in study.trials[index].choices:
            raise ValueError(f"level {level + 1} was not a choice in trial {index + 1}")
        if not re.fullmatch(r"\w{1,40}", sitting := filled(cells, "sitting").lower()):
            raise ValueError(f'"{sitting}" is not the id of a sitting')
        each = merged.setdefault(sitting, Participant(filled(cells, "participant"), sitting))
        if cells.get("simulates"):
            merged[sitting] = replace(each, simulates=cells["simulates"])
        choice = Choice(level, number(cells, "seconds") if cells.get("seconds") else 0)
        if each.choices.setdefault(index, choice).level != level:
            raise ValueError(
                f"{each.name} has another answer to trial {index + 1}, in the study's own folder or an earlier file"
            )

    for path in paths:
        read_table(path, _REQUIRED, add, VERSION)
    return list(merged.values())


def merge_into(folder: Path, study: Study, paths: Sequence[Path]) -> tuple[int, int]:
    """Returns how many answers are new, and how many participants there now are. On an error nothing is written."""
    own = answer_files(folder)
    before = {each.sitting: len(each.choices) for each in read_answers(study, own)}
    after = read_answers(study, [*own, *paths])
    if any(each.simulates and each.sitting not in before for each in after):
        raise SoftnessError("Simulated answers do not belong among the participants'. Report on their file by itself")
    store(folder, study, [each for each in after if len(each.choices) > before.get(each.sitting, 0)])
    return sum(len(each.choices) for each in after) - sum(before.values()), len(after)


def participant_called(name: str, folder: Path, study: Study) -> Participant:
    """With their earlier answers, to go on from."""
    if not (name := " ".join(name.split())):
        raise SoftnessError("Give the participant a name or a code")
    namesakes = [each for each in read_answers(study, answer_files(folder)) if each.name.casefold() == name.casefold()]
    unfinished = [each for each in namesakes if len(each.choices) < len(study.trials)]
    if len(unfinished) > 1:
        raise SoftnessError(f"{len(unfinished)} unfinished participants are called {name}. Rename one in its file")
    if namesakes and not unfinished:
        raise SoftnessError(f"{name} has finished this study. Give the next participant another name")
    return unfinished[0] if unfinished else Participant(name)

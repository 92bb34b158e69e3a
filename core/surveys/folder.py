"""A survey as sets of files in its folder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import SoftnessError
from ..io.files import file_stems
from ..io.manifest import locked
from ..io.replacing import EARLIER, Destination, FileSet
from . import turk
from .answers import RAW
from .marking import MARKING, VERDICTS
from .results import TABLES
from .survey import KEY, PAGE, PICTURES, SHAPES, Survey, read_survey

_TURK = FileSet("files for Mechanical Turk", claims=turk.NAMES)


def check_survey(to: Destination, survey_id: str, shape_names: Sequence[str], with_turk: bool) -> None:
    """Refuse now what `write_survey` would refuse after the work."""
    names = [f"{SHAPES}/{stem}.ply" for stem in file_stems(shape_names)]
    to.check(*_sets(to.folder, names, with_turk, lambda earlier: earlier.id == survey_id))


def write_survey(to: Destination, files: Mapping[str, bytes]) -> Path | None:
    """Write a survey's files. Returns the folder that an earlier survey has gone to, if any."""

    def is_same(earlier: Survey) -> bool:
        # A picture's name is a checksum of the survey's id and of the pair that it shows.
        return all(f"{PICTURES}/{name}.jpg" in files for name in earlier.pictured)

    for_turk = {name: data for name, data in files.items() if name in turk.NAMES}
    own = {name: data for name, data in files.items() if name not in for_turk}
    with locked(to.folder):
        survey, *others = _sets(to.folder, [], bool(for_turk), is_same)
        return to.write(survey.holding(own), *(each.holding(for_turk) for each in others))


def write_turk(to: Destination, base_url: str) -> None:
    """Write Mechanical Turk's files for the folder's survey, whose pictures will be at `base_url`."""
    to.write(_TURK.holding(turk.turk_files(read_survey(to.folder), base_url)))


def _sets(folder: Path, names: list[str], with_turk: bool, is_same: Callable[[Survey], bool]) -> list[FileSet]:
    """The survey's own, and Turk's if those change. Answers to the very same survey stay where they are."""
    made = FileSet("survey", claims=[PAGE, KEY, *names])
    for_turk = [_TURK] if with_turk else []
    try:
        earlier = read_survey(folder)
    except SoftnessError:
        return [replace(made, keeps=[KEY, RAW, MARKING]), *for_turk]
    if is_same(earlier):
        return [made, *for_turk]

    # Its key is kept even without answers, as raters may have its page and be about to send some.
    shapes = _present(folder, SHAPES, {f"{shape.stem}.ply" for shape in earlier.shapes})
    pictures = _present(folder, PICTURES, {f"{name}.jpg" for name in earlier.pictured})
    answered = (folder / RAW).exists() or (folder / VERDICTS).exists()
    keeps = [KEY, RAW, MARKING, *shapes, *(TABLES if answered else ())]
    guards = {RAW: f"with people's answers to another survey. Replacing moves both into {EARLIER}/"}
    return [replace(made, claims=[*made.claims, *pictures], guards=guards, keeps=keeps), _TURK]


def _present(folder: Path, subfolder: str, names: set[str]) -> list[str]:
    return sorted(f"{subfolder}/{path.name}" for path in (folder / subfolder).glob("*") if path.name in names)

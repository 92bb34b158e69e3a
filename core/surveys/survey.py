"""A survey's key: its shapes, its questions and the controls' answers. Raters must not get this file."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..fingerprint import Fingerprint, change_between
from ..geometry.shape import Shape
from ..geometry.surface import Surface
from ..io.stored import Format
from ..labels.pairs import LabelSet

FORMAT = Format("survey", 1)
KEY, PAGE, PICTURES, SHAPES = "survey.safetensors", "survey.html", "pictures", "shapes"
BATCH, CONTROLS, QUALIFYING, QUALIFYING_RIGHT, MOST_WRONG = 50, 5, 5, 4, 2
INSTRUCTIONS = (
    "Think of the object as a real one, and of pushing a finger into it at A and then at B, along the short line."
    " Which of the two would feel softer, or would they feel the same? Go by your best guess."
)
CHOICES = {"a": "A is softer", "same": "The same", "b": "B is softer"}


@dataclass(frozen=True)
class Question:
    """One pair of points on one of the survey's shapes, and the view that shows it."""

    id: str  # tells nothing, as raters can see it
    shape: int
    points: list[list[float]]  # A and B: each a position and its normal
    towards_camera: list[float]
    expected: str = ""  # the artist's answer, for a control

    @property
    def positions(self) -> Floats:
        """(2, 3): A and B."""
        return np.array(self.points)[:, :3]


@dataclass(frozen=True, eq=False)
class SurveyedShape:
    """A shape as the raters saw it."""

    name: str
    stem: str  # of its file
    surface: Surface  # upright
    shaded: Surface  # split at creases
    meshes: list[str]  # the digests of its parts
    source: str  # the way to the file that it was read from, if any


@dataclass(frozen=True, eq=False)
class Survey:
    id: str
    shapes: list[SurveyedShape]
    questions: list[Question]  # with spare ones for raters who come in person
    qualifying: list[str]
    batches: list[list[str]]

    @cached_property
    def by_id(self) -> dict[str, Question]:
        return {question.id: question for question in self.questions}

    @property
    def pictured(self) -> list[str]:
        """The ids of the questions that have a picture file: the qualifying ones, and those in batches."""
        return [name for batch in (self.qualifying, *self.batches) for name in batch]


def id_for(surfaces: Sequence[Surface], labels: Sequence[LabelSet], batches: int, seed: int) -> str:
    """A survey's id: a checksum of all that it is made from."""
    secret = "".join(surface.digest for surface in surfaces) + repr(
        [(each.ends.tolist(), each.answers.tolist()) for each in labels]
    )
    return "s" + hashlib.sha256(f"{secret} {batches} {seed}".encode()).hexdigest()[:10]


def changed_since(survey: Survey, shapes: list[Shape]) -> list[str]:
    """A warning for each of the shapes that is no longer the one of its name that the raters saw."""
    absent = sorted({each.name for each in survey.shapes} - {shape.name for shape in shapes})
    changed = [
        f"{shape.name} has changed since the export. Its answers stay with the copy that the raters saw"
        for surveyed in survey.shapes
        for shape in shapes
        if shape.name == surveyed.name
        and change_between(
            _fingerprint(surveyed.meshes, surveyed.surface),
            _fingerprint([part.shown.digest for part in shape.parts], shape.surface),
        )
    ]
    if absent:
        changed.append(f"Not found, so not checked for changes: {', '.join(absent)}")
    return changed


def _fingerprint(meshes: list[str], surface: Surface) -> Fingerprint:
    """Its file may have been read with another up axis, so no turn of all of it is a change."""
    return Fingerprint(sorted(meshes), pose=[np.log(surface.invariants).tolist()])


def survey_bytes(survey: Survey) -> bytes:
    """The file that `read_survey` reads: the shapes, and what each picture asks."""
    arrays: dict[str, np.ndarray] = {}
    for index, shape in enumerate(survey.shapes):
        for name, surface in (("surface", shape.surface), ("shaded", shape.shaded)):
            arrays[f"{index}/{name}/vertices"] = surface.vertices
            arrays[f"{index}/{name}/triangles"] = surface.triangles.astype(np.int32)
    facts = {
        "shapes": [
            {name: getattr(each, name) for name in ("name", "stem", "meshes", "source")} for each in survey.shapes
        ],
        "questions": [*map(asdict, survey.questions)],
        "qualifying": survey.qualifying,
        "batches": survey.batches,
    }
    return FORMAT.to_bytes(arrays, id=survey.id, survey=json.dumps(facts))


def read_survey(folder: Path) -> Survey:
    """The survey in a folder. Raises if its file is damaged or from a newer Softness."""
    with FORMAT.opened(folder / KEY) as (header, array):
        facts = json.loads(header["survey"])

        def surface(name: str) -> Surface:
            return Surface(array(f"{name}/vertices"), array(f"{name}/triangles"))

        shapes = [
            SurveyedShape(surface=surface(f"{index}/surface"), shaded=surface(f"{index}/shaded"), **each)
            for index, each in enumerate(facts["shapes"])
        ]
        questions = [Question(**each) for each in facts["questions"]]
        return Survey(header["id"], shapes, questions, facts["qualifying"], facts["batches"])

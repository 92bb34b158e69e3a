"""A bisection study: its models and its trials, in one file."""

import json
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from ..errors import SoftnessError
from ..geometry.surface import Surface
from ..io.stored import Format
from .metrics import METRICS
from .palette import Palette

FORMAT = Format("study", 1)
FILE, ANSWERS, REPORT = "study.safetensors", "answers", "report.html"


@dataclass(frozen=True)
class Trial:
    """Two fixed levels of a model, between which a participant chooses the one that looks halfway."""

    model: int
    left: int  # the levels of the two fixed models
    right: int
    practice: bool

    @property
    def lighter(self) -> int:
        return min(self.left, self.right)

    @property
    def heavier(self) -> int:
        return max(self.left, self.right)

    @property
    def choices(self) -> range:
        return range(self.lighter + 1, self.heavier)


@dataclass(frozen=True, eq=False)
class Study:
    id: str
    models: list[Palette]  # their levels are split at creases, for shading
    trials: list[Trial]  # in the order that every participant gets


def new_study(models: list[Palette], trials: int, practice: int, seed: int) -> Study:
    """A study with that many random trials and practice trials for each model, shuffled, with practice first."""
    random, drawn = np.random.default_rng(seed), []
    for model, palette in enumerate(models):
        count = len(palette.levels)
        # Levels that are nearly neighbours look the same, and leave nothing to choose between.
        pairs = np.transpose(np.triu_indices(count, max(4, count // 8)))
        if len(pairs) < trials + practice:
            raise SoftnessError(f"{palette.name} has only {count} levels, which is too few for {trials} trials")
        for index, pair in enumerate(random.permutation(pairs)[: trials + practice]):
            left, right = random.permutation(pair).tolist()
            drawn.append(Trial(model, left, right, index < practice))
    shuffled = [drawn[index] for index in random.permutation(len(drawn))]
    # The letter keeps a spreadsheet from taking the id for a number.
    return Study(f"s{uuid.uuid4().hex[:10]}", models, sorted(shuffled, key=lambda trial: not trial.practice))


def study_bytes(study: Study, recipe: str) -> bytes:
    """The study's file. `recipe` is a checksum of all that it was made from."""
    arrays: dict[str, np.ndarray] = {}
    for model, palette in enumerate(study.models):
        arrays[f"{model}/vertex_counts"] = palette.vertex_counts
        arrays |= {f"{model}/{metric}": matrix for metric, matrix in palette.distances.items()}
        for level, surface in enumerate(palette.levels):
            arrays[f"{model}/{level}/vertices"] = surface.vertices.astype(np.float32)
            arrays[f"{model}/{level}/triangles"] = surface.triangles.astype(np.int32)
    facts = {"models": [each.name for each in study.models], "trials": [*map(asdict, study.trials)]}
    return FORMAT.to_bytes(arrays, id=study.id, study=json.dumps(facts), recipe=recipe)


def read_study(folder: Path) -> Study:
    """The study in a folder. Raises if its file is damaged or from a newer Softness."""
    with FORMAT.opened(folder / FILE) as (header, array):
        facts, models = json.loads(header["study"]), []
        for model, name in enumerate(facts["models"]):
            counts = array(f"{model}/vertex_counts")
            levels = [
                Surface(array(f"{model}/{at}/vertices"), array(f"{model}/{at}/triangles")) for at in range(len(counts))
            ]
            models.append(Palette(name, levels, counts, {metric: array(f"{model}/{metric}") for metric in METRICS}))
        return Study(header["id"], models, [Trial(**trial) for trial in facts["trials"]])

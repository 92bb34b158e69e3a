"""A bisection study: its models and its trials, in one file."""

import json
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..errors import SoftnessError
from ..files import write_atomically
from ..geometry.surface import Surface
from .metrics import METRICS
from .palette import Palette

FORMAT, VERSION = "softness-study", 1
FILE, ANSWERS, REPORT = "study.safetensors", "answers", "report.html"
TRIALS, PRACTICE, MOST_TRIALS = 15, 2, 500  # for each model
FEWEST_LEVELS = 8


@dataclass(frozen=True)
class Trial:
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


def check_no_study(folder: Path) -> None:
    if (folder / FILE).exists():
        raise SoftnessError(f"{folder} has a study already, whose answers would be lost. Choose another folder")


def write_study(folder: Path, study: Study) -> None:
    check_no_study(folder)
    arrays = {}
    for model, palette in enumerate(study.models):
        arrays[f"{model}/vertex_counts"] = palette.vertex_counts
        arrays |= {f"{model}/{metric}": np.ascontiguousarray(matrix) for metric, matrix in palette.distances.items()}
        for level, surface in enumerate(palette.levels):
            arrays[f"{model}/{level}/vertices"] = surface.vertices.astype(np.float32)
            arrays[f"{model}/{level}/triangles"] = surface.triangles.astype(np.int32)
    facts = {"models": [each.name for each in study.models], "trials": [*map(asdict, study.trials)]}
    header = {"format": FORMAT, "version": str(VERSION), "id": study.id, "study": json.dumps(facts)}
    write_atomically({folder / FILE: save(arrays, header)})


def read_study(folder: Path) -> Study:
    if not (path := folder / FILE).is_file():
        raise SoftnessError(f"There is no study in {folder}")
    try:
        with safe_open(path, framework="numpy") as file:
            header = file.metadata() or {}
            if header["format"] != FORMAT:
                raise ValueError("another format")
            if int(header["version"]) > VERSION:
                raise SoftnessError(f"{path} was made by a newer Softness. Update the add-on to use it")
            facts, models = json.loads(header["study"]), []
            for model, name in enumerate(facts["models"]):
                counts = file.get_tensor(f"{model}/vertex_counts")
                levels = [
                    Surface(*(file.get_tensor(f"{model}/{level}/{part}") for part in ("vertices", "triangles")))
                    for level in range(len(counts))
                ]
                distances = {metric: file.get_tensor(f"{model}/{metric}") for metric in METRICS}
                models.append(Palette(name, levels, counts, distances))
        return Study(header["id"], models, [Trial(**trial) for trial in facts["trials"]])
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise SoftnessError(f"{path} is damaged, or is not a Softness study") from error
    except OSError as error:
        raise SoftnessError(f"Cannot read {path}: {error}") from error

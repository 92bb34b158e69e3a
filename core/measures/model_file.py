"""Model files: safetensors, with the format, kind and training report in the header."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..errors import SoftnessError, count_of
from ..files import write_atomically
from ..geometry.surface import Surface
from .kinds import KINDS
from .measure import Measure

FORMAT = "softness-measure"
VERSION = 1


@dataclass(frozen=True)
class TrainingReport:
    shapes: list[str]
    pairs: int
    checked_pairs: int  # ordered pairs, each scored by a measure that was trained without it
    right_pairs: float  # a tie counts half
    whole_shapes_left_out: bool
    # Of every surface that the measure has learned from, also before this training.
    fingerprints: list[list[float]] = field(default_factory=list)

    def knows(self, surface: Surface) -> bool:
        """Whether the measure was trained on this surface, under any name and at any size."""
        known = np.reshape(self.fingerprints, (-1, 2))
        return bool(np.isclose(known, fingerprint(surface), rtol=1e-4).all(axis=1).any())

    def lines(self) -> list[str]:
        learned = f"Learned from {count_of(self.pairs, 'label')} on {count_of(len(self.shapes), 'shape')}"
        if not self.checked_pairs:
            return (
                [learned] if self.whole_shapes_left_out else [learned, "Too few new A/B labels to check its accuracy"]
            )
        unseen = "of shapes that it did not train on" if self.whole_shapes_left_out else "that it did not train on"
        share = self.right_pairs / self.checked_pairs
        return [learned, f"{share:.0%} right on {count_of(self.checked_pairs, 'pair')} {unseen}"]


def fingerprint(surface: Surface) -> list[float]:
    """Two numbers that moving, turning, scaling and renumbering leave alone."""
    shares = surface.face_areas / surface.face_areas.sum()
    offsets = surface.face_centres - shares @ surface.face_centres
    return [float(np.sqrt(shares).sum()), float(shares @ (offsets**2).sum(axis=1) / surface.face_areas.sum())]


def write_model(path: Path, measure: Measure[Any], report: TrainingReport) -> None:
    header = {"format": FORMAT, "version": str(VERSION), "kind": measure.kind, "report": json.dumps(asdict(report))}
    weights = {name: np.ascontiguousarray(array) for name, array in measure.weights.items()}
    write_atomically({path: save(weights, header)})


def read_model(path: Path) -> tuple[Measure[Any], TrainingReport]:
    if not path.is_file():
        raise SoftnessError(f"There is no measure file at {path}")
    try:
        with safe_open(path, framework="numpy") as file:
            header = file.metadata() or {}
            if header["format"] != FORMAT:
                raise ValueError("another format")
            if int(header["version"]) > VERSION or header["kind"] not in KINDS:
                raise SoftnessError(f"{path.name} was made by a newer Softness. Update the add-on to use it")
            measure_class = KINDS[header["kind"]].load()
            weights = {name: file.get_tensor(name) for name in measure_class.weight_shapes}
        for name, shape in measure_class.weight_shapes.items():
            fits = all(size in (-1, found) for size, found in zip(shape, weights[name].shape, strict=True))
            if not fits or not np.isfinite(weights[name]).all():
                raise ValueError("bad weights")
        return measure_class(weights), TrainingReport(**json.loads(header["report"]))
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise SoftnessError(f"{path.name} is damaged, or is not a Softness measure") from error
    except OSError as error:
        raise SoftnessError(f"Cannot read {path}: {error}") from error

"""Model files: safetensors, with the format, kind and training report in the header."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import SoftnessError, count_of
from ..geometry.surface import Surface
from ..io.files import write_atomically
from ..io.stored import Format
from .kinds import KINDS
from .measure import Measure

FORMAT = Format("measure", 2)


@dataclass(frozen=True)
class TrainingReport:
    """What a measure learned from, and its cross-validated accuracy."""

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
        return bool(np.isclose(known, surface.invariants, rtol=1e-4).all(axis=1).any())

    def lines(self) -> list[str]:
        """The report in words for the artist."""
        taught = f"{count_of(self.pairs, 'label')} on" if self.pairs else "the grades of"
        learned = f"Learned from {taught} {count_of(len(self.shapes), 'shape')}"
        if not self.checked_pairs and self.whole_shapes_left_out:
            return [learned]
        if not self.checked_pairs:
            return [learned, "Too few new A/B labels to check its accuracy"]
        unseen = "of shapes that it did not train on" if self.whole_shapes_left_out else "that it did not train on"
        share = self.right_pairs / self.checked_pairs
        return [learned, f"{share:.0%} right on {count_of(self.checked_pairs, 'pair')} {unseen}"]


def model_bytes(measure: Measure[Any], report: TrainingReport) -> bytes:
    """The file that `read_model` reads."""
    header = {"version": str(measure.version), "kind": measure.kind, "report": json.dumps(asdict(report))}
    return FORMAT.to_bytes(measure.weights, **header)


def write_model(path: Path, measure: Measure[Any], report: TrainingReport) -> None:
    """Write one of the project's own models, unasked. A user's are written as a `measure_set`."""
    write_atomically({path: model_bytes(measure, report)})


def goes_by_cues(path: Path) -> bool:
    """Whether the file's measure sees more than form. It reads only the header."""
    with FORMAT.opened(path) as (header, _):
        return int(header["version"]) > 1


def read_model(path: Path) -> tuple[Measure[Any], TrainingReport]:
    """The measure in a file, and its report. Raises if the file is damaged or from a newer Softness."""
    with FORMAT.opened(path) as (header, array):
        if header["kind"] not in KINDS:
            raise SoftnessError(f"{path.name} was made by a newer Softness. Update the add-on to use it")
        measure_class = KINDS[header["kind"]].load(int(header["version"]))
        weights = {name: array(name) for name in measure_class.weight_shapes}
        for name, shape in measure_class.weight_shapes.items():
            fits = all(size in (-1, found) for size, found in zip(shape, weights[name].shape, strict=True))
            if not fits or not np.isfinite(weights[name]).all():
                raise ValueError("bad weights")
        return measure_class(weights), TrainingReport(**json.loads(header["report"]))

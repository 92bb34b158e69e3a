"""Model files: safetensors, with the format, kind and training report in the header."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..errors import SoftnessError, count_of
from ..files import write_atomically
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

    def lines(self) -> list[str]:
        learned = f"Learned from {count_of(self.pairs, 'label')} on {count_of(len(self.shapes), 'shape')}"
        if not self.checked_pairs:
            return [learned, "Too few A/B labels to check its accuracy"]
        unseen = "of shapes that it did not train on" if self.whole_shapes_left_out else "that it did not train on"
        share = self.right_pairs / self.checked_pairs
        return [learned, f"{share:.0%} right on {count_of(self.checked_pairs, 'pair')} {unseen}"]


def write_model(path: Path, measure: Measure, report: TrainingReport) -> None:
    header = {"format": FORMAT, "version": str(VERSION), "kind": measure.kind, "report": json.dumps(asdict(report))}
    weights = {name: np.ascontiguousarray(array) for name, array in measure.weights.items()}
    write_atomically({path: save(weights, header)})


def read_model(path: Path) -> tuple[Measure, TrainingReport]:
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
            if weights[name].shape != shape or not np.isfinite(weights[name]).all():
                raise ValueError("bad weights")
        return measure_class(weights), TrainingReport(**json.loads(header["report"]))
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise SoftnessError(f"{path.name} is damaged, or is not a Softness measure") from error
    except OSError as error:
        raise SoftnessError(f"Cannot read {path}: {error}") from error

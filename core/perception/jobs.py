"""The slow work of comparing shapes and analysing studies."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import SoftnessError
from ..felt.settings import FeltSettings
from ..geometry.shape import Shape
from ..geometry.surface import Surface
from ..jobs.progress import Progress
from .metrics import METRICS


def compare(progress: Progress, first: Shape, second: Shape) -> tuple[dict[str, float], list[Floats]]:
    """The six distances, and for each shape how far its shown and then its unmodified vertices are from the other."""
    from .distances import distances_between
    from .gaps import Gauge

    distances = distances_between(first.surface, second.surface, progress=progress.part(0, 0.9))
    return distances, [
        Gauge(other.surface).distances(np.r_[shape.surface.vertices, shape.unmodified_vertices])
        for shape, other in ((first, second), (second, first))
    ]


def felt_fits(
    progress: Progress, surface: Surface, mm_per_unit: float, candidates: list[FeltSettings], metric: str
) -> list[float | str]:
    """For each, the stack's distance from the shape, in its millimetres if a length, or why there is no such stack."""
    from ..felt.skin import skin_of
    from ..felt.stack import build_stack
    from .distances import Yardstick

    yardstick, fits = Yardstick(surface, metric), list[float | str]()
    for settings, _ in progress.part(0, 1, "Trying stacks").each(candidates):
        try:
            stack = build_stack(surface, mm_per_unit, settings)
            in_mm = 1 if METRICS[metric].from_pictures else stack.length / surface.extents.max()
            fits.append(float(in_mm * yardstick(skin_of(stack))))
        except SoftnessError as error:
            fits.append(str(error))
    return fits


def report_study(progress: Progress, folder: Path, answers: list[Path], page: Path) -> tuple[dict[str, bytes], str]:
    """The report's files by name, and its verdict."""
    from .answers import read_answers
    from .report import report_files
    from .results import analyse
    from .study import read_study

    progress.part(0, 1, "Analysing")
    study = read_study(folder)
    results = analyse(study, read_answers(study, answers))
    return report_files(study, results, page), results.verdict()


TASKS: list[Callable[..., Any]] = [compare, felt_fits, report_study]

"""The jobs that compare shapes and analyse studies."""

from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..geometry.shape import Shape
from ..jobs.progress import Progress


def compare_shapes(progress: Progress, first: Shape, second: Shape) -> tuple[dict[str, float], list[Floats]]:
    """The six distances, and for each shape how far its shown and then its unmodified vertices are from the other."""
    from ..geometry.nearest import Locator
    from .distances import distances_between

    distances = distances_between(first.surface, second.surface, progress=progress.part(0, 0.9))
    return distances, [
        Locator(other.surface).distances(np.r_[shape.surface.vertices, shape.unmodified_vertices])
        for shape, other in ((first, second), (second, first))
    ]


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

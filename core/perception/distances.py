"""All-to-all distances between surfaces."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..geometry.surface import Surface
from ..jobs.progress import SILENT, Progress
from .gaps import Gauge, Samples
from .metrics import METRICS
from .pictures import Sitter, picture_distances, views_of

# Samples on each surface: for two, and where there are many.
_SAMPLES_FOR_A_PAIR, _SAMPLES_FOR_MANY = 200_000, 20_000


def distance_matrices(
    surfaces: Sequence[Surface], metrics: Sequence[str] = tuple(METRICS), progress: Progress = SILENT
) -> dict[str, Floats]:
    """(N, N) for each metric."""
    for surface in surfaces:
        surface.check_has_area()
    seen = [name for name in metrics if METRICS[name].from_pictures]
    measured = [name for name in metrics if name not in seen]
    split = len(seen) / len(metrics)
    matrices = {name: np.zeros((len(surfaces),) * 2) for name in metrics}

    if seen:
        step = progress.part(0, split, "Comparing pictures")
        sitters, views = [Sitter(surface) for surface in surfaces], views_of(surfaces)
        for view, _ in step.each(views):
            for name, matrix in picture_distances(np.array([each.picture(view) for each in sitters]), seen).items():
                matrices[name] += matrix / len(views)
    if measured:
        step = progress.part(split, 1, "Comparing surfaces")
        count = _SAMPLES_FOR_A_PAIR if len(surfaces) == 2 else _SAMPLES_FOR_MANY
        samples = [Samples(surface, count) for surface in surfaces]
        for target, _ in step.each(range(len(surfaces))):
            gauge = Gauge(surfaces[target])
            for source in (each for each in range(len(surfaces)) if each != target):
                gaps = samples[source].gaps_to(gauge)
                for name in measured:
                    matrices[name][source, target] = gaps[name]
    # Each is the larger of the two directions.
    return {name: np.maximum(matrix, matrix.T) for name, matrix in matrices.items()}


def distances_between(
    first: Surface, second: Surface, metrics: Sequence[str] = tuple(METRICS), progress: Progress = SILENT
) -> dict[str, float]:
    return {name: float(matrix[0, 1]) for name, matrix in distance_matrices([first, second], metrics, progress).items()}


class Yardstick:
    """One metric's distance from a fixed surface to many others, which are all framed as it is."""

    def __init__(self, surface: Surface, metric: str) -> None:
        self._metric = metric
        if METRICS[metric].from_pictures:
            sitter = Sitter(surface)
            self._pictures = [(view, sitter.picture(view)) for view in views_of([surface])]
        else:
            self._gauge, self._samples = Gauge(surface), Samples(surface, _SAMPLES_FOR_A_PAIR)

    def __call__(self, other: Surface) -> float:
        metric = self._metric
        if not METRICS[metric].from_pictures:
            both_ways = self._samples.gaps_to(Gauge(other)), Samples(other, _SAMPLES_FOR_A_PAIR).gaps_to(self._gauge)
            return max(gaps[metric] for gaps in both_ways)
        sitter = Sitter(other)
        pairs = (np.array([picture, sitter.picture(view)]) for view, picture in self._pictures)
        return float(np.mean([picture_distances(pair, [metric])[metric][0, 1] for pair in pairs]))

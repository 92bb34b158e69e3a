"""The six distances between surfaces: three from their pictures, and three from their geometry."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..arrays import Floats
from ..geometry.nearest import Locator
from ..geometry.surface import Surface
from ..geometry.views import View
from ..jobs.progress import SILENT, Progress
from ..parallel import in_parallel
from .gaps import SurfaceSamples
from .metrics import METRICS
from .pictures import PhongRenderer, picture_distances, views_of

# Samples on each surface: for two, and where there are many.
SAMPLES_FOR_A_PAIR, SAMPLES_FOR_MANY = 200_000, 20_000


def distance_matrices(
    surfaces: Sequence[Surface], metrics: Sequence[str] = tuple(METRICS), progress: Progress = SILENT
) -> dict[str, Floats]:
    """For each metric, the symmetric (N, N) distances between the surfaces. Lengths are in their units."""
    for surface in surfaces:
        surface.check_has_area()
    seen = [name for name in metrics if METRICS[name].from_pictures]
    split, matrices = len(seen) / len(metrics), dict[str, Floats]()
    if seen:
        matrices |= _by_pictures(surfaces, seen, progress.part(0, split, "Comparing pictures"))
    if len(seen) < len(metrics):
        matrices |= _by_gaps(surfaces, progress.part(split, 1, "Comparing surfaces"))
    return {name: matrices[name] for name in metrics}


def distances_between(
    first: Surface, second: Surface, metrics: Sequence[str] = tuple(METRICS), progress: Progress = SILENT
) -> dict[str, float]:
    """The distance between two surfaces by each metric."""
    return {name: float(matrix[0, 1]) for name, matrix in distance_matrices([first, second], metrics, progress).items()}


class ReferenceDistance:
    """One metric's distance from a fixed surface to many others, which are all framed as it is.

    The pictures or samples of the last `kept` surfaces are kept.
    """

    def __init__(self, surface: Surface, metric: str, samples: int = SAMPLES_FOR_A_PAIR, kept: int = 2) -> None:
        self._surface, self._metric, self._count, self._views = surface, metric, samples, views_of([surface])
        self._pictures, self._sampled = lru_cache(kept)(self._render), lru_cache(kept)(self._sample)

    def __call__(self, other: Surface) -> float:
        return self.between(self._surface, other)

    def between(self, first: Surface, second: Surface) -> float:
        """The distance between any two."""
        metric = self._metric
        if METRICS[metric].from_pictures:
            pairs = zip(self._pictures(first), self._pictures(second), strict=True)
            by_view = in_parallel(lambda pair: picture_distances(np.array(pair), [metric])[metric][0, 1], pairs)
            return float(np.mean(by_view))
        both = self._sampled(first), self._sampled(second)
        return max(float(samples.distances_to(to)[metric][0]) for (samples, _), (_, to) in (both, both[::-1]))

    def _render(self, surface: Surface) -> list[Floats]:
        return in_parallel(PhongRenderer(surface).picture, self._views)

    def _sample(self, surface: Surface) -> tuple[SurfaceSamples, Locator]:
        surface.check_has_area()
        return SurfaceSamples([surface], self._count), Locator(surface)


def _by_pictures(surfaces: Sequence[Surface], metrics: Sequence[str], progress: Progress) -> dict[str, Floats]:
    renderers, views = in_parallel(PhongRenderer, surfaces), views_of(surfaces)

    def from_one(view: View) -> dict[str, Floats]:
        return picture_distances(np.array([each.picture(view) for each in renderers]), metrics)

    by_view = in_parallel(from_one, views, progress.report)
    return {name: np.mean([each[name] for each in by_view], axis=0) for name in metrics}


def _by_gaps(surfaces: Sequence[Surface], progress: Progress) -> dict[str, Floats]:
    """fcpw uses every core by itself."""
    samples = SurfaceSamples(surfaces, SAMPLES_FOR_A_PAIR if len(surfaces) == 2 else SAMPLES_FOR_MANY)
    rows = [samples.distances_to(Locator(surfaces[each]), each) for each, _ in progress.each(range(len(surfaces)))]
    matrices = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    # Each is the larger of the two directions.
    return {name: np.maximum(matrix, matrix.T) for name, matrix in matrices.items()}

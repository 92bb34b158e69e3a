"""Finding the vertex counts whose simplifications look evenly spaced. For the worker."""

from functools import cache
from itertools import pairwise

import numpy as np

from ...core.geometry.surface import Surface
from ...core.jobs.progress import Progress
from ...core.perception.distances import SAMPLES_FOR_MANY, ReferenceDistance
from ...core.perception.metrics import METRICS
from ...core.perception.palette import target_counts
from ...core.perception.spacing import search_evenly_spaced
from .simplifier import Simplifier

_LEVELS = 80


class _NoSuchLevel(Exception):
    """Decimate has left nothing, or has got no further than for a level before."""


class LodSearch:
    """Makes and measures a level only when the search asks for it. Levels go by the vertex count that was aimed at."""

    def __init__(self, simplifier: Simplifier, whole: Surface, metric: str) -> None:
        self._simplifier, self._levels = simplifier, {simplifier.vertices: whole}
        self._sizes, self._aims = {simplifier.vertices: simplifier.vertices}, list[int]()
        self._between = cache(ReferenceDistance(whole, metric, SAMPLES_FOR_MANY, kept=_LEVELS).between)
        self._negligible = 1e-4 * (1 if METRICS[metric].from_pictures else 0.01 * whole.diagonal)

    def even(self, count: int, lightest: float, progress: Progress) -> tuple[list[int], list[float]]:
        """The aims of `count` LODs down to that share of the vertices, and each one's distance from the one before."""
        vertices = self._simplifier.vertices
        self._aims = [vertices, *reversed(target_counts(vertices, _LEVELS, lightest))]

        def distance(heavier: int, lighter: int) -> float:
            progress.report(1 - 0.5 ** (len(self._levels) / count))
            aims = self._aims[heavier], self._aims[lighter]
            # Where all levels look the same, as a flat mesh's do, their sizes decide.
            return max(self._between(*map(self._level, aims)), self._negligible * np.log(aims[0] / aims[1]))

        while True:
            try:
                self._level(self._aims[-1])
                path = search_evenly_spaced(np.array(self._aims), count, distance)
            except _NoSuchLevel:
                continue
            aims = [self._aims[each] for each in path]
            return aims[1:], [self._between(*map(self._level, pair)) for pair in pairwise(aims)]

    def _level(self, aim: int) -> Surface:
        if aim not in self._levels:
            size = len((level := self._simplifier.level(aim)).vertices)
            is_in_order = all(np.sign(size - own) == np.sign(aim - other) for other, own in self._sizes.items())
            if not (is_in_order and level.face_areas.any()):
                self._aims.remove(aim)
                raise _NoSuchLevel
            self._levels[aim], self._sizes[aim] = level, size
            if beyond := [each for each in self._aims if aim < each <= size]:  # Decimate can go no lower.
                self._aims = [each for each in self._aims if each not in beyond]
                raise _NoSuchLevel
        return self._levels[aim]

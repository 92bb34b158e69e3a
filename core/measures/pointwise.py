"""Measures that score each point from its own description, as both of the paper's do."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Ints, ranges
from ..geometry.nearest import Locator
from ..geometry.sampling import sample_by_area
from ..geometry.surface import Surface, SurfacePoints
from ..geometry.tidy import tidy
from ..jobs.progress import SILENT, Progress
from ..labels.pairs import Pairs
from ..parallel import in_parallel
from .measure import Measure, Scores

_MEAN_RADIUS = 0.5

_CHUNK = 1024
# Past this many points, the measure is taken at an even selection and blended between.
MOST_MEASURED = 40_000
# How far apart opposite normals count, so that the two faces of a thin part do not blend.
_NORMAL_WEIGHT = 0.02


class NormalisedSurface:
    """A surface tidied, moved to its centre of area, and scaled to a mean distance of 0.5 from there."""

    def __init__(self, surface: Surface) -> None:
        surface = tidy(surface)
        self._centre = np.average(surface.face_centres, axis=0, weights=surface.face_areas)
        samples = sample_by_area(surface, 50_000)[0].interpolate(surface.vertices)
        self._scale = _MEAN_RADIUS / np.linalg.norm(samples - self._centre, axis=1).mean()
        self.surface = Surface((surface.vertices - self._centre) * self._scale, surface.triangles)
        self._locator = Locator(self.surface)

    def locate(self, positions: Floats) -> SurfacePoints:
        """The points of `self.surface` nearest to positions given in the original's space."""
        return self._locator.locate((positions - self._centre) * self._scale)


@dataclass(frozen=True, eq=False)
class Descriptors:
    """A measure's inputs: one or more rows for each point, point after point."""

    rows: np.ndarray  # (R, D)
    counts: Ints  # (N,), each at least 1

    @classmethod
    def joined(cls, parts: Sequence["Descriptors"]) -> "Descriptors":
        return cls(np.concatenate([part.rows for part in parts]), np.concatenate([part.counts for part in parts]))

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.counts) - self.counts

    def __getitem__(self, points: Ints) -> "Descriptors":
        return Descriptors(self.rows[ranges(self.starts[points], self.counts[points])], self.counts[points])

    def mean_by_point(self, by_row: Floats) -> Floats:
        return np.add.reduceat(by_row, self.starts) / self.counts


Describer = Callable[[SurfacePoints], Descriptors]


class PointwiseMeasure(Measure[Descriptors]):
    """A measure that scores each point from its own descriptors."""

    @staticmethod
    @abstractmethod
    def describer(surface: Surface) -> Describer:
        """A function that gives points their descriptors. It analyses the normalised surface once for all."""

    @classmethod
    @abstractmethod
    def fit_points(cls, descriptors: Descriptors, pairs: Pairs, progress: Progress) -> Self:
        """A measure that is trained on pairs of the described points."""

    @abstractmethod
    def score(self, descriptors: Descriptors) -> Scores:
        """The score and confidence of each described point."""

    @classmethod
    def examine(cls, surface: Surface, positions: Floats) -> Descriptors:
        form = NormalisedSurface(surface)
        return cls.describer(form.surface)(form.locate(positions))

    @classmethod
    def fit(cls, examples: Sequence[Descriptors], pairs: Pairs, progress: Progress, start: Self | None = None) -> Self:
        return cls.fit_points(Descriptors.joined(examples), pairs, progress)

    def score_example(self, example: Descriptors) -> Floats:
        return self.score(example).values

    def sample(
        self, surface: Surface, others: Floats, progress: Progress = SILENT, cache: Path | None = None
    ) -> Scores:
        form = NormalisedSurface(surface)
        tidy, points = form.surface, form.locate(np.concatenate([surface.vertices, others]))
        if len(points) <= MOST_MEASURED:
            return self._measured(tidy, points, progress)
        places = points.interpolate(np.column_stack([tidy.vertices, _NORMAL_WEIGHT * tidy.vertex_normals]))
        chosen = _thinned(places, float(np.sqrt(tidy.face_areas.sum() / MOST_MEASURED)))
        scores = self._measured(tidy, points[chosen], progress.part(0, 0.9))
        distances, nearest = KDTree(places[chosen]).query(places, np.arange(1, min(4, len(chosen)) + 1), workers=-1)
        weights = 1 / (distances**2 + 1e-18)
        return Scores(
            *(np.average(each[nearest], axis=1, weights=weights) for each in (scores.values, scores.confidence))
        )

    def _measured(self, tidy: Surface, points: SurfacePoints, progress: Progress) -> Scores:
        describe, starts = self.describer(tidy), range(0, len(points), _CHUNK)
        parts = in_parallel(lambda start: self.score(describe(points[start : start + _CHUNK])), starts, progress.report)
        return Scores(
            np.concatenate([part.values for part in parts]), np.concatenate([part.confidence for part in parts])
        )


def _thinned(places: Floats, spacing: float) -> Ints:
    """One point from each cell of a grid, with cells just large enough to leave few enough."""
    mixers = np.random.default_rng(0).integers(1, 2**62, places.shape[1])
    spacing /= 2
    while True:
        chosen = np.unique(np.floor(places / spacing).astype(np.int64) @ mixers, return_index=True)[1]
        if len(chosen) <= MOST_MEASURED:
            return chosen
        spacing *= 1.1 * np.sqrt(len(chosen) / MOST_MEASURED)

"""Softness as a field: a measure's value at any positions on a shape."""

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Ints
from ..geometry.form import Form
from ..geometry.surface import SurfacePoints
from ..progress import SILENT, Progress
from .measure import Measure, Scores

_CHUNK = 1024
# Past this many points, the measure is taken at an even selection and blended between.
MOST_MEASURED = 40_000
# How far apart opposite normals count, so that the two faces of a thin part do not blend.
_NORMAL_WEIGHT = 0.02


def sample_field(measure: Measure, form: Form, positions: Floats, progress: Progress = SILENT) -> Scores:
    """Score (N, 3) positions, each at the nearest point of the surface."""
    points = form.locate(positions)
    if len(points) <= MOST_MEASURED:
        return _measured(measure, form, points, progress)
    surface = form.surface
    places = points.interpolate(np.column_stack([surface.vertices, _NORMAL_WEIGHT * surface.vertex_normals]))
    chosen = _thinned(places, float(np.sqrt(surface.face_areas.sum() / MOST_MEASURED)))
    scores = _measured(measure, form, points[chosen], progress.part(0, 0.9))
    distances, nearest = KDTree(places[chosen]).query(places, np.arange(1, min(4, len(chosen)) + 1), workers=-1)
    weights = 1 / (distances**2 + 1e-18)
    return Scores(
        *(np.average(array[nearest], axis=1, weights=weights) for array in (scores.values, scores.confidence))
    )


def _measured(measure: Measure, form: Form, points: SurfacePoints, progress: Progress) -> Scores:
    describe = measure.describer(form.surface)
    starts = range(0, len(points), _CHUNK)
    parts = [measure.score(describe(points[start : start + _CHUNK])) for start, _ in progress.each(starts)]
    return Scores(np.concatenate([part.values for part in parts]), np.concatenate([part.confidence for part in parts]))


def _thinned(places: Floats, spacing: float) -> Ints:
    """One point from each cell of a grid, with cells just large enough to leave few enough."""
    mixers = np.random.default_rng(0).integers(1, 2**62, places.shape[1])
    spacing /= 2
    while True:
        chosen = np.unique(np.floor(places / spacing).astype(np.int64) @ mixers, return_index=True)[1]
        if len(chosen) <= MOST_MEASURED:
            return chosen
        spacing *= 1.1 * np.sqrt(len(chosen) / MOST_MEASURED)

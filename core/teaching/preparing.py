"""The slow part of teaching, which the worker does once for a shape."""

from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Bools, Floats
from ..geometry.rays import RayCaster
from ..geometry.surface import Surface
from ..jobs.progress import SILENT, Progress
from ..measures.field.analysis import analyse_once
from ..measures.field.cloud import Cloud
from ..measures.field.measure import FieldMeasure
from ..measures.kinds import BUNDLED
from ..measures.measure import Measure, Scores
from ..measures.model_file import read_model
from .posterior import BaseMap, by_kind, by_place
from .questions import VIEWS

_LEAST_FACING = 0.25


def base_map_for(
    measure: Measure[Any], surface: Surface, others: Floats, progress: Progress = SILENT, cache: Path | None = None
) -> tuple[BaseMap, Scores]:
    """The surface's map, ready to be adapted to labels, and the plain `measure.sample(surface, others)`."""
    analysis = analyse_once(surface, cache)
    cloud, count = analysis.cloud, len(surface.vertices) + len(others)
    scores = measure.sample(surface, np.concatenate([others, cloud.places]), progress, cache)
    # The paper's measures have no notion of which places are alike, so they borrow the bundled one's.
    field = measure if isinstance(measure, FieldMeasure) else FieldMeasure(read_model(BUNDLED)[0].weights)
    bases = by_kind(cloud.probes, field.embeddings(analysis)), by_place(cloud.probes)
    base_map = BaseMap(cloud, *bases, scores.values[count:], scores.values[: len(surface.vertices)], measure.absolute)
    return base_map, Scores(scores.values[:count], scores.confidence[:count])


def seen_from_views(cloud: Cloud) -> Bools:
    """(N, views), for a Questioner."""
    rays = RayCaster(cloud.surface)
    unhidden = np.column_stack([rays.escapes(cloud.places, view) for view in VIEWS])
    return unhidden & (cloud.probes.normals @ VIEWS.T > _LEAST_FACING)

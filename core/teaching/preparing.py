"""The slow part of teaching, which the worker does once for a shape."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Bools, Floats
from ..geometry.appearance import FORM, Appearance
from ..geometry.rays import RayCaster
from ..geometry.surface import Surface
from ..jobs.progress import SILENT, Progress
from ..measures.cloud import Cloud
from ..measures.field.analysis import Analysis
from ..measures.field.measure import FieldMeasure
from ..measures.kinds import BUNDLED
from ..measures.measure import Measure, Scores
from ..measures.model_file import read_model
from ..measures.probed import ProbedMeasure
from .posterior import BaseMap, by_kind, by_place
from .questions import VIEWS

_LEAST_FACING = 0.25


def base_map_for(
    measure: Measure[Any], surface: Surface, others: Floats, progress: Progress = SILENT, cache: Path | None = None
) -> tuple[BaseMap, Scores]:
    """The surface's map, ready to be adapted to labels, and the plain `measure.sample(surface, others)`."""
    if isinstance(measure, ProbedMeasure):
        at_probes = measure.at_probes(analysis := measure.analysis_of(surface, progress, cache))
        scores = measure.blended(at_probes, analysis.cloud, np.concatenate([others, analysis.cloud.places]))
    else:
        # The paper's measures have no notion of which places are alike, so they borrow the bundled one's, by form.
        field: ProbedMeasure = FieldMeasure(read_model(BUNDLED)[0].weights)
        bare = Appearance.bare(len(surface.triangles), (FORM,))
        at_probes = field.at_probes(analysis := field.analysis_of(replace(surface, appearance=bare), SILENT, cache))
        scores = measure.sample(surface, np.concatenate([others, analysis.cloud.places]), progress, cache)
    cloud, count = analysis.cloud, len(surface.vertices) + len(others)
    bases = by_kind(cloud.probes, at_probes.embeddings()), by_place(cloud.probes)
    sizes = [len(each.slots) for each in analysis.things] if isinstance(analysis, Analysis) else [len(cloud.places)]
    things, at_vertices = np.repeat(np.arange(len(sizes)), sizes), scores.values[: len(surface.vertices)]
    base_map = BaseMap(cloud, *bases, scores.values[count:], at_vertices, measure.absolute, things)
    return base_map, scores.first(count)


def seen_from_views(cloud: Cloud) -> Bools:
    """(N, views), for a Questioner."""
    rays = RayCaster(cloud.surface)
    unhidden = np.column_stack([rays.escapes(cloud.places, view) for view in VIEWS])
    return unhidden & (cloud.probes.normals @ VIEWS.T > _LEAST_FACING)

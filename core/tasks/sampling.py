"""Sampling a measure as the tasks need it."""

from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..geometry.surface import Surface
from ..labels.pairs import LabelSet
from ..maps import Spans, Stretch
from ..measures.measure import Measure, Scores
from ..progress import Progress


def corrected_sample(
    measure: Measure[Any], surface: Surface, others: Floats, labels: LabelSet, progress: Progress, cache: Path | None
) -> tuple[Scores, list[int]]:
    """`measure.sample`, corrected to follow the labels, and the ids of those that it still contradicts."""
    if not len(labels.answers):
        return measure.sample(surface, others, progress, cache), []
    from ..teaching.preparing import canvas_for

    canvas, scores = canvas_for(measure, surface, others, progress, cache)
    correction = canvas.fit(labels.ends, labels.answers)
    at_others = correction.at(canvas.cloud.to_positions(others), scores.values[len(surface.vertices) :])
    corrected = Scores(np.concatenate([correction.at_vertices(), at_others]), scores.confidence)
    return corrected, labels.ids[correction.contradicted].tolist()


def on_scale(scores: Scores, surface: Surface, absolute: bool, scale: str) -> Floats:
    """The 0..1 map at the positions that were sampled after the surface's vertices."""
    at_vertices, at_others = np.split(scores.values, [len(surface.vertices)])
    span = Stretch.of(at_vertices)
    return Spans(absolute, span, span).on(scale)[1](at_others)

"""Measuring a shape as the artist has it: bent by their labels, and overruled by their corrections."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import error_context
from ..geometry.shape import Shape
from ..jobs.progress import Progress
from ..labels.pairs import LabelSet
from ..measures.measure import Measure, Scores
from ..parallel import as_ready
from .corrections import apply_corrections, corrections_of, scale_for
from .painting import Painting

_MOST_TRIANGLES_AT_ONCE = 6_000_000  # about 2 GB


def measure_shapes(
    progress: Progress, shapes: list[Shape], labels: list[LabelSet], models: list[Path], cache: Path | None = None
) -> list[list[Painting]]:
    """For each upright shape and each model file, a painting that follows the shape's labels."""
    paintings = dict(measure_each(progress, shapes, labels, models, cache))
    return [paintings[number] for number in range(len(shapes))]


def measure_each(
    progress: Progress, shapes: list[Shape], labels: list[LabelSet], models: list[Path], cache: Path | None = None
) -> Iterator[tuple[int, list[Painting]]]:
    """What `measure_shapes` gives, on all cores: each shape's number and paintings, as soon as they are ready."""
    from ..measures.model_file import read_model

    measures, progress = [read_model(model)[0] for model in models], progress.part(0, 1, "Measuring softness")

    def paintings_of(number: int) -> list[Painting]:
        shape, step = shapes[number], progress.part(number / len(shapes), (number + 1) / len(shapes))
        with error_context(shape.name):
            return [
                measure_following_labels(each, shape, labels[number], part, cache) for each, part in step.each(measures)
            ]

    largest = max((sum(len(part.shown.triangles) for part in shape.parts) for shape in shapes), default=0)
    return as_ready(paintings_of, range(len(shapes)), _MOST_TRIANGLES_AT_ONCE // (largest + 1))


def measure_following_labels(
    measure: Measure[Any], shape: Shape, labels: LabelSet, progress: Progress, cache: Path | None
) -> Painting:
    """The upright shape's scores, bent to follow its labels. `Painting.corrected` adds what was set by hand."""
    scores, contradicted = _following(measure, shape, shape.unmodified_vertices, labels, progress, cache)
    return Painting.of(shape, scores, measure.absolute, contradicted)


def scores_at(
    measure: Measure[Any], shape: Shape, positions: Floats, labels: LabelSet, progress: Progress, cache: Path | None
) -> tuple[Floats, Floats]:
    """The scores at positions on the shape, and by how much hand corrections have changed each."""
    scores = _following(measure, shape, positions, labels, progress, cache)[0].values
    at_vertices, scores = np.split(scores, [len(shape.surface.vertices)])
    if (corrections := corrections_of(shape)) is None:
        return scores, 0 * scores
    from ..geometry.nearest import Locator

    there = Locator(shape.surface).locate(positions).interpolate(corrections)
    corrected = apply_corrections(scores, there, scale_for(at_vertices, measure.absolute))
    return corrected, corrected - scores


def _following(
    measure: Measure[Any], shape: Shape, others: Floats, labels: LabelSet, progress: Progress, cache: Path | None
) -> tuple[Scores, list[int]]:
    """`measure.sample`, bent to follow the answers, and the ids of the labels that it still contradicts."""
    shape.check_precision()
    if not len(labels.answers) and not len(shape.graded):
        return measure.sample(shape.surface, others, progress, cache), []
    from ..teaching.preparing import base_map_for

    base_map, scores = base_map_for(measure, shape.surface, others, progress, cache)
    posterior = base_map.graded(shape.graded).fit(labels.ends, labels.answers)
    values = posterior.whole(base_map.cloud.to_positions(others), scores.values)
    return replace(scores, values=values), labels.ids[posterior.contradicted].tolist()

"""The slow work, as the worker offers it. Arguments and results are what a message can hold.

A job waits for its imports, so each task brings in only its own.
"""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from .arrays import Floats
from .errors import about
from .felt.settings import FeltSettings
from .geometry.shape import Shape
from .geometry.surface import Surface
from .labels.pairs import LabelledShape, LabelSet, Pairs
from .maps import Spans, Stretch
from .measures.kinds import BUNDLED, KINDS
from .measures.measure import Measure, Scores
from .measures.model_file import read_model, write_model
from .painting import Painting
from .progress import Progress


def train(
    progress: Progress, kind: str, shapes: list[LabelledShape], path: Path, from_scratch: bool = False
) -> list[str]:
    """Write a model file, and return its report. A personal measure that is there already is added to."""
    from .measures import training

    earlier = None
    if KINDS[kind].starts_from_bundled and not from_scratch:
        earlier = read_model(BUNDLED)
        if path.exists() and (existing := read_model(path))[0].remembered_pairs and existing[0].kind == kind:
            earlier = existing
    measure, report = training.train(KINDS[kind].load(), shapes, progress, earlier)
    write_model(path, measure, report)
    return report.lines()


def paint(
    progress: Progress, shapes: list[Shape], labels: list[LabelSet], models: list[Path], cache: Path | None = None
) -> list[list[Painting]]:
    """By shape and model. Each map follows its shape's labels."""
    measures = [read_model(model)[0] for model in models]
    paintings: list[list[Painting]] = []
    for (shape, given), step in progress.part(0, 1, "Measuring softness").each([*zip(shapes, labels, strict=True)]):
        paintings.append([])
        for measure, part in step.each(measures):
            with about(shape.name):
                scores, contradicted = _sample(measure, shape.surface, shape.unmodified_vertices, given, part, cache)
            paintings[-1].append(Painting.of(shape, scores.values, scores.confidence, measure.absolute, contradicted))
    return paintings


def prepare_teaching(progress: Progress, shape: Shape, model: Path, cache: Path | None = None) -> list[Any]:
    """The uncorrected painting, its canvas, and which probes each view sees."""
    from .teaching.preparing import canvas_for, seen_from_views

    measure, progress = read_model(model)[0], progress.part(0, 1, "Measuring softness")
    with about(shape.name):
        canvas, scores = canvas_for(measure, shape.surface, shape.unmodified_vertices, progress, cache)
    painting = Painting.of(shape, scores.values, scores.confidence, measure.absolute, [])
    return [painting, canvas, seen_from_views(canvas.cloud)]


def felt(
    progress: Progress,
    shape: Shape,
    labels: LabelSet,
    model: Path,
    mm_per_unit: float,
    settings: FeltSettings,
    directory: Path,
    cache: Path | None = None,
) -> list[str]:
    """Write the cut files, and return what to tell the maker."""
    from .felt.export import export_plan
    from .felt.plan import plan_felt

    measure = read_model(model)[0]

    def softness_at(positions: Floats) -> Floats:
        scores = _sample(measure, shape.surface, positions, labels, progress.part(0.5, 1), cache)[0]
        return _on_scale(scores, shape.surface, measure.absolute, settings.scale)

    with about(shape.name):
        plan = plan_felt(shape.surface, mm_per_unit, settings, softness_at, progress)
    return export_plan(plan, directory)


def evaluate(progress: Progress, shapes: list[LabelledShape], model: Path) -> dict[str, Any]:
    """The paper's figures, and under `trained_on` the shapes that the model was trained on."""
    from .measures import evaluation

    measure, report = read_model(model)
    judged = []
    for shape, step in progress.part(0, 1, "Measuring softness").each(shapes):
        with about(shape.name):
            scores = measure.sample(shape.surface, shape.ends.reshape(-1, 3), step)
        softness = _on_scale(scores, shape.surface, measure.absolute, "shape")
        judged.append((Pairs.from_answers(np.arange(len(softness)).reshape(-1, 2), shape.answers), softness))
    trained_on = [shape.name for shape in shapes if report.knows(shape.surface)]
    return {**asdict(evaluation.evaluate(judged)), "trained_on": trained_on}


TASKS: dict[str, Callable[..., Any]] = {
    task.__name__: task for task in (train, paint, prepare_teaching, felt, evaluate)
}


def _sample(
    measure: Measure[Any], surface: Surface, others: Floats, labels: LabelSet, progress: Progress, cache: Path | None
) -> tuple[Scores, list[int]]:
    """`measure.sample`, corrected to follow the labels, and the ids of those that it still contradicts."""
    if not len(labels.answers):
        return measure.sample(surface, others, progress, cache), []
    from .teaching.preparing import canvas_for

    canvas, scores = canvas_for(measure, surface, others, progress, cache)
    correction = canvas.fit(labels.ends, labels.answers)
    at_others = correction.at(canvas.cloud.to_positions(others), scores.values[len(surface.vertices) :])
    corrected = Scores(np.concatenate([correction.at_vertices(), at_others]), scores.confidence)
    return corrected, labels.ids[correction.contradicted].tolist()


def _on_scale(scores: Scores, surface: Surface, absolute: bool, scale: str) -> Floats:
    """The 0..1 map at the positions that were sampled after the surface's vertices."""
    at_vertices, at_others = np.split(scores.values, [len(surface.vertices)])
    span = Stretch.of(at_vertices)
    return Spans(absolute, span, span).on(scale)[1](at_others)

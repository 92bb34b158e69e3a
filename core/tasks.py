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
from .labels.pairs import LabelledShape, Pairs
from .maps import Spans, Stretch
from .measures.kinds import BUNDLED, KINDS
from .measures.measure import Measure
from .measures.model_file import read_model, write_model
from .painting import Painting, paint_shape
from .progress import Progress


def train(
    progress: Progress, kind: str, shapes: list[LabelledShape], path: Path, from_scratch: bool = False
) -> list[str]:
    """Write a model file, and return its report. The kind that is bundled goes on from the bundled weights."""
    from .measures import training

    bundled = read_model(BUNDLED)
    earlier = bundled if bundled[0].kind == kind and not from_scratch else None
    measure, report = training.train(KINDS[kind].load(), shapes, progress, earlier)
    write_model(path, measure, report)
    return report.lines()


def paint(
    progress: Progress, shapes: list[Shape], models: list[Path], cache: Path | None = None
) -> list[list[Painting]]:
    """By shape and model."""
    measures = [read_model(model)[0] for model in models]
    paintings = []
    for shape, step in progress.part(0, 1, "Measuring softness").each(shapes):
        with about(shape.name):
            paintings.append([paint_shape(measure, shape, part, cache) for measure, part in step.each(measures)])
    return paintings


def felt(
    progress: Progress,
    shape: Shape,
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
        return _on_scale(measure, shape.surface, positions, settings.scale, progress.part(0.5, 1), cache)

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
            softness = _on_scale(measure, shape.surface, shape.ends.reshape(-1, 3), "shape", step)
        judged.append((Pairs.from_answers(np.arange(len(softness)).reshape(-1, 2), shape.answers), softness))
    trained_on = [shape.name for shape in shapes if report.knows(shape.surface)]
    return {**asdict(evaluation.evaluate(judged)), "trained_on": trained_on}


TASKS: dict[str, Callable[..., Any]] = {task.__name__: task for task in (train, paint, felt, evaluate)}


def _on_scale(
    measure: Measure[Any],
    surface: Surface,
    positions: Floats,
    scale: str,
    progress: Progress,
    cache: Path | None = None,
) -> Floats:
    """The 0..1 map of the surface, at any positions on it."""
    at_vertices, scores = np.split(measure.sample(surface, positions, progress, cache).values, [len(surface.vertices)])
    span = Stretch.of(at_vertices)
    return Spans(measure.absolute, span, span).on(scale)[1](scores)

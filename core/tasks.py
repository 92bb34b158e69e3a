"""The slow work, as the worker offers it. Arguments and results are what a message can hold."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from .arrays import Floats
from .errors import SoftnessError
from .felt.export import export_plan
from .felt.plan import plan_felt
from .felt.settings import FeltSettings
from .geometry.form import Form
from .geometry.shape import Shape
from .labels.pairs import LabelledShape, Pairs
from .maps import Stretch
from .measures import evaluation, training
from .measures.kinds import KINDS
from .measures.measure import Measure
from .measures.model_file import read_model, write_model
from .measures.sampling import sample_field
from .progress import Progress


def train(progress: Progress, kind: str, shapes: list[LabelledShape], path: Path) -> list[str]:
    """Write a model file, and return its report."""
    measure, report = training.train(KINDS[kind].load(), shapes, progress)
    write_model(path, measure, report)
    return report.lines()


def paint(progress: Progress, shapes: list[Shape], models: list[Path]) -> list[list[list[dict[str, Floats]]]]:
    """By shape, model and part: `scores` and `confidence` at the mesh's vertices, and `shown_...` at those shown."""
    measures = [read_model(model)[0] for model in models]
    results = []
    for shape, step in progress.part(0, 1, "Measuring softness").each(shapes):
        with _naming(shape):
            form = Form(shape.surface)
        results.append([_score_parts(measure, form, shape, part) for measure, part in step.each(measures)])
    return results


def felt(
    progress: Progress, shape: Shape, model: Path | None, mm_per_unit: float, settings: FeltSettings, directory: Path
) -> list[str]:
    """Write the cut files, and return what to tell the maker."""
    measure = read_model(model)[0] if model else None
    with _naming(shape):
        softness_at = (lambda at: _softness_at(measure, shape, at, progress.part(0.5, 1))) if measure else None
        plan = plan_felt(shape.surface, mm_per_unit, settings, softness_at, progress)
    return export_plan(plan, directory)


def evaluate(progress: Progress, shapes: list[LabelledShape], model: Path) -> dict[str, Any]:
    """The paper's figures, and under `trained_on` the shapes whose names the model was trained on."""
    measure, report = read_model(model)
    judged = []
    for shape, step in progress.part(0, 1, "Measuring softness").each(shapes):
        with _naming(shape):
            softness = _softness_at(measure, shape, shape.ends.reshape(-1, 3), step)
        judged.append((Pairs.from_answers(np.arange(len(softness)).reshape(-1, 2), shape.answers), softness))
    trained_on = [shape.name for shape in shapes if shape.name in report.shapes]
    return {**asdict(evaluation.evaluate(judged)), "trained_on": trained_on}


TASKS: dict[str, Callable[..., Any]] = {task.__name__: task for task in (train, paint, felt, evaluate)}


def _score_parts(measure: Measure, form: Form, shape: Shape, progress: Progress) -> list[dict[str, Floats]]:
    groups = [positions for part in shape.parts for positions in (part.places, part.in_world.vertices)]
    scored = _sample_groups(measure, form, groups, progress)
    names = "scores", "confidence", "shown_scores", "shown_confidence"
    return [
        dict(zip(names, [*own, *shown], strict=True)) for own, shown in zip(scored[0::2], scored[1::2], strict=True)
    ]


def _softness_at(measure: Measure, shape: Shape | LabelledShape, positions: Floats, progress: Progress) -> Floats:
    """The 0..1 map of the shape, at any positions on it."""
    groups = [shape.surface.vertices, positions]
    (at_vertices, _), (scores, _) = _sample_groups(measure, Form(shape.surface), groups, progress)
    return Stretch.of(at_vertices)(scores)


def _sample_groups(measure: Measure, form: Form, groups: Sequence[Floats], progress: Progress) -> list[Floats]:
    """Each group's scores and confidence as a (2, N) array. The same array, given twice, is measured once."""
    distinct = {id(group): group for group in groups}
    scores = sample_field(measure, form, np.concatenate(list(distinct.values())), progress)
    borders = np.cumsum([len(group) for group in distinct.values()])[:-1]
    by_id = dict(
        zip(distinct, np.split(np.array([scores.values, scores.confidence], np.float32), borders, axis=1), strict=True)
    )
    return [by_id[id(group)] for group in groups]


@contextmanager
def _naming(shape: Shape | LabelledShape) -> Iterator[None]:
    try:
        yield
    except SoftnessError as error:
        raise SoftnessError(f"{shape.name}: {error}") from error

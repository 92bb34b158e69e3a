"""Training, painting and evaluating measures."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import count_of, error_context
from ..geometry.shape import Shape
from ..jobs.progress import Progress
from ..labels.pairs import Answer, LabelledShape, LabelSet, Pairs
from ..maps.painting import Painting
from ..maps.sampling import painting_of
from .kinds import BUNDLED, KINDS
from .model_file import model_bytes, read_model
from .score_range import ScoreRange


def train(
    progress: Progress,
    kind: str,
    shapes: list[LabelledShape],
    adding_to: Path | None = None,
    from_scratch: bool = False,
    deleted: Sequence[int] = (),
) -> tuple[bytes, list[str]]:
    """A model file and its report. `adding_to` is a personal measure, which forgets the `deleted` labels."""
    from . import training
    from .personal import PersonalMeasure

    earlier = read_model(adding_to or BUNDLED) if KINDS[kind].starts_from_bundled and not from_scratch else None
    forgotten = 0
    if earlier and isinstance(personal := earlier[0], PersonalMeasure):
        left = personal.without(deleted)
        forgotten = personal.remembered_pairs - left.remembered_pairs
        earlier = left, replace(earlier[1], pairs=left.remembered_pairs, checked_pairs=0, whole_shapes_left_out=True)
    if earlier and forgotten and all((shape.answers == Answer.SAME).all() for shape in shapes):
        measure, report = earlier
    else:
        measure, report = training.train(KINDS[kind].load(), shapes, progress, earlier)
    forgetting = [f"Forgot {count_of(forgotten, 'deleted label')}"] if forgotten else []
    return model_bytes(measure, report), [*report.lines(), *forgetting]


def paint(
    progress: Progress, shapes: list[Shape], labels: list[LabelSet], models: list[Path], cache: Path | None = None
) -> list[list[Painting]]:
    """By shape and model. Each map follows its shape's labels."""
    measures = [read_model(model)[0] for model in models]
    paintings: list[list[Painting]] = []
    for (shape, given), step in progress.part(0, 1, "Measuring softness").each([*zip(shapes, labels, strict=True)]):
        paintings.append([])
        for measure, part in step.each(measures):
            with error_context(shape.name):
                paintings[-1].append(painting_of(measure, shape, given, part, cache))
    return paintings


def prepare_teaching(progress: Progress, shape: Shape, model: Path, cache: Path | None = None) -> list[Any]:
    """The measure's own painting, its base map, and which probes each view sees."""
    from ..teaching.preparing import base_map_for, seen_from_views

    measure, progress = read_model(model)[0], progress.part(0, 1, "Measuring softness")
    with error_context(shape.name):
        base_map, scores = base_map_for(measure, shape.surface, shape.unmodified_vertices, progress, cache)
    painting = Painting.of(shape, scores.values, scores.confidence, measure.absolute, [])
    return [painting, base_map, seen_from_views(base_map.cloud)]


def evaluate(progress: Progress, shapes: list[LabelledShape], model: Path) -> dict[str, Any]:
    """The paper's figures, and under `trained_on` the shapes that the model was trained on."""
    from . import evaluation

    measure, report = read_model(model)
    judged = []
    for shape, step in progress.part(0, 1, "Measuring softness").each(shapes):
        with error_context(shape.name):
            scores = measure.sample(shape.surface, shape.ends.reshape(-1, 3), step)
        at_vertices, at_ends = np.split(scores.values, [len(shape.surface.vertices)])
        softness = ScoreRange.of(at_vertices)(at_ends)
        judged.append((Pairs.from_answers(np.arange(len(softness)).reshape(-1, 2), shape.answers), softness))
    trained_on = [shape.name for shape in shapes if report.knows(shape.surface)]
    return {**asdict(evaluation.evaluate(judged)), "trained_on": trained_on}


TASKS: list[Callable[..., Any]] = [train, paint, prepare_teaching, evaluate]

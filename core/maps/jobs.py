"""The job that measures shapes for their maps."""

from pathlib import Path

from ..errors import error_context
from ..geometry.shape import Shape
from ..jobs.progress import Progress
from ..labels.pairs import LabelSet
from .painting import Painting
from .sampling import measure_following_labels


def measure_shapes(
    progress: Progress, shapes: list[Shape], labels: list[LabelSet], models: list[Path], cache: Path | None = None
) -> list[list[Painting]]:
    """For each upright shape and each model file, a painting that follows the shape's labels."""
    from ..measures.model_file import read_model

    measures = [read_model(model)[0] for model in models]
    paintings = []
    for (shape, given), step in progress.part(0, 1, "Measuring softness").each([*zip(shapes, labels, strict=True)]):
        with error_context(shape.name):
            paintings.append(
                [measure_following_labels(measure, shape, given, part, cache) for measure, part in step.each(measures)]
            )
    return paintings

"""The slow work of cutting felt."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..arrays import Floats
from ..errors import about
from ..felt.settings import FeltSettings
from ..geometry.shape import Shape
from ..labels.pairs import LabelSet
from ..measures.model_file import read_model
from ..progress import Progress
from .sampling import corrected_sample, on_scale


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
    from ..felt.export import export_plan
    from ..felt.plan import plan_felt

    measure = read_model(model)[0]

    def softness_at(positions: Floats) -> Floats:
        scores = corrected_sample(measure, shape.surface, positions, labels, progress.part(0.5, 1), cache)[0]
        return on_scale(scores, shape.surface, measure.absolute, settings.scale)

    with about(shape.name):
        plan = plan_felt(shape.surface, mm_per_unit, settings, softness_at, progress)
    return export_plan(plan, directory)


TASKS: list[Callable[..., Any]] = [felt]

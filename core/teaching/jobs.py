"""The job that gets a shape ready for teaching."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..arrays import Bools
from ..errors import error_context
from ..geometry.shape import Shape
from ..jobs.progress import Progress
from ..measures.measure import Scores

if TYPE_CHECKING:
    from .posterior import BaseMap


class Prepared(NamedTuple):
    base_map: "BaseMap"
    scores: Scores  # the measure's own, at the shown and then the unmodified vertices
    seen: Bools  # (probes, views)


def prepare_teaching(progress: Progress, shape: Shape, model: Path, cache: Path | None = None) -> Prepared:
    """All the slow work for an upright shape, after which an answer takes milliseconds."""
    from ..measures.model_file import read_model
    from .preparing import base_map_for, seen_from_views

    measure, progress = read_model(model)[0], progress.part(0, 1, "Measuring softness")
    with error_context(shape.name):
        base_map, scores = base_map_for(measure, shape.surface, shape.unmodified_vertices, progress, cache)
    return Prepared(base_map, scores, seen_from_views(base_map.cloud))

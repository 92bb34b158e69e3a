"""The jobs that make a shape from felt."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..arrays import Floats, transformed
from ..errors import SoftnessError, error_context
from ..geometry.shape import Shape
from ..geometry.surface import Surface
from ..jobs.progress import Progress
from ..labels.pairs import Answer, LabelSet
from ..maps.jobs import scores_at
from ..parallel import at_once
from ..perception.metrics import METRICS
from .grid import Dabs, Grid
from .settings import GAP, FeltSettings
from .stack_mesh import StackMesh

if TYPE_CHECKING:
    from .plan import FeltPlan

# For a measure without an absolute scale, a smaller share of the RankSVM loss's margin is noise.
_LEAST_SHARE_OF_MARGIN = 0.4


@dataclass(frozen=True, eq=False)
class FeltOrder:
    """All that a stack is made from."""

    shape: Shape  # It is measured at rest, and cut as it is posed.
    labels: LabelSet
    model: Path
    dabs: Dabs
    mm_per_unit: float
    settings: FeltSettings
    cache: Path | None


class CutFiles(NamedTuple):
    files: dict[str, bytes]  # by name
    outcome: str  # how many layers, pieces and sheets
    notes: list[str]  # for the maker


def felt_files(progress: Progress, order: FeltOrder) -> CutFiles:
    """Plan the pieces, lay them out on sheets, and draw those. The caller writes, so a cancel leaves nothing."""
    from .files.export import files_of, outcome_of
    from .plan import lay_out

    plan = plan_for(order, progress.part(0, 0.5))
    with error_context(order.shape.name):
        cutting = lay_out(plan, progress.part(0.5, 0.8, "Nesting"))
    files = files_of(order.shape, plan, cutting, progress.part(0.8, 1, "Drawing the sheets"))
    return CutFiles(files, outcome_of(plan, cutting), plan.notes)


def felt_stack(progress: Progress, order: FeltOrder) -> tuple[StackMesh, list[str]]:
    """The layers as one mesh to look at, and the notes for the maker."""
    from .preview import stack_mesh

    plan = plan_for(order, progress.part(0, 0.8), for_sheets=False)
    progress.part(0.8, 1, "Building the layers")
    return stack_mesh(plan), plan.notes


def felt_feel(progress: Progress, order: FeltOrder) -> tuple[Surface, Floats, list[str]]:
    """The stack's outside in the shape's space, the softness that each face should feel like, and the notes."""
    plan = plan_for(order, progress, for_sheets=False)
    skin = plan.volume.voxels.skin(plan.volume.plain > 0)
    in_place = Surface(transformed(skin.vertices, np.linalg.inv(plan.stack.from_shape)), skin.triangles)
    return in_place, plan.feel.at(skin.face_centres)[1], plan.notes


def felt_grid(progress: Progress, order: FeltOrder) -> Grid:
    """The softness that a finger meets from above, as a grid."""
    from .probing import probe

    turn = np.eye(4)
    turn[:3, :3] = order.settings.rotation
    step = progress.part(0, 1, "Measuring softness")
    with error_context(order.shape.name):
        return probe(order.shape.as_posed.surface, turn, lambda positions: softness_in(order, positions, step)).grid


def felt_fits(
    progress: Progress, surface: Surface, mm_per_unit: float, candidates: list[FeltSettings], metric: str
) -> list[float | str]:
    """For each, the stack's distance from the shape, in its millimetres if a length, or why there is no such stack."""
    from ..perception.distances import ReferenceDistance
    from .preview import skin_of
    from .stack import build_stack

    distance_to, fits = ReferenceDistance(surface, metric), list[float | str]()
    for settings, _ in progress.part(0, 1, "Trying stacks").each(candidates):
        try:
            stack = build_stack(surface, mm_per_unit, settings)
            in_mm = 1 if METRICS[metric].from_pictures else stack.length / surface.extents.max()
            fits.append(float(in_mm * distance_to(skin_of(stack))))
        except SoftnessError as error:
            fits.append(str(error))
    return fits


def plan_for(order: FeltOrder, progress: Progress, for_sheets: bool = True) -> "FeltPlan":
    """Slice the shape, probe its softness, and treat the layers. `for_sheets` refuses what no sheet could hold."""
    from .plan import check_sheets, plan_felt
    from .probing import probe_by, rays_in
    from .stack import Stack, build_stack, in_millimetres, slicing_heights

    def sliced() -> Stack:
        stack = build_stack(surface, order.mm_per_unit, order.settings, rays)
        if for_sheets:
            check_sheets(stack, order.settings)
        return stack

    with error_context(order.shape.name):
        surface, step = order.shape.as_posed.surface, progress.part(0, 0.7, "Slicing and measuring")
        size, from_shape = in_millimetres(surface, order.mm_per_unit, order.settings)[1:]
        slicing_heights(float(size[2]), order.settings.thickness)  # A refusal should not wait for the measuring.
        rays = rays_in(surface, from_shape)
        stack, probed = at_once(sliced, lambda: probe_by(rays, from_shape, lambda at: softness_in(order, at, step)))
        progress.part(0.7, 1, "Treating the layers")
        return plan_felt(stack, probed, order.dabs, order.settings)


def softness_in(order: FeltOrder, positions: Floats, progress: Progress) -> tuple[Floats, float]:
    """The softness at (N, 3) positions of the pose, from 0 to 1, and the least difference in it that is no noise."""
    from ..measures.model_file import read_model

    measure, ends = read_model(order.model)[0], order.labels.ends[order.labels.answers != Answer.SAME].reshape(-1, 3)
    positions = order.shape.as_posed.carried(positions, order.shape)
    scores, by_hand = scores_at(measure, order.shape, np.r_[positions, ends], order.labels, progress, order.cache)
    step, span = GAP, 1.0
    if not measure.absolute:
        span = max(float(np.ptp(scores)), 1)
        scores, step = 0.5 + (scores - (scores.min() + scores.max()) / 2) / span, _LEAST_SHARE_OF_MARGIN / span
    # A difference that the maker has labelled or set is no noise, however small it is.
    meant = np.diff(scores[len(positions) :].reshape(-1, 2)).ravel(), by_hand[by_hand != 0] / span
    steps = [np.clip(0.25 * np.median(np.abs(gaps)), step / 8, step) for gaps in meant if len(gaps)]
    return scores[: len(positions)], float(min(steps, default=step))

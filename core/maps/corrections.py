"""Hand corrections. Each vertex has a softness times a weight, and that weight, so that edits blend them rightly."""

from functools import reduce

import numpy as np

from ..arrays import Floats
from ..geometry.shape import Part, Shape
from ..geometry.surface import Surface
from ..measures.score_range import ScoreRange


def corrections_of(shape: Shape) -> Floats | None:
    """(N, 2) corrections at the shape's shown vertices, and then at its unmodified ones. None if it has none."""
    if all(part.corrections is None for part in shape.parts):
        return None
    unmodified = [_own(part) for part in shape.parts if part.origins is not None]
    return np.concatenate([*map(_shown, shape.parts), *unmodified])


def laid_over(*layers: Floats | None) -> Floats | None:
    """(N, 2) layers of corrections as one, each over the next. None if all are."""
    return (
        reduce(lambda top, under: top + (1 - top[:, 1:]) * under, given)
        if (given := [each for each in layers if each is not None])
        else None
    )


def of_materials(surface: Surface, softness: Floats) -> Floats:
    """(V, 2) corrections from a softness for each triangle, or NaN. A vertex takes the mean of those that are set."""
    is_set = np.isfinite(softness)
    corners, count = surface.triangles[is_set].ravel(), len(surface.vertices)
    uses = np.bincount(corners, minlength=count)
    return np.c_[np.bincount(corners, softness[is_set].repeat(3), count) / uses.clip(min=1), uses > 0]


def apply_corrections(scores: Floats, corrections: Floats, scale: ScoreRange) -> Floats:
    """(N,) scores, blended with (N, 2) corrections. `scale` is the scores that a softness of 0 and 1 stand for."""
    weighted, weights = corrections.T
    return (1 - weights) * scores + weights * scale.low + weighted * (scale.high - scale.low)


def scale_for(scores: Floats, absolute: bool) -> ScoreRange:
    """The scores that a correction's 0 and 1 stand for: themselves on an absolute scale, or else the map's ends."""
    span = ScoreRange.of(scores)
    return ScoreRange(0, 1) if absolute else ScoreRange(span.low, max(span.high, span.low + 1e-3))


def smoothed(surface: Surface, values: Floats, chosen: np.ndarray, reach: float) -> Floats:
    """New values for the chosen vertices: a Gaussian mean of all within reach, across seams and parts."""
    from scipy.spatial import KDTree  # Blender imports this module at start-up.

    # Averaging over cells first keeps the work small on a dense mesh.
    cells = np.floor((surface.vertices - surface.vertices.min(axis=0)) / (reach / 2)).astype(np.int64)
    cell_of = np.unique(cells @ [1, 1 << 20, 1 << 40], return_inverse=True)[1]
    sizes = np.bincount(cell_of)
    means = np.column_stack([np.bincount(cell_of, column) / sizes for column in (*surface.vertices.T, values)])
    nearest = np.arange(1, min(24, len(means)) + 1)
    distances, around = KDTree(means[:, :3]).query(surface.vertices[chosen], nearest, workers=-1)
    weights = np.exp(-0.5 * (distances / reach) ** 2)
    return np.asarray(np.average(means[around, 3], axis=1, weights=weights))


def _own(part: Part) -> Floats:
    return np.zeros((len(part.mesh.vertices), 2)) if part.corrections is None else part.corrections


def _shown(part: Part) -> Floats:
    if part.origins is None:
        return _own(part)
    if part.corrections is None:
        return np.zeros((len(part.origins), 2))
    if part.shown_corrections is not None:
        return part.shown_corrections
    from ..geometry.nearest import Locator

    # Remeshing drops attributes.
    return Locator(part.mesh).locate(part.origins).interpolate(part.corrections)

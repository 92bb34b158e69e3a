"""Whether a mesh that was made afresh is an earlier surface, and where that surface lies in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Floats, dot, matrix_taking, transformed, unit
from .nearest import Locator
from .origins import REACH
from .sampling import sample_by_area
from .surface import Surface

_SAMPLES, _ROUNDS, _REFINED = 300, 8, 4
# As shares of the diagonal: the least that two meshes of one surface may differ by, and a misfit that is only rounding.
_LEAST_TOLERANCE, _ROUNDING = 0.005, 2e-4
# The share of one surface that must lie on the other: to look no further, if it was moved, and if it was not.
_PLAINLY_SAME, _SAME_MOVED, _SAME_UNMOVED = 0.95, 0.85, 0.6
# Two fits that put a point this far apart are not one fit, found twice.
_OTHER_WAY_ROUND = 0.15
_SLIDE = 0.025  # of the diagonal: a spot that far off is a wrong one
_SHREDS = 0.25  # of the old area
_QUARTER_TURNS = Rotation.create_group("O").as_matrix()


@dataclass(frozen=True, eq=False)
class _Fit:
    matrix: Floats  # (4, 4), from the old surface to the new
    misfit: float  # the mean distance between them, as a share of the diagonal
    overlap: float

    def is_clearly_better(self, other: "_Fit") -> bool:
        return 2 * self.misfit + _ROUNDING < other.misfit


def alignment(old: Surface, new: Surface, expected: Sequence[Floats], is_unsure: bool = False) -> Floats | None:
    """The (4, 4) matrix that lays `old` on `new`. None if they are different surfaces, or if it cannot be told.

    `expected` are the matrices that are likely. Any other counts only if no turn of the shape fits as well, as
    nothing then says which side of a symmetric shape is which. With `is_unsure`, that holds for these too.
    """
    if not old.face_areas.any() or not new.face_areas.any():
        return None
    pair = _Pair(old, new)
    likely = pair.fit(expected[0])
    for other in map(pair.fit, expected[1:]):
        likely = other if other.is_clearly_better(likely) else likely
    # A remesh of an open mesh leaves only shreds, which may fit better where they never were.
    kept_area = new.face_areas.sum() / Surface(transformed(old.vertices, likely.matrix), old.triangles).face_areas.sum()
    if kept_area < _SHREDS and likely.overlap >= _SAME_UNMOVED and not is_unsure:
        return likely.matrix
    others = [pair.refined(likely), pair.fit(_stretching(old, new))]
    for other in others:
        likely = other if other.is_clearly_better(likely) and pair.apart(other, likely) < REACH else likely
    if likely.overlap >= _PLAINLY_SAME and not is_unsure and not any(each.is_clearly_better(likely) for each in others):
        return likely.matrix

    others += pair.best_of([*_box_to_box(old, new, _QUARTER_TURNS), *_axes_to_axes(old, new)], _REFINED)
    best = min(others, key=lambda fit: fit.misfit)
    if not best.is_clearly_better(likely):
        best = likely
    if pair.best_of(_box_to_box(old, new, -_QUARTER_TURNS), 1)[0].is_clearly_better(best):
        return None  # It has been mirrored.
    if best is likely and not is_unsure:
        return likely.matrix if likely.overlap >= _SAME_UNMOVED else None
    turns = [*_box_to_box(old, old, _QUARTER_TURNS), *_axes_to_axes(old, old)]
    others += [pair.fit(best.matrix @ turn) for turn in turns]
    ambiguous = any(pair.apart(fit, best) > _OTHER_WAY_ROUND and not best.is_clearly_better(fit) for fit in others)
    # A ring with a small notch fits almost as well a few degrees further round.
    ambiguous |= any(pair.fit(best.matrix @ slide).misfit < 1.3 * best.misfit + _ROUNDING for slide in _slides(old))
    return None if ambiguous or best.overlap < _SAME_MOVED else best.matrix


def alignment_near(old: Surface, new: Surface, rough: Floats) -> Floats | None:
    """The (4, 4) matrix that lays `old` on `new`, refined from a `rough` one. None if they are different surfaces."""
    if not old.face_areas.any() or not new.face_areas.any():
        return None
    pair, moved = _Pair(old, new), Surface(transformed(old.vertices, rough), old.triangles)
    guesses = [rough, _box_to_box(moved, new, np.eye(3)[None])[0] @ rough, _stretching(moved, new) @ rough]
    best = min((pair.refined(pair.refined(pair.fit(each))) for each in guesses), key=lambda fit: fit.misfit)
    return best.matrix if best.overlap >= _SAME_MOVED else None


class _Pair:
    def __init__(self, old: Surface, new: Surface) -> None:
        self._old, self._new = old, new
        self._on_old, self._on_new = Locator(old), Locator(new)
        self._old_samples = sample_by_area(old, _SAMPLES)[0].interpolate(old.vertices)
        samples, faces = sample_by_area(new, _SAMPLES)
        self._new_samples = samples.interpolate(new.vertices)
        face_size = np.sqrt(2 * np.median(new.face_areas[faces]))
        self._tolerance = np.clip(face_size / new.diagonal, _LEAST_TOLERANCE, REACH)

    def fit(self, matrix: Floats) -> _Fit:
        """By the better of the two directions, as a remesh drops inner faces and an import may add a part."""
        moved = transformed(self._old_samples, matrix)
        back = self._on_old.locate(transformed(self._new_samples, np.linalg.pinv(matrix)))
        gaps = [
            self._on_new.locate(moved).interpolate(self._new.vertices) - moved,
            transformed(back.interpolate(self._old.vertices), matrix) - self._new_samples,
        ]
        # The smaller of the two, or a speck would lie on any surface.
        size = min(self._new.diagonal, np.linalg.norm(matrix[:3, :3] * self._old.extents)) or 1.0
        distances = np.linalg.norm(gaps, axis=2) / size
        misfit = float(np.minimum(distances, REACH).mean(axis=1).min())
        return _Fit(matrix, misfit, float((distances < self._tolerance).mean(axis=1).max()))

    def refined(self, fit: _Fit) -> _Fit:
        """Iterative closest points, point to plane."""
        if fit.misfit < _ROUNDING:
            return fit
        back, middle, size = np.linalg.pinv(fit.matrix), self._old.bounds.mean(axis=0), self._old.diagonal
        for _ in range(_ROUNDS):
            points = transformed(self._new_samples, back)
            nearest = self._on_old.locate(points)
            first, second, third = self._old.vertices[nearest.corners.T]
            normals = unit(np.cross(second - first, third - first))
            gaps = dot(nearest.interpolate(self._old.vertices) - points, normals) / size
            arms = (points - middle) / size
            # Outliers count for little, and a slide along the surface, which nothing measures, is not made.
            weights = 1 / np.hypot(gaps, 3 * np.median(np.abs(gaps)) + _LEAST_TOLERANCE)
            effects = np.c_[np.cross(arms, normals), normals, dot(arms, normals)]
            step = np.linalg.lstsq(effects * weights[:, None], gaps * weights, rcond=0.02)[0]
            linear = np.exp(np.clip(step[6], -0.1, 0.1)) * Rotation.from_rotvec(step[:3]).as_matrix()
            back = matrix_taking(middle, middle + size * step[3:6], linear) @ back
        return min(fit, self.fit(np.linalg.pinv(back)), key=lambda each: each.misfit)

    def best_of(self, guesses: Sequence[Floats], count: int) -> list[_Fit]:
        return [*map(self.refined, sorted(map(self.fit, guesses), key=lambda fit: fit.misfit)[:count])]

    def apart(self, first: _Fit, second: _Fit) -> float:
        """The furthest that the two put a point from each other, as a share of the diagonal."""
        gaps = transformed(self._old_samples, first.matrix) - transformed(self._old_samples, second.matrix)
        return float(np.linalg.norm(gaps, axis=1).max() / self._new.diagonal)


def _slides(surface: Surface) -> list[Floats]:
    """The two small rigid moves, as (4, 4) matrices, that keep most of the surface on itself."""
    samples, _ = sample_by_area(surface, 5000)
    first, second, third = surface.vertices[samples.corners.T]
    normals, middle = unit(np.cross(second - first, third - first)), surface.bounds.mean(axis=0)
    arms = (samples.interpolate(surface.vertices) - middle) / surface.diagonal
    effects = np.c_[np.cross(arms, normals), normals]
    turn, shift = np.split(np.linalg.eigh(effects.T @ effects)[1][:, 0], 2)
    size = _SLIDE / np.linalg.norm(np.cross(turn, arms) + shift, axis=1).max()
    return [
        matrix_taking(middle, middle + step * surface.diagonal * shift, Rotation.from_rotvec(step * turn).as_matrix())
        for step in (size, -size)
    ]


def _box_to_box(old: Surface, new: Surface, turns: Floats) -> list[Floats]:
    middles, scale = (old.bounds.mean(axis=0), new.bounds.mean(axis=0)), new.diagonal / old.diagonal
    return [matrix_taking(*middles, scale * turn) for turn in turns]


def _axes_to_axes(old: Surface, new: Surface) -> list[Floats]:
    """Each way of laying the one's principal axes on the other's."""
    (start, old_axes, old_size), (end, new_axes, new_size) = _principal_axes(old), _principal_axes(new)
    return [matrix_taking(start, end, new_size / old_size * new_axes @ turn @ old_axes.T) for turn in _QUARTER_TURNS]


def _principal_axes(surface: Surface) -> tuple[Floats, Floats, float]:
    """Its middle, a rotation whose columns are the axes, and its radius."""
    points = sample_by_area(surface, 5000)[0].interpolate(surface.vertices)
    spreads, axes = np.linalg.eigh(np.cov(points.T))
    return points.mean(axis=0), axes * np.linalg.det(axes), float(np.sqrt(spreads.sum()))


def _stretching(old: Surface, new: Surface) -> Floats:
    """Each side of the box to its new length."""
    sides = [each.extents + _ROUNDING * each.diagonal for each in (old, new)]
    return matrix_taking(old.bounds.mean(axis=0), new.bounds.mean(axis=0), np.diag(sides[1] / sides[0]))

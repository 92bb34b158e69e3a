"""A measure's scores for each object of a shape."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..geometry.appearance import CUES, MATERIALS, NAMES
from ..geometry.shape import Shape
from ..measures.measure import Scores
from ..measures.score_range import ScoreRange
from .corrections import apply_corrections, corrections_of, scale_for

BY_HAND = len(CUES)  # in place of a cue


@dataclass(frozen=True, eq=False)
class Painting:
    """Each array is (2, N): scores, then confidence."""

    whole: Floats  # at the shape's shown vertices, and then at its unmodified ones
    absolute: bool
    shown_counts: list[int]  # by part
    unmodified_counts: list[int | None]  # None where they are the shown ones
    contradicted: list[int]  # the ids of labels that it disagrees with
    corrections: Floats | None  # (N, 2) that are yet to be applied, as `corrections_of` gives them
    cues: Ints | None  # (N,): the place in CUES of the one that decided
    # For each part, rows of a material slot, its area and the measure's mean score on it.
    by_material: list[list[list[float]]]

    @classmethod
    def of(cls, shape: Shape, scores: Scores, absolute: bool, contradicted: list[int]) -> "Painting":
        """From the scores at the shape's shown and then its unmodified vertices."""
        shown = [len(part.shown.vertices) for part in shape.parts]
        unmodified = [None if part.origins is None else len(part.mesh.vertices) for part in shape.parts]
        whole = np.array([scores.values, scores.confidence], np.float32)
        return cls(
            whole,
            absolute,
            shown,
            unmodified,
            contradicted,
            corrections_of(shape),
            scores.cues,
            _by_material(shape, scores.values),
        )

    def corrected(self) -> "Painting":
        """With its hand corrections applied, of which it is sure."""
        if self.corrections is None:
            return self
        scores, confidence = self.whole
        scores = apply_corrections(scores, self.corrections, scale_for(scores[: sum(self.shown_counts)], self.absolute))
        whole = np.array([scores, np.maximum(confidence, self.corrections[:, 1])], np.float32)
        cues = None if self.cues is None else np.where(self.corrections[:, 1] > 0.5, BY_HAND, self.cues)
        return replace(self, whole=whole, corrections=None, cues=cues)

    @property
    def shown_cues(self) -> list[bytes]:
        """For each part, a byte for each vertex that is shown. Empty for a measure that has no cues."""
        cues = np.empty(0) if self.cues is None else self.cues
        return [each.astype(np.int8).tobytes() for each in np.split(cues, np.cumsum(self.shown_counts))[:-1]]

    @property
    def shown(self) -> list[Floats]:
        """For each part, at the vertices that are shown."""
        return self._pieces[: len(self.shown_counts)]

    @property
    def stored(self) -> list[Floats]:
        """For each part, at its mesh's own vertices."""
        unmodified = self._pieces[len(self.shown_counts) :]
        parts = zip(self.shown, unmodified, self.unmodified_counts, strict=True)
        return [shown if count is None else own for shown, own, count in parts]

    @cached_property
    def _pieces(self) -> list[Floats]:
        counts = [*self.shown_counts, *(count or 0 for count in self.unmodified_counts)]
        return np.split(self.whole, np.cumsum(counts)[:-1], axis=1)


def _by_material(shape: Shape, scores: Floats) -> list[list[list[float]]]:
    surface = shape.surface
    if not surface.appearance or not {MATERIALS, NAMES} & {*shape.cues}:
        return [[] for _ in shape.parts]
    slots, counts = surface.appearance.face_slots, [len(each.materials) for each in surface.appearance.objects]
    areas, totals = (
        np.bincount(slots, surface.face_areas * each, sum(counts))
        for each in (1, sum(scores.take(corner) for corner in surface.triangles.T) / 3)
    )
    rows = np.c_[np.concatenate([*map(np.arange, counts)]), areas, totals / areas.clip(min=1e-300)]
    return [each[each[:, 1] > 0].tolist() for each in np.split(rows, np.cumsum(counts)[:-1])]


def range_of(parts: list[Floats]) -> ScoreRange:
    """From the lowest to the highest score of a painting's `shown` or `stored` parts."""
    return ScoreRange.of(np.concatenate([scores for scores, _ in parts]))

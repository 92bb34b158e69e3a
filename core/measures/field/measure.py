"""The field measure: scores at the probes, blended over the surface."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ...arrays import Floats, Ints
from ...geometry.connectivity import coarsened
from ...geometry.surface import Surface
from ...labels.pairs import Pairs
from ...progress import SILENT, Progress
from ..measure import Measure, Scores
from . import network
from .analysis import FEATURE_COUNT, Analysis, analyse, analyse_once
from .lessons import Lesson
from .network import TOP_GRADE

_EVERY_NTH_HEARD = 4
# A mesh with more triangles is measured on a coarser copy. Its cells are still far finer than the probes.
MOST_TRIANGLES, _CELLS_ALONG = 600_000, 300
_REAL_JUMP = 1.0  # in grades; smaller differences between neighbouring probes are taken for noise
_SOFT_CORNER = 0.03


@dataclass(frozen=True, eq=False)
class FieldExample:
    analysis: Analysis
    nearest: Ints  # (N, K): the probes around each labelled point
    weights: Floats


class FieldMeasure(Measure[FieldExample]):
    kind = "field"
    weight_shapes = {
        "mean": (FEATURE_COUNT,),
        "spread": (FEATURE_COUNT,),
        "absolute": (1,),  # 1 if it has learned from grades; pairs alone give only an order
        **network.layer_shapes({**network.LAYERS, **network.FAMILIARITY_LAYERS}),
    }

    @property
    def absolute(self) -> bool:
        return bool(self.weights["absolute"][0])

    def sample(
        self, surface: Surface, others: Floats, progress: Progress = SILENT, cache: Path | None = None
    ) -> Scores:
        surface, merged = _manageable(surface)
        analysis = analyse_once(surface, cache)
        progress.report(0.7)
        at_probes = np.array(self.at_probes(analysis), np.float32)

        def blended(positions: Floats, parts: Ints) -> Floats:
            nearest, weights = analysis.blend(positions, parts)
            return np.einsum("snk,nk->sn", at_probes[:, nearest], weights).astype(np.float32)

        at_vertices = blended(surface.vertices, analysis.vertex_parts)[:, merged]
        values, confidence = np.concatenate([at_vertices, blended(others, analysis.parts_at(surface, others))], axis=1)
        return Scores(values.clip(0, 1) if self.absolute else values, confidence.clip(0, 1))

    def at_probes(self, analysis: Analysis) -> tuple[Floats, Floats]:
        """Each probe's score and confidence."""
        by_member = analysis.smoothed(self._grades(analysis), _REAL_JUMP) / TOP_GRADE
        scores, shares = by_member.mean(axis=0), analysis.probes.shares
        if self.absolute:
            scores, by_member = _between_0_and_1(scores), _between_0_and_1(by_member)
        # A pair is in doubt where the members disagree about as much as the shape's parts differ.
        disagreement = (by_member - (by_member @ shares)[:, None]).std(axis=0)
        contrast = np.sqrt(shares @ (scores - shares @ scores) ** 2)
        summary = network.summary(network.standardised(self.weights, analysis.features))
        familiar = 1 / (1 + np.exp(-network.familiarity(self.weights, summary[None, None]).mean().clip(-30, 30)))
        return scores, familiar / (1 + (3 * disagreement / (contrast + 0.02)) ** 2)

    @classmethod
    def examine(cls, surface: Surface, positions: Floats) -> FieldExample:
        surface = _manageable(surface)[0]
        analysis = analyse(surface)
        return FieldExample(analysis, *analysis.blend(positions, analysis.parts_at(surface, positions)))

    def score_example(self, example: FieldExample) -> Floats:
        return (self.at_probes(example.analysis)[0][example.nearest] * example.weights).sum(axis=1)

    @classmethod
    def fit(cls, examples: Sequence[FieldExample], pairs: Pairs, progress: Progress, start: Self | None = None) -> Self:
        from .training import Schedule, fit_softness, untrained

        lessons = []
        firsts = np.cumsum([0, *(len(example.nearest) for example in examples)])
        for shape in np.unique(pairs.shapes):
            example, own = examples[shape], pairs[pairs.shapes == shape]
            ends = own.points - firsts[shape]
            # Pairs say nothing of the scale, so the earlier scores stand in for grades, loosely held.
            earlier = (
                start._grades(example.analysis).mean(axis=0) if start else np.zeros(len(example.analysis.features))
            )
            grades = np.column_stack([earlier, earlier])
            lessons.append(Lesson(example.analysis, example.nearest[ends], example.weights[ends], own.same, grades))

        shapes_a_step = min(8, max(2, len(lessons)))
        if start:
            steps = min(100 + 10 * len(lessons), 600)
            schedule = Schedule(steps, shapes_a_step, 1e-3, weight_decay=0, scale_weight=0.15, order_weight=0)
        else:
            schedule = Schedule(min(200 + 20 * len(lessons), 1500), shapes_a_step, scale_weight=0.01, order_weight=0)
        weights = start.weights if start else untrained([lesson.analysis.features for lesson in lessons])
        return cls(fit_softness(weights, lessons, schedule, progress))

    def _grades(self, analysis: Analysis) -> Floats:
        """(member, probe)"""
        probes = analysis.probes
        is_heard = np.arange(len(probes.parts)) % _EVERY_NTH_HEARD == 0
        is_heard[np.unique(probes.parts, return_index=True)[1]] = True
        order = np.argsort(~is_heard, kind="stable")
        positions, normals, parts, shares = (
            array[order].astype(np.float32) for array in (probes.positions, probes.normals, probes.parts, probes.shares)
        )
        heard = network.contexts(positions, normals, parts, shares, int(is_heard.sum()))
        features = network.standardised(self.weights, analysis.features[order])
        return network.grades(self.weights, features[None, None], heard)[:, 0, np.argsort(order)]


def _manageable(surface: Surface) -> tuple[Surface, Ints | slice]:
    return coarsened(surface, _CELLS_ALONG) if len(surface.triangles) > MOST_TRIANGLES else (surface, slice(None))


def _between_0_and_1(scores: Floats) -> Floats:
    """Clipping with rounded corners, which keeps the order of points that are all rigid."""
    scaled = scores.astype(float) / _SOFT_CORNER
    return _SOFT_CORNER * (np.logaddexp(0, scaled) - np.logaddexp(0, scaled - 1 / _SOFT_CORNER))

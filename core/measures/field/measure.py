"""The field measure: scores at the probes, blended over the surface."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import expit

from ...arrays import Floats, Ints
from ...geometry.surface import Surface
from ...jobs.progress import SILENT, Progress
from ...labels.pairs import Pairs
from ..measure import Measure, Scores
from . import network
from .analysis import FEATURE_COUNT, Analysis, analyse, analyse_once
from .cloud import Cloud
from .network import MEMBERS, ORDER_MEMBERS, SCALE_MEMBERS, TOP_GRADE, WIDTH

_EVERY_NTH_SOURCE = 4
_REAL_JUMP = 1.0  # in grades; smaller differences between neighbouring probes are taken for noise
_SOFT_CORNER = 0.03
_ORDER_SHARE, _NOISE = 0.2, 0.05


@dataclass(frozen=True, eq=False)
class FieldExample:
    """A shape's analysis, and how to blend its probes at each labelled point."""

    analysis: Analysis
    nearest: Ints  # (N, K): the probes around each labelled point
    weights: Floats


class FieldMeasure(Measure[FieldExample]):
    """An ensemble of networks that score a shape's probes."""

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
        analysis = analyse_once(surface, cache)
        progress.report(0.7)
        at_probes, cloud = np.column_stack(self.at_probes(analysis)), analysis.cloud
        values, confidence = np.concatenate([cloud.at_vertices(at_probes), cloud.to_positions(others) @ at_probes]).T
        return Scores(values.clip(0, 1) if self.absolute else values, confidence.clip(0, 1))

    def at_probes(self, analysis: Analysis) -> tuple[Floats, Floats]:
        """Each probe's score and confidence."""
        shares = analysis.probes.shares
        by_member = analysis.cloud.smoothed(self._grades(analysis), _REAL_JUMP) / TOP_GRADE
        levels = by_member @ shares
        patterns = by_member - levels[:, None]
        scale, order = patterns[SCALE_MEMBERS].mean(axis=0), patterns[ORDER_MEMBERS].mean(axis=0)
        # On a shape that looks alike all over, the scale's pattern is noise, and the order's faint one is left.
        variance = shares @ scale**2
        kept = (1 - _ORDER_SHARE) * variance / (variance + _NOISE**2)
        scores = levels[SCALE_MEMBERS].mean() + kept * scale + _ORDER_SHARE * order
        scores = _between_0_and_1(scores) if self.absolute else scores
        return scores, self._familiarity(analysis) * confidence(scores, patterns, analysis.cloud)

    def _familiarity(self, analysis: Analysis) -> float:
        summary = network.summary(network.standardised(self.weights, analysis.features))
        return float(expit(network.familiarity(self.weights, summary[None, None]).mean()))

    @classmethod
    def examine(cls, surface: Surface, positions: Floats) -> FieldExample:
        analysis = analyse(surface)
        return FieldExample(analysis, *analysis.cloud.around(positions))

    def score_example(self, example: FieldExample) -> Floats:
        return (self.at_probes(example.analysis)[0][example.nearest] * example.weights).sum(axis=1)

    @classmethod
    def fit(cls, examples: Sequence[FieldExample], pairs: Pairs, progress: Progress, start: Self | None = None) -> Self:
        from .training import Schedule, TrainingShape, fit_softness, initial_weights

        dataset = []
        firsts = np.cumsum([0, *(len(example.nearest) for example in examples)])
        for shape in np.unique(pairs.shapes):
            example, own = examples[shape], pairs[pairs.shapes == shape]
            ends = own.points - firsts[shape]
            # Pairs say nothing of the scale, so the earlier scores stand in for grades, loosely held.
            earlier = (
                TOP_GRADE * start.at_probes(example.analysis)[0] if start else np.zeros(len(example.analysis.features))
            )
            grades = np.column_stack([earlier, earlier])
            dataset.append(
                TrainingShape(example.analysis, example.nearest[ends], example.weights[ends], own.same, grades)
            )

        shapes_a_step = min(8, max(2, len(dataset)))
        if start:
            steps = min(100 + 10 * len(dataset), 600)
            schedule = Schedule(steps, shapes_a_step, 1e-3, weight_decay=0, scale_weight=0.15, order_weight=0)
        else:
            schedule = Schedule(min(200 + 20 * len(dataset), 1500), shapes_a_step, scale_weight=0.01, order_weight=0)
        weights = start.weights if start else initial_weights([item.analysis.features for item in dataset])
        return cls(fit_softness(weights, dataset, schedule, progress))

    def _grades(self, analysis: Analysis) -> Floats:
        """(member, probe)"""
        return network.grades(self.weights, self._states(analysis))

    def embeddings(self, analysis: Analysis) -> Floats:
        """(probe, MEMBERS x WIDTH): the networks' last hidden layer. Like places on any shape get like rows."""
        states = self._states(analysis) * np.linalg.norm(self.weights["out.weight"], axis=1, keepdims=True)
        return np.concatenate(states, axis=1) / np.sqrt(MEMBERS * WIDTH, dtype=np.float32)

    def _states(self, analysis: Analysis) -> Floats:
        probes = analysis.probes
        is_source = np.arange(len(probes.parts)) % _EVERY_NTH_SOURCE == 0
        is_source[np.unique(probes.parts, return_index=True)[1]] = True
        order = np.argsort(~is_source, kind="stable")
        positions, normals, parts, shares = (
            array[order].astype(np.float32) for array in (probes.positions, probes.normals, probes.parts, probes.shares)
        )
        attention = network.contexts(positions, normals, parts, shares, int(is_source.sum()))
        features = network.standardised(self.weights, analysis.features[order])
        return network.states(self.weights, features[None, None], attention)[:, 0, np.argsort(order)]


def confidence(scores: Floats, patterns: Floats, cloud: Cloud) -> Floats:
    """(N,) from 0 to 1: low where the shape's scores differ little, where the members disagree, and at borders."""
    contrast = np.ptp(np.percentile(scores, [2, 98]))
    disagreement = 2 * patterns[SCALE_MEMBERS].std(axis=0) / (contrast + 0.1)
    unevenness = 5 * scores[cloud.neighbours].std(axis=1) / (contrast + 0.1)
    return (0.4 + 0.6 * np.tanh(2 * contrast)) / (1 + disagreement**2) / (1 + unevenness**2)


def _between_0_and_1(scores: Floats) -> Floats:
    """Clipping with rounded corners, which keeps the order of points that are all rigid."""
    scaled = scores.astype(float) / _SOFT_CORNER
    return _SOFT_CORNER * (np.logaddexp(0, scaled) - np.logaddexp(0, scaled - 1 / _SOFT_CORNER))

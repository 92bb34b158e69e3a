"""The field of Softness 0.1.0, which goes by form alone. Model files of version 1 are scored by it."""

from collections.abc import Sequence
from typing import NamedTuple, NoReturn, Self

import numpy as np
from scipy.special import expit

from ...arrays import Floats
from ...geometry.connectivity import coarsened, loose_parts
from ...geometry.rays import RayCaster
from ...geometry.surface import Surface
from ...jobs.progress import SILENT, Progress
from ...labels.pairs import Pairs
from ..cloud import Cloud
from ..cues.form import FEATURE_COUNT, form_of
from ..probed import Probed, ProbedMeasure, ProbeScores
from .analysis import CELLS_ALONG, MOST_TRIANGLES
from .network import BLOCKS, TOP_GRADE, blocks, layer, layer_shapes

MEMBERS, WIDTH = 8, 64
_PROBES, _EVERY_NTH_SOURCE = 2048, 4
# The first members learned how soft things are, and the others only what is softer.
_SCALE_MEMBERS, _ORDER_MEMBERS = slice(5), slice(5, MEMBERS)
_CONTEXTS, _NEARBY = ("nearby", "part", "shape"), 0.15
_LAYERS = {
    "in": (FEATURE_COUNT, WIDTH),
    **{f"{block}.{name}": (WIDTH, WIDTH) for block in range(BLOCKS) for name in ("own", *_CONTEXTS, "mix")},
    "out": (WIDTH, 1),
    # These judge from a summary of a shape's features whether it is like those that were learned from.
    "familiar.in": (2 * FEATURE_COUNT, WIDTH),
    "familiar.out": (WIDTH, 1),
}
_REAL_JUMP = 1.0  # in grades; smaller differences between neighbouring probes are taken for noise
_SOFT_CORNER = 0.03
_ORDER_SHARE, _NOISE = 0.2, 0.05


class FormAnalysis(NamedTuple):
    features: Floats  # (N, FEATURE_COUNT)
    cloud: Cloud


class FieldMeasure1(ProbedMeasure):
    kind = "field"
    weight_shapes = {
        "mean": (FEATURE_COUNT,),
        "spread": (FEATURE_COUNT,),
        "absolute": (1,),
        **layer_shapes(_LAYERS, MEMBERS),
    }

    @classmethod
    def analyse(cls, surface: Surface, progress: Progress = SILENT) -> FormAnalysis:
        surface, merged = Surface(surface.vertices, surface.triangles), None
        if len(surface.triangles) > MOST_TRIANGLES:
            surface, merged, _ = coarsened(surface, CELLS_ALONG)
        surface.check_has_area()
        vertex_parts = loose_parts(surface)
        face_parts = vertex_parts[surface.triangles[:, 0]]
        features, probes, centre, radius = form_of(surface, RayCaster(surface), face_parts, face_parts, _PROBES, 0)
        no_tints = np.empty((len(features), 0)), np.empty((len(vertex_parts), 0))
        return FormAnalysis(features, Cloud(probes, centre, radius, surface, vertex_parts, merged, *no_tints))

    def at_probes(self, analysis: FormAnalysis) -> ProbeScores:
        cloud, states = analysis.cloud, self._states(analysis)
        grades = layer(self.weights, "out", states)[..., 0]
        by_member = cloud.smoothed(grades, _REAL_JUMP) / TOP_GRADE
        levels = by_member @ cloud.probes.shares
        patterns = by_member - levels[:, None]
        scale, order = patterns[_SCALE_MEMBERS].mean(axis=0), patterns[_ORDER_MEMBERS].mean(axis=0)
        # On a shape that looks alike all over, the scale's pattern is noise, and the order's faint one is left.
        variance = cloud.probes.shares @ scale**2
        kept = (1 - _ORDER_SHARE) * variance / (variance + _NOISE**2)
        scores = levels[_SCALE_MEMBERS].mean() + kept * scale + _ORDER_SHARE * order
        scores = _between_0_and_1(scores) if self.absolute else scores
        confidence = self._familiarity(analysis) * _confidence(scores, patterns, cloud)
        return ProbeScores(scores, confidence, embeddings=lambda: self._embeddings(states))

    def _embeddings(self, states: Floats) -> Floats:
        states = states * np.linalg.norm(self.weights["out.weight"], axis=1, keepdims=True)
        return np.concatenate(states, axis=1) / np.sqrt(MEMBERS * WIDTH, dtype=np.float32)

    @classmethod
    def fit(cls, examples: Sequence[Probed], pairs: Pairs, progress: Progress, start: Self | None = None) -> NoReturn:
        raise TypeError("Training makes fields of the present version only")

    def _standardised(self, features: Floats) -> Floats:
        return ((features - self.weights["mean"]) / self.weights["spread"]).clip(-5, 5)

    def _familiarity(self, analysis: FormAnalysis) -> float:
        features = self._standardised(analysis.features)
        hidden = layer(self.weights, "familiar.in", np.r_[features.mean(axis=0), features.std(axis=0)][None, None])
        return float(expit(layer(self.weights, "familiar.out", hidden.clip(min=0)).mean()))

    def _states(self, analysis: FormAnalysis) -> Floats:
        probes = analysis.cloud.probes
        is_source = np.arange(len(probes.parts)) % _EVERY_NTH_SOURCE == 0
        is_source[np.unique(probes.parts, return_index=True)[1]] = True
        order, sources = np.argsort(~is_source, kind="stable"), int(is_source.sum())
        positions, normals, parts, shares = (
            array[order].astype(np.float32) for array in (probes.positions, probes.normals, probes.parts, probes.shares)
        )
        squares = (positions**2).sum(axis=1)
        squared = squares[:, None] + squares[:sources] - 2 * positions @ positions[:sources].T
        part, falloff = (
            (parts[:, None] == parts[:sources]) * shares[:sources],
            1 / (1 + squared / np.float32(_NEARBY**2)),
        )
        nearby = part * (1 + 0.9 * normals @ normals[:sources].T) * falloff * falloff * falloff
        heard = [each / (each.sum(axis=1, keepdims=True) + 1e-12) for each in (nearby, part, shares[None, :sources])]
        state = layer(self.weights, "in", self._standardised(analysis.features[order])[None, None]).clip(min=0)
        return blocks(self.weights, state, dict(zip(_CONTEXTS, heard, strict=True)), lambda x: x)[
            :, 0, np.argsort(order)
        ]


def _confidence(scores: Floats, patterns: Floats, cloud: Cloud) -> Floats:
    """(N,) from 0 to 1: low where the shape's scores differ little, where the members disagree, and at borders."""
    contrast = np.ptp(np.percentile(scores, [2, 98]))
    disagreement = 2 * patterns[_SCALE_MEMBERS].std(axis=0) / (contrast + 0.1)
    unevenness = 5 * scores[cloud.neighbours].std(axis=1) / (contrast + 0.1)
    return (0.4 + 0.6 * np.tanh(2 * contrast)) / (1 + disagreement**2) / (1 + unevenness**2)


def _between_0_and_1(scores: Floats) -> Floats:
    """Clipping with rounded corners, which keeps the order of points that are all rigid."""
    scaled = scores.astype(float) / _SOFT_CORNER
    return _SOFT_CORNER * (np.logaddexp(0, scaled) - np.logaddexp(0, scaled - 1 / _SOFT_CORNER))

"""What the field learns from: a shape's probes, its pairs and, if known, its grades."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints
from .analysis import Analysis

# What a step takes from each shape: probes at random, which the others hear, and then the ends of some pairs.
SOURCES, PAIRS = 96, 24


@dataclass(frozen=True, eq=False)
class Lesson:
    analysis: Analysis
    nearest: Ints  # (P, 2, K): the probes around each pair's softer and harder end
    weights: Floats  # (P, 2, K)
    same: Bools  # (P,)
    grades: Floats  # (N, 2): the lowest and highest grade that each probe may have


def draw(lessons: Sequence[Lesson], random: np.random.Generator) -> dict[str, np.ndarray]:
    """A sample of each lesson, stacked."""
    samples = [_sample(lesson, random) for lesson in lessons]
    return {name: np.array([sample[name] for sample in samples], np.float32) for name in samples[0]}


def _sample(lesson: Lesson, random: np.random.Generator) -> dict[str, np.ndarray]:
    probes = lesson.analysis.probes
    chosen = random.integers(len(probes.parts), size=SOURCES + 2 * PAIRS)
    same = np.zeros(PAIRS, bool)
    if len(lesson.same):
        pairs = random.integers(len(lesson.same), size=PAIRS)
        # An end's score is a blend of probes; one of them, drawn by its weight, stands for it.
        drawn = (lesson.weights[pairs].cumsum(axis=2) < 0.999 * random.random((PAIRS, 2, 1))).sum(axis=2, keepdims=True)
        chosen[SOURCES:], same = np.take_along_axis(lesson.nearest[pairs], drawn, 2).ravel(), lesson.same[pairs]
    return {
        "features": lesson.analysis.features[chosen],
        "positions": probes.positions[chosen],
        "normals": probes.normals[chosen],
        "parts": probes.parts[chosen],
        "shares": probes.shares[chosen],
        "grades": lesson.grades[chosen],
        "same": same,
        "has_pairs": np.array([len(lesson.same) > 0]),
    }

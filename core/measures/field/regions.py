"""From the networks' chances at single probes to a map that follows parts: even, alike on twins, and gently rounded."""

import numpy as np

from ...arrays import Floats, Ints, members_of
from ..cloud import Probes
from .network import TOP_GRADE, mean_grade

# Chances that differ by about this much belong to two regions of a segment, as a scanned shoe's upper and sole do.
REAL_JUMP, ROUNDS = 0.3, 2
# The likeliest grade counts most. What is left of the mean keeps the order of parts that share a grade.
SHARPNESS, MEAN_SHARE = 16.0, 0.05
# In grades: from a soft part's seam to its middle, and how much of that lies below its grade.
_ROUNDING, _BELOW = 0.4, 0.6


def evened(chances: Floats, probes: Probes, sources: Ints) -> Floats:
    """(N, 5) chances, each moved to the mean of those like it in its segment. `sources` are some from every segment."""
    within = ((probes.parts[:, None] == probes.parts[sources]) * probes.shares[sources]).astype(np.float32)
    for _ in range(ROUNDS):
        squares = (chances**2).sum(axis=1)
        apart = squares[:, None] + squares[sources] - 2 * chances @ chances[sources].T
        weights = within * np.exp(apart / np.float32(-(REAL_JUMP**2)))
        chances = weights @ chances[sources] / weights.sum(axis=1, keepdims=True)
    return chances


def alike_on_twins(chances: Floats, probes: Probes, twins: Ints) -> Floats:
    """Each segment's chances, shifted so that their mean is that of all its twins."""
    return (chances - _means(chances, probes.parts, probes.shares) + _means(chances, twins, probes.shares)).clip(
        1e-6, 1
    )


def grades_from(chances: Floats) -> Floats:
    """(N,) from 0 to TOP_GRADE."""
    sharpened = np.exp(SHARPNESS * chances) * chances
    return (1 - MEAN_SHARE) * mean_grade(sharpened) + MEAN_SHARE * mean_grade(chances)


def rounded(grades: Floats, bulge: Floats) -> Floats:
    """Soft parts get softer where they bulge, and firmer at their seams. Rigid ones stay flat."""
    softness = (grades - 0.5).clip(0, 1.5) / 1.5
    level = np.minimum(grades, TOP_GRADE - (1 - _BELOW) * _ROUNDING + 0.1 * (grades - TOP_GRADE))
    return level + _ROUNDING * softness * (bulge - _BELOW)


def bulge_of(probes: Probes) -> Floats:
    """(N,) from 0 to 1: how much of its segment lies around each probe and faces its way, against the most."""
    positions, normals = probes.positions.astype(np.float32), probes.normals.astype(np.float32)
    offsets = positions - _means(positions, probes.parts, probes.shares).astype(np.float32)
    reach = 0.6 * np.sqrt(_means((offsets**2).sum(axis=1, keepdims=True), probes.parts, probes.shares)) + 1e-6
    around = np.zeros(len(positions))
    for own in members_of(probes.parts):
        places = (offsets[own] / reach[own]).astype(np.float32)
        squares = (places**2).sum(axis=1)
        near = np.exp(np.maximum(2 * places @ places.T - squares[:, None] - squares, -20))
        amounts = near * (normals[own] @ normals[own].T).clip(min=0) @ probes.shares[own].astype(np.float32)
        # Too few probes cannot tell a middle from a seam.
        trust = len(own) / (len(own) + 20)
        around[own] = _BELOW + trust * (amounts / max(amounts.max(), 1e-30) - _BELOW)
    return around


def _means(values: Floats, groups: Ints, shares: Floats) -> Floats:
    """(N, K): for each row, the mean over its group."""
    totals = np.column_stack([np.bincount(groups, shares * column) for column in values.T])
    return totals[groups] / np.bincount(groups, shares)[groups, None]

"""The ways in which labels may bend a map, as a few columns over the probes.

The products of the columns make a kernel that says which probes tend to change together.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats
from ..measures.field.cloud import Probes

RANK = 128
# How far a change reaches: in the spread of the impressions, and in shape radii.
_ALIKE_REACH, _PLACE_REACH = 1.0, 1.2
_WHOLE_PART, _WITHIN_PART = 0.3, 0.7  # shares of each kernel


def by_kind(probes: Probes, impressions: Floats) -> Floats:
    """(N, RANK): whole parts, and places that look alike, change together."""
    centred = impressions - probes.shares @ impressions
    looks = (centred / np.sqrt(probes.shares @ (centred**2).sum(axis=1) + 1e-9)).astype(np.float32)
    squares = (looks**2).sum(axis=1)

    def kernel_with(probe: int) -> Floats:
        alike = _matern((squares + squares[probe] - 2 * looks @ looks[probe]) / _ALIKE_REACH**2)
        return (1 - _WHOLE_PART) * alike + _WHOLE_PART * (probes.parts == probes.parts[probe])

    return _columns(kernel_with, probes.shares)


def by_place(probes: Probes) -> Floats:
    """(N, RANK): neighbours change together, above all within a part."""

    def kernel_with(probe: int) -> Floats:
        near = _matern(((probes.positions - probes.positions[probe]) ** 2).sum(axis=1) / _PLACE_REACH**2)
        return near * np.where(probes.parts == probes.parts[probe], 1, 1 - _WITHIN_PART)

    return _columns(kernel_with, probes.shares)


def _columns(kernel_with: Callable[[int], Floats], shares: Floats) -> Floats:
    """Pivoted Cholesky of a kernel whose diagonal is 1: each column explains the probe least explained so far."""
    columns, unexplained = np.zeros((RANK, len(shares))), np.ones(len(shares))
    for rank in range(RANK):
        # Probes of large parts have larger shares. A shape's thousand screws must not use up the columns.
        probe = int(np.argmax(unexplained * np.sqrt(shares)))
        if unexplained[probe] < 1e-4:
            break
        columns[rank] = (kernel_with(probe) - columns[:rank, probe] @ columns[:rank]) / np.sqrt(unexplained[probe])
        unexplained -= columns[rank] ** 2
    return columns.T.copy()


def _matern(squared_distances: Floats) -> Floats:
    scaled = np.sqrt(5 * squared_distances.clip(min=0))
    return (1 + scaled + scaled**2 / 3) * np.exp(-scaled)

"""Names for array types, and the few array operations that numpy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Scale each row to length 1. A zero row stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def dot(first: Floats, second: Floats) -> Floats:
    """Dot product along the last axis."""
    return np.einsum("...i,...i->...", first, second)


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Concatenate `range(start, start + count)` for each start and count."""
    return np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)


def transformed(positions: Floats, matrix: Floats) -> Floats:
    """Apply a 4 x 4 matrix to (N, 3) positions."""
    return positions @ matrix[:3, :3].T + matrix[:3, 3]

"""Names for array types, and the few array operations that numpy lacks."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Scale each row to length 1. A zero row stays zero."""
    return vectors / np.maximum(np.sqrt(dot(vectors, vectors)), 1e-30)[..., None]


def dot(first: Floats, second: Floats) -> Floats:
    """Dot product along the last axis."""
    return np.einsum("...i,...i->...", first, second)


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Concatenate `range(start, start + count)` for each start and count."""
    return np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)


def members_of(groups: Ints) -> list[Ints]:
    """For each number that occurs in (N,) `groups`, from the lowest up, the rows that have it."""
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1) if len(groups) else []


def row_keys(rows: np.ndarray) -> Ints:
    """A 64-bit hash of each row, which is far quicker to sort. A sum of them is a hash of several rows in any order."""
    keys = np.zeros(len(rows), np.uint64)
    for bits in np.array(rows.T + 0, np.int64 if rows.dtype.kind == "i" else float, order="C").view(np.uint64):
        keys = keys ^ bits
        for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            keys = (keys ^ (keys >> np.uint64(31))) * np.uint64(factor)
        keys ^= keys >> np.uint64(31)
    return keys


def linear_from_srgb(srgb: Floats) -> Floats:
    return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def transformed(positions: Floats, matrix: Floats) -> Floats:
    """Apply a 4 x 4 matrix to (N, 3) positions."""
    moved = positions @ matrix[:3, :3].T
    moved += matrix[:3, 3]
    return moved


def fitted(positions: Floats, origin: Floats, size: float, order: Literal["C", "F"] = "C") -> Floats:
    """(..., 3) positions from that origin and in units of that size, in single precision."""
    result = np.empty(positions.shape, np.float32, order)
    for axis in range(3):  # numpy is several times slower along an axis of three.
        np.divide(positions[..., axis] - origin[axis], size, out=result[..., axis])
    return result


def similarity(source: Floats, target: Floats) -> Floats:
    """The (4, 4) turn, even scale and shift that lay (N, 3) points nearest to their targets."""
    start, end = source.mean(axis=0), target.mean(axis=0)
    left, _, right = np.linalg.svd((target - end).T @ (source - start))
    turn = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
    return matrix_taking(
        start, end, turn * np.linalg.norm(target - end) / max(float(np.linalg.norm(source - start)), 1e-30)
    )


def matrix_taking(start: Floats, end: Floats, linear: Floats) -> Floats:
    """The (4, 4) matrix with that (3, 3) part which takes one point to another."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, end - linear @ start
    return matrix


def fill_nearest(values: np.ndarray, known: Bools) -> np.ndarray:
    """A copy of a grid in which each cell that is not `known` has the value of the nearest that is."""
    from scipy import ndimage  # Blender imports this module at start-up.

    if not known.any():
        return values
    return values[tuple(ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True))]


def formatted(rows: np.ndarray, template: str) -> str:
    """The template once for each row, filled in with it."""
    return template * len(rows) % tuple(rows.ravel().tolist())

"""Labels that cannot all be true: A over B, B over C, and C over A."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from .label import Label
from .pairs import Pairs


@lru_cache(maxsize=8)
def in_cycles(labels: tuple[Label, ...]) -> frozenset[int]:
    """The ids of labels on a ring of answers that leads back to its start and is not all "same"."""
    numbers: dict[object, int] = {}
    points = np.array([[numbers.setdefault(point, len(numbers)) for point in label.points] for label in labels])
    if len(numbers) == 2 * len(labels):
        return frozenset()
    from scipy.sparse import coo_array, csgraph  # Blender imports this module at start-up.

    pairs = Pairs.from_answers(points, np.array([label.answer for label in labels]))
    steps = np.concatenate([pairs.points, pairs.points[pairs.same, ::-1]])
    graph = coo_array((np.ones(len(steps)), tuple(steps.T)), shape=(len(numbers),) * 2)
    first, second = csgraph.connected_components(graph, connection="strong")[1][points].T
    conflicted = (first == second) & np.isin(first, first[(first == second) & ~pairs.same])
    # A "same" that only hangs off a ring is no part of it.
    while True:
        uses = np.bincount(points[conflicted].ravel(), minlength=len(numbers))
        if not (loose := conflicted & (uses[points] == 1).any(axis=1)).any():
            return frozenset(label.id for label, found in zip(labels, conflicted, strict=True) if found)
        conflicted &= ~loose


def without_cycles(labels: Sequence[Label]) -> list[Label]:
    """The labels that lie on no cycle of answers."""
    contradictory = in_cycles(tuple(labels))
    return [label for label in labels if label.id not in contradictory]

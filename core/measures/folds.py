"""Splitting pairs into those to learn from and those to check with."""

import numpy as np

from ..arrays import Bools
from ..labels.pairs import Pairs

_FOLDS = 4


def has_shapes_to_spare(pairs: Pairs) -> bool:
    """Whether there are enough shapes to leave whole ones out."""
    return len(np.unique(pairs.shapes[~pairs.same])) >= _FOLDS


def folds(pairs: Pairs) -> list[Bools]:
    """Up to four masks of pairs to leave out, each with ordered pairs both in it and outside it."""
    if has_shapes_to_spare(pairs):
        groups = pairs.shapes
    else:
        # Answers about the same two points stay together, or the check would have seen its own pair.
        groups = np.unique(np.sort(pairs.points, axis=1), axis=0, return_inverse=True)[1].ravel()
    ordered = np.random.default_rng(0).permutation(np.unique(groups[~pairs.same]))
    if len(ordered) < 2:
        return []
    return [np.isin(groups, ordered[fold::_FOLDS]) for fold in range(min(_FOLDS, len(ordered)))]

"""Judging a measure: the figures of Lau et al., and the folds for cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..labels.pairs import Pairs

_FOLDS = 4


@dataclass(frozen=True)
class Evaluation:
    """How well a measure agrees with labels.

    A figure that the labels cannot give is None. Gaps are on the 0 to 1 scale of each shape's map.
    """

    shapes: int
    ordered_pairs: int
    same_pairs: int
    accuracy: float | None  # the mean of the shapes' accuracies
    pair_accuracy: float | None  # over all ordered pairs together
    same_gap: float | None
    same_gap_std: float | None
    ordered_gap: float | None  # negative where the measure is wrong
    ordered_gap_std: float | None
    welch_t: float | None
    welch_p: float | None


def accuracy_by_pair(gaps: Floats) -> Floats:
    """For each pair's gap: 1 where the softer end scores higher, 0 where lower, and a half for a tie."""
    return (np.sign(gaps) + 1) / 2


def evaluate(shapes: Sequence[tuple[Pairs, Floats]]) -> Evaluation:
    """Judge each shape's pairs by the softness of its points."""
    from scipy.stats import ttest_ind  # Half a second to import, which training need not pay.

    by_shape = [pairs[~pairs.same].gaps(softness) for pairs, softness in shapes]
    ordered = np.concatenate(by_shape)
    same = np.abs(np.concatenate([pairs[pairs.same].gaps(softness) for pairs, softness in shapes]))
    testable = min(len(same), len(ordered)) > 1 and np.ptp(same) + np.ptp(ordered) > 0
    test = ttest_ind(same, ordered, equal_var=False) if testable else None
    return Evaluation(
        shapes=len(shapes),
        ordered_pairs=len(ordered),
        same_pairs=len(same),
        accuracy=_mean(np.array([accuracy_by_pair(gaps).mean() for gaps in by_shape if len(gaps)])),
        pair_accuracy=_mean(accuracy_by_pair(ordered)),
        same_gap=_mean(same),
        same_gap_std=_std(same),
        ordered_gap=_mean(ordered),
        ordered_gap_std=_std(ordered),
        welch_t=float(test.statistic) if test else None,
        welch_p=float(test.pvalue) if test else None,
    )


def ndcg(grades: Floats, scores: Floats) -> float:
    """The normalised discounted cumulative gain of the scores' order.

    Gain 2^grade - 1, discount 1 / log2(rank + 1). Tied scores share their ranks. Some grade must be above 0.
    """
    gains = 2.0**grades - 1
    discounts = 1 / np.log2(np.arange(len(gains)) + 2)
    _, tie, tied = np.unique(-scores, return_inverse=True, return_counts=True)
    ranked_gains = np.repeat(np.bincount(tie, gains) / tied, tied)
    return float(ranked_gains @ discounts / (np.sort(gains)[::-1] @ discounts))


def ndcg_of_ranks(ranks: Ints, scores: Floats) -> float | None:
    """The NDCG of scores against ranked points, or None if they all tie.

    Ranks count from the softest, and are spread over the grades 4 to 0.
    """
    return ndcg(4 * (ranks.max() - ranks) / np.ptp(ranks), scores) if np.ptp(ranks) else None


def _mean(values: Floats) -> float | None:
    return float(values.mean()) if len(values) else None


def _std(values: Floats) -> float | None:
    return float(values.std(ddof=1)) if len(values) > 1 else None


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

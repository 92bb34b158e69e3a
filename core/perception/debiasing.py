"""Removing a geometric metric's bias. It overstates differences between light meshes, so it is weighted by their size:

debiased distance = distance * (the lighter mesh's share of the heaviest level's vertices) ** exponent
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import minimize_scalar

from ..arrays import Bools, Floats
from .analysis import AnsweredTrial, Estimate, ScoredTrial, deviations, estimate, score
from .palette import Palette
from .study import Study

FOLDS = 5
_EXPONENTS = np.linspace(-3, 3, 31)


@dataclass(frozen=True)
class Debiasing:
    """One metric's exponent, and its mean a priori log-likelihood before and after."""

    exponent: float  # fitted to all trials
    # Each trial is scored with an exponent that was fitted without it.
    before: float
    after: float
    gain: Estimate | str
    bias_after: Estimate | str


def debiased(palette: Palette, metric: str, exponent: float) -> Floats:
    """The palette's (levels, levels) distances by the metric, weighted with the exponent."""
    counts = palette.vertex_counts
    return np.asarray(palette.distances[metric] * (np.minimum.outer(counts, counts) / counts.max()) ** exponent)


def fit_debiasing(study: Study, answered: Sequence[AnsweredTrial], metric: str) -> Debiasing | str:
    """The exponent that removes the metric's bias, with its cross-validated gain, or the reason why there is none."""

    def scores(trials: Sequence[AnsweredTrial], exponent: float) -> list[ScoredTrial]:
        matrices = [debiased(palette, metric, exponent) for palette in study.models]
        return [scored for each in trials if (scored := score(each, matrices[each.trial.model]))]

    @cache  # Every fit starts from the same grid of exponents.
    def biases(exponent: float) -> Floats:
        """Each trial's mean D, or NaN if it has none."""
        matrices = [debiased(palette, metric, exponent) for palette in study.models]
        found = [(deviations(matrices[each.trial.model], each.trial), each.places) for each in answered]
        return np.array([np.nan if by_choice is None else by_choice[places].mean() for by_choice, places in found])

    def fit(chosen: Bools) -> float:
        def loss(exponent: float) -> float:
            """The squared bias. Of two exponents that remove it, the milder wins."""
            return float(np.nanmean(biases(exponent)[chosen]) ** 2 + 1e-5 * exponent**2)

        start = min(_EXPONENTS, key=loss)
        return float(minimize_scalar(loss, bounds=(start - 0.2, start + 0.2), method="bounded").x)

    if len(scores(answered, 0)) < len(answered):
        return "the metric puts a trial's two fixed models at zero distance"
    if len(answered) < FOLDS:
        return f"it needs {FOLDS} answered trials or more"
    plain, fitted = [], []
    for fold in range(FOLDS):
        exponent = fit(np.arange(len(answered)) % FOLDS != fold)
        plain += scores(answered[fold::FOLDS], 0)
        fitted += scores(answered[fold::FOLDS], exponent)
    before, after = (np.array([each.log_likelihoods.mean() for each in scored]) for scored in (plain, fitted))
    bias = estimate([each.deviations.mean() for each in fitted])
    exponent = fit(np.ones(len(answered), bool))
    return Debiasing(exponent, float(before.mean()), float(after.mean()), estimate((after - before).tolist()), bias)

"""Simulated observers, for trying the analysis. They say nothing about people."""

import numpy as np

from .analysis import deviations
from .answers import Choice, Participant
from .study import Study

_MISS = 0.1  # as a share of the distance between the fixed models


def simulate(study: Study, metric: str, count: int, seed: int = 0) -> list[Participant]:
    """`count` observers who aim at the metric's halfway point, miss by a Gaussian error, and take the nearest level."""
    random = np.random.default_rng([seed, *metric.encode()])
    observers = [Participant(f"Simulated {n + 1}", f"{metric}_{seed}_{n + 1}", metric) for n in range(count)]
    for index, trial in enumerate(study.trials):
        by_choice = deviations(study.models[trial.model].distances[metric], trial)
        if by_choice is None:
            by_choice = np.linspace(-0.5, 0.5, len(trial.choices))
        nearest = np.abs(by_choice - random.normal(0, _MISS, (count, 1))).argmin(axis=1)
        for observer, level in zip(observers, (trial.choices[0] + nearest).tolist(), strict=True):
            observer.choices[index] = Choice(level, 0)
    return observers

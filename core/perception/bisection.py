"""How well a metric predicts the choices in one trial."""

import numpy as np
from scipy.special import log_softmax
from scipy.stats import norm

from ..arrays import Floats, Ints
from .study import Trial

# The a priori model's standard deviation, as a share of the distance between the fixed models.
SPREAD = 1 / 8


def deviation(to_lighter: Floats, to_heavier: Floats, between: float) -> Floats:
    """The signed distance D to the fixed models' bisector, over their distance. Positive is towards the heavier."""
    return (to_lighter**2 - to_heavier**2) / (2 * between**2)


def deviations(distances: Floats, trial: Trial) -> Floats | None:
    """D for each of the trial's choices. None if the metric cannot tell its fixed models apart."""
    between = distances[trial.lighter, trial.heavier]
    if between <= 1e-9 * distances.max():
        return None
    return deviation(distances[trial.lighter, trial.choices], distances[trial.heavier, trial.choices], between)


def a_priori(by_choice: Floats) -> Floats:
    """The log-probability of each choice."""
    return np.asarray(log_softmax(-0.5 * (by_choice / SPREAD) ** 2))


def a_posteriori(chosen: Floats) -> float | None:
    """The log-density at 0 of the Gaussian that fits the participants' D. None if they do not vary."""
    spread = chosen.std(ddof=1)
    return float(norm.logpdf(0, chosen.mean(), spread)) if spread > 1e-9 else None


def places_in(trial: Trial, levels: list[int]) -> Ints:
    return np.array(levels, int) - trial.choices[0]

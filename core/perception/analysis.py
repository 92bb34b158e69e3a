"""The paper's three tables, and each metric's bias. A figure that cannot be had is the reason why, as a string."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.special import log_softmax
from scipy.stats import norm

from ..arrays import Floats, Ints
from ..errors import SoftnessError
from .answers import Participant
from .study import Study, Trial

# The a priori model's standard deviation, as a share of the distance between the fixed models.
SPREAD = 1 / 8

Figure = float | str
F_COLUMNS = ("a_priori", "a_priori_averaged", "a_posteriori", "deviation", "deviation_averaged")
LEVEL = 0.05

_NO_ANSWERS = "no trial of this model has been answered"
_ZERO_DISTANCE = "the metric puts a trial's two fixed models at zero distance"
_ZERO_VARIANCE = "every participant's choice in some trial has the same D, so its variance is zero"
_ONE_PARTICIPANT = "it needs two participants or more in at least half of the trials"
_ONE_MODEL = "it needs answers on two models or more"
_ONE_TRIAL = "it needs more trials"
_NO_VARIANCE_WITHIN = "the values do not vary within any model"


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
    """The log-probability of each of a trial's choices, from its D."""
    return np.asarray(log_softmax(-0.5 * (by_choice / SPREAD) ** 2))


def a_posteriori(chosen: Floats) -> float | None:
    """The log-density at 0 of the Gaussian that fits the participants' D. None if they do not vary."""
    spread = chosen.std(ddof=1)
    return float(norm.logpdf(0, chosen.mean(), spread)) if spread > 1e-9 else None


def places_in(trial: Trial, levels: list[int]) -> Ints:
    """The levels as indices into the trial's choices."""
    return np.array(levels, int) - trial.choices[0]


@dataclass(frozen=True, eq=False)
class AnsweredTrial:
    trial: Trial
    places: Ints  # among the trial's choices, one for each participant who answered it


@dataclass(frozen=True, eq=False)
class ScoredTrial:
    """One trial by one metric, with a value for each participant."""

    deviations: Floats
    log_likelihoods: Floats


@dataclass(frozen=True)
class Estimate:
    """A mean over trials, with its 95% interval."""

    mean: float
    low: float
    high: float

    @property
    def is_clear_of_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def answered_trials(study: Study, participants: Sequence[Participant]) -> list[AnsweredTrial]:
    """The trials that anyone has answered, practice aside, with the answers. Raises if there are none."""
    answered = []
    for index, trial in enumerate(study.trials):
        levels = [each.choices[index].level for each in participants if index in each.choices]
        if levels and not trial.practice:
            answered.append(AnsweredTrial(trial, places_in(trial, levels)))
    if not answered:
        raise SoftnessError("The study has no answers yet, apart from practice")
    return answered


def score(answered: AnsweredTrial, distances: Floats) -> ScoredTrial | None:
    """Each answer's D and log-likelihood by one metric's (levels, levels) distances. None if it cannot give a D."""
    by_choice = deviations(distances, answered.trial)
    return None if by_choice is None else ScoredTrial(by_choice[answered.places], a_priori(by_choice)[answered.places])


def estimate(by_trial: Sequence[float]) -> Estimate | str:
    """The mean with its t interval, or the reason why there is none."""
    if len(by_trial) < 2:
        return _ONE_TRIAL
    mean, reach = float(np.mean(by_trial)), stats.sem(by_trial) * stats.t.ppf(1 - LEVEL / 2, len(by_trial) - 1)
    return Estimate(mean, float(mean - reach), float(mean + reach))


def f_ratio(groups: Sequence[Floats]) -> Figure:
    """The F of a one-way analysis of variance, or the reason why there is none."""
    every = np.concatenate([[], *groups])
    if len(groups) < 2:
        return _ONE_MODEL
    if len(every) == len(groups):
        return _ONE_TRIAL
    between = sum(len(group) * (group.mean() - every.mean()) ** 2 for group in groups) / (len(groups) - 1)
    within = sum(np.square(group - group.mean()).sum() for group in groups) / (len(every) - len(groups))
    return float(between / within) if within > 1e-18 else _NO_VARIANCE_WITHIN


class MetricAnalysis:
    """The paper's figures for one metric."""

    def __init__(self, study: Study, answered: Sequence[AnsweredTrial], metric: str) -> None:
        self.by_trial = [score(each, study.models[each.trial.model].distances[metric]) for each in answered]
        self._by_model = [
            [scored for each, scored in zip(answered, self.by_trial, strict=True) if each.trial.model == model]
            for model in range(len(study.models))
        ]

    @property
    def a_priori(self) -> list[Figure]:
        """Table 1: each model's mean a priori log-likelihood."""
        return [_mean(each) for each in self._values(lambda scored: scored.log_likelihoods)]

    @property
    def a_posteriori(self) -> list[Figure]:
        """Table 2: each model's mean a posteriori log-likelihood."""
        return [_mean(each) for each in self._a_posteriori]

    @property
    def f_ratios(self) -> dict[str, Figure]:
        """Table 3: for each of F_COLUMNS, the F ratio of the factor model."""
        columns = (
            self._values(lambda scored: scored.log_likelihoods),
            self._values(lambda scored: scored.log_likelihoods.mean(keepdims=True)),
            self._a_posteriori,
            self._values(lambda scored: scored.deviations),
            self._values(lambda scored: scored.deviations.mean(keepdims=True)),
        )
        ratios: dict[str, Figure] = {}
        for name, groups in zip(F_COLUMNS, columns, strict=True):
            reasons = [each for each in groups if isinstance(each, str) and each != _NO_ANSWERS]
            ratios[name] = reasons[0] if reasons else f_ratio([each for each in groups if not isinstance(each, str)])
        return ratios

    @property
    def bias(self) -> Estimate | str:
        """The mean D. Positive where participants choose a heavier model than the metric would."""
        scored = [each for each in self.by_trial if each]
        return _ZERO_DISTANCE if None in self.by_trial else estimate([each.deviations.mean() for each in scored])

    @property
    def log_likelihoods(self) -> Floats | None:
        """Each trial's mean a priori log-likelihood. None if a trial cannot be scored."""
        means = [each.log_likelihoods.mean() for each in self.by_trial if each]
        return None if None in self.by_trial else np.array(means)

    @property
    def _a_posteriori(self) -> list[Floats | str]:
        def fitted(scored: ScoredTrial) -> Floats:
            """NaN where nothing varies, and infinite for a single answer."""
            return np.array([a_posteriori(scored.deviations) if len(scored.deviations) > 1 else np.inf], float)

        def usable(by_trial: Floats) -> Floats | str:
            if np.isinf(by_trial).mean() > 0.5:
                return _ONE_PARTICIPANT
            return _ZERO_VARIANCE if np.isnan(by_trial).any() else by_trial[np.isfinite(by_trial)]

        return [each if isinstance(each, str) else usable(each) for each in self._values(fitted)]

    def _values(self, of: Callable[[ScoredTrial], Floats]) -> list[Floats | str]:
        """By model."""
        values: list[Floats | str] = []
        for trials in self._by_model:
            if not trials:
                values.append(_NO_ANSWERS)
            elif None in trials:
                values.append(_ZERO_DISTANCE)
            else:
                values.append(np.concatenate([of(each) for each in trials if each]))
        return values


def metrics_by_likelihood(analyses: dict[str, MetricAnalysis]) -> list[tuple[str, float, bool]]:
    """For each metric, best first: its name, its mean a priori log-likelihood, and whether it ties with the best."""
    by_trial = {name: values for name, each in analyses.items() if (values := each.log_likelihoods) is not None}
    order = sorted(by_trial, key=lambda name: -by_trial[name].mean())
    leads = [estimate((by_trial[order[0]] - by_trial[name]).tolist()) for name in order]
    return [
        (name, float(by_trial[name].mean()), isinstance(lead, str) or not lead.is_clear_of_zero)
        for name, lead in zip(order, leads, strict=True)
    ]


def _mean(values: Floats | str) -> Figure:
    return values if isinstance(values, str) else float(values.mean())

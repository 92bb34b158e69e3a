"""Everything that a study's report says, as plain data."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from .analysis import Estimate, Figure, MetricAnalysis, answered_trials, metrics_by_likelihood
from .answers import Participant
from .debiasing import Debiasing, fit_debiasing
from .metrics import METRICS
from .study import Study

# Fields that have another name in the JSON.
_KEYS = {"best_first": "ranking", "debiasing": "corrections"}


@dataclass(frozen=True)
class Results:
    """A study's figures. The dictionaries are by metric."""

    models: list[str]
    participants: int
    simulated: list[str]  # the metric of each simulated observer
    trials: int
    answers: int
    best_first: list[tuple[str, float, bool]]
    a_priori: dict[str, list[Figure]]  # by model
    a_posteriori: dict[str, list[Figure]]
    f_ratios: dict[str, dict[str, Figure]]
    bias: dict[str, Estimate | str]
    deviations: dict[str, list[tuple[float, int]]]  # each trial's mean D, and its model
    debiasing: dict[str, Debiasing | str]

    def verdict(self) -> str:
        """One sentence on which metric predicts the choices best."""
        if not self.best_first:
            return "No metric can be scored, as each puts some trial's fixed models at zero distance"
        best, *others = [METRICS[name].label for name, _, level in self.best_first if level]
        if not self.simulated:
            whose = "the"
        elif len(self.simulated) == self.participants:
            whose = "the simulated observers'"
        else:
            whose = "the partly simulated"
        tied = f"; not clearly better than {', '.join(others)}" if others else ""
        return f"{best} predicts {whose} choices best{tied}"


def results_json(results: Results) -> bytes:
    """The report's figures, for programs."""
    figures = {_KEYS.get(name, name): value for name, value in asdict(results).items()}
    return json.dumps({"format": "softness-study-report", "version": 1, **figures}, indent=2).encode()


def results_from(text: bytes) -> Results:
    """The results that `results_json` wrote."""

    def rich(value: dict[str, Any]) -> Any:
        for kind in (Estimate, Debiasing):
            if value.keys() == {field.name for field in fields(kind)}:
                return kind(**value)
        return value

    figures = json.loads(text, object_hook=rich)
    return Results(*(figures[_KEYS.get(field.name, field.name)] for field in fields(Results)))


def analyse(study: Study, participants: Sequence[Participant]) -> Results:
    """Every figure of the report, from the participants' answers."""
    answered = answered_trials(study, participants)
    counted = [each for each in participants if any(not study.trials[index].practice for index in each.choices)]
    analyses = {metric: MetricAnalysis(study, answered, metric) for metric in METRICS}
    return Results(
        [palette.name for palette in study.models],
        len(counted),
        [each.simulates for each in counted if each.simulates],
        len(answered),
        sum(len(each.places) for each in answered),
        metrics_by_likelihood(analyses),
        {metric: each.a_priori for metric, each in analyses.items()},
        {metric: each.a_posteriori for metric, each in analyses.items()},
        {metric: each.f_ratios for metric, each in analyses.items()},
        {metric: each.bias for metric, each in analyses.items()},
        {
            metric: [
                (float(scored.deviations.mean()), trial.trial.model)
                for scored, trial in zip(each.by_trial, answered, strict=True)
                if scored
            ]
            for metric, each in analyses.items()
        },
        {name: fit_debiasing(study, answered, name) for name, metric in METRICS.items() if not metric.from_pictures},
    )

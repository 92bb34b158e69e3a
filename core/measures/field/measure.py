"""The field measure: an ensemble that grades each thing's probes by all of its cues."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from scipy.special import expit, logit

from ...arrays import Floats, Ints
from ...geometry.appearance import CUES, LOOKS
from ...geometry.surface import Surface
from ...jobs.progress import SILENT, Progress
from ...labels.pairs import Pairs
from ..measure import Scores
from ..probed import Probed, ProbedMeasure
from . import network, regions
from .analysis import Analysis, Thing, analyse
from .inputs import SCALES, Inputs, contexts, inputs_of, prior, probe_columns, rows_of, without
from .network import TOP_GRADE

_SOURCES, _SMOOTHING_ROUNDS = 256, 4
# The networks are too sure of shapes unlike theirs. At this, nearly all maps with a mean confidence of 0.8 are good.
_TEMPERATURE = 2.8


class FieldMeasure(ProbedMeasure):
    kind, version = "field", 2
    weight_shapes = {
        **SCALES,
        "absolute": (1,),  # 1 if it has learned from grades; pairs alone give only an order
        **network.layer_shapes(network.LAYERS),
    }

    @classmethod
    def analyse(cls, surface: Surface, progress: Progress = SILENT) -> Analysis:
        return analyse(surface, progress)

    def at_probes(self, analysis: Analysis) -> Scores:
        graded = [self.graded(thing, analysis.cues) for thing in analysis.things]
        chances, cues = (np.concatenate(each) for each in zip(*graded, strict=True))
        chances = regions.alike_on_twins(chances, analysis.cloud.probes, analysis.twins)
        grades = network.mean_grade(chances)
        if self.absolute:
            bulge = np.concatenate([regions.bulge_of(thing.probes) for thing in analysis.things])
            grades = regions.rounded(regions.grades_from(chances), bulge)
        return Scores(grades / TOP_GRADE, expit(logit(chances.max(axis=1).clip(max=1 - 1e-6)) / _TEMPERATURE), cues)

    def graded(self, thing: Thing, cues: Sequence[str]) -> tuple[Floats, Ints]:
        """(N, 5) chances that each grade is right at each probe, and (N,) the place in CUES of the cue that decided."""
        inputs, sources = inputs_of(self.weights, thing, cues), _sources(thing)
        chances = regions.evened(self._chances(inputs, sources), thing.probes, sources)
        return chances, self._deciding(thing, rows_of(inputs, sources), sources)

    def embeddings(self, analysis: Analysis) -> Floats:
        states = [
            self._states(inputs_of(self.weights, each, analysis.cues), _sources(each)) for each in analysis.things
        ]
        weighted = np.concatenate(states, axis=1) * np.linalg.norm(self.weights["out.weight"], axis=2)[:, None]
        rows = np.concatenate(weighted, axis=1) / np.sqrt(5 * weighted[:, 0].size, dtype=np.float32)
        # Single probes are noisy, and what is taught by their likeness would be speckled.
        for _ in range(_SMOOTHING_ROUNDS):
            rows = analysis.cloud.mean_of_neighbours @ rows
        return rows

    @classmethod
    def fit(cls, examples: Sequence[Probed], pairs: Pairs, progress: Progress, start: Self | None = None) -> Self:
        from .training import Example, Schedule, fit, initial_weights

        before = start or cls(initial_weights([thing for each in examples for thing in each.analysis.things]))
        firsts, dataset = np.cumsum([0, *(len(example.nearest) for example in examples)]), []
        for shape in np.unique(pairs.shapes):
            example, own = examples[shape], pairs[pairs.shapes == shape]
            things, cues = example.analysis.things, example.analysis.cues
            inputs = _as_one([inputs_of(before.weights, thing, cues) for thing in things])
            # The probe that counts most at an end stands for it.
            probes = example.nearest[np.arange(len(example.nearest)), example.weights.argmax(axis=1)]
            # Pairs say nothing of the scale, so the earlier chances stand in for grades, loosely held.
            earlier = np.concatenate([before.graded(thing, cues)[0] for thing in things])
            dataset.append(Example(inputs, earlier, ends=probes[own.points - firsts[shape]], same=own.same))

        tuning = Schedule(
            min(100 + 10 * len(dataset), 600),
            min(8, max(2, len(dataset))),
            1e-3,
            weight_decay=0,
            grade_weight=0.3,
            order_weight=0,
            pretrains=False,
        )
        afresh = replace(tuning, steps=min(200 + 20 * len(dataset), 1500), learning_rate=3e-3, grade_weight=0.01)
        return cls(fit(before.weights, dataset, tuning if start else afresh, progress))

    def _deciding(self, thing: Thing, inputs: Inputs, sources: Ints) -> Ints:
        """In each segment, the cue without which its grade would lose most of its lead. `inputs` are the sources'."""
        every, segments = np.arange(len(sources)), np.unique(thing.probes.parts, return_inverse=True)[1]
        present = [number for number, cue in enumerate(CUES) if inputs[cue].any()]
        if len(present) < 2:
            return np.full(len(segments), present[0] if present else 0)
        chances = self._chances(inputs, every)
        losses = []
        for number in present:
            others = self._chances(without(inputs, CUES[number]), every)
            loss = ((chances - others) * (chances - chances.mean(axis=1, keepdims=True))).sum(axis=1)
            losses.append(np.bincount(segments[sources], loss))
        return np.array(present)[np.argmax(losses, axis=0)][segments]

    def _chances(self, inputs: Inputs, sources: Ints) -> Floats:
        return expit(network.log_odds(self.weights, self._states(inputs, sources)) + prior(inputs)).mean(axis=0)

    def _states(self, inputs: Inputs, sources: Ints) -> Floats:
        """(member, probe, WIDTH)"""
        order = np.r_[sources, np.setdiff1d(np.arange(len(inputs[LOOKS])), sources)]
        inputs = rows_of(inputs, order)
        columns, whole = probe_columns(inputs)[None, None], inputs["whole"][None, None]
        return network.states(self.weights, columns, whole, contexts(inputs, len(sources)))[:, 0, np.argsort(order)]


def _sources(thing: Thing) -> Ints:
    """The probes that all others attend to: an even selection, and one from each segment."""
    even = np.linspace(0, len(thing.slots) - 1, _SOURCES).astype(int)
    return np.union1d(even, np.unique(thing.probes.parts, return_index=True)[1])


def _as_one(by_thing: list[Inputs]) -> Inputs:
    """A shape's things as one example, since a pair may join two. Only their widest context is then shared."""
    for number, inputs in enumerate(by_thing):
        inputs |= {
            "whole": np.repeat(inputs["whole"], len(inputs[LOOKS]), axis=0),
            "groups": inputs["groups"] + 4096 * number,
        }
    return {name: np.concatenate([each[name] for each in by_thing]) for name in by_thing[0]}

"""The field measure: an ensemble that grades each thing's probes by all of its cues."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Self

import numpy as np
from scipy.special import expit, logit

from ...arrays import Floats, Ints
from ...geometry.appearance import CUES, LOOKS
from ...geometry.surface import Surface
from ...jobs.progress import SILENT, Progress
from ...labels.pairs import Pairs
from ...parallel import at_once, in_parallel
from ..probed import Probed, ProbedMeasure, ProbeScores
from . import network, regions
from .analysis import Analysis, Thing, analyse
from .inputs import SCALES, Inputs, inputs_of, rows_of, without
from .network import RANKER, TOP_GRADE
from .passes import Pass, sources_of

_SMOOTHING_ROUNDS = 4
# The networks are too sure of shapes unlike theirs. At this, nearly all maps with a mean confidence of 0.8 are good.
_TEMPERATURE = 2.9


class FieldMeasure(ProbedMeasure):
    kind, version = "field", 2
    weight_shapes = {
        **SCALES,
        "absolute": (1,),  # 1 if it has learned from grades; pairs alone give only an order
        **network.layer_shapes(network.LAYERS),
        **{RANKER + name: shape for name, shape in network.layer_shapes(network.RANKER_LAYERS, -1).items()},
    }

    @classmethod
    def analyse(cls, surface: Surface, progress: Progress = SILENT) -> Analysis:
        return analyse(surface, progress)

    def at_probes(self, analysis: Analysis) -> ProbeScores:
        *judged, states = zip(*in_parallel(partial(self._judged, cues=analysis.cues), analysis.things), strict=True)
        chances, ranks, cues = map(np.concatenate, judged)
        chances, ranks = (
            regions.alike_on_twins(each, analysis.cloud.probes, analysis.twins) for each in (chances, ranks)
        )
        chances = chances.clip(1e-6, 1 - 1e-6)
        grades = network.mean_grade(chances)
        if self.absolute:
            ends = np.cumsum([len(thing.slots) for thing in analysis.things])[:-1]
            levels, ranks = regions.grades_from(chances, analysis.twins), ranks[:, 0] + grades
            grades = np.concatenate([*map(_finished, analysis.things, np.split(levels, ends), np.split(ranks, ends))])
        confidence = expit(logit(chances.max(axis=1)) / _TEMPERATURE)
        return ProbeScores(
            grades / TOP_GRADE, confidence, cues, embeddings=cache(lambda: self._embeddings(analysis, states))
        )

    def _embeddings(self, analysis: Analysis, states: Sequence[Floats]) -> Floats:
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
            by_thing = [inputs_of(before.weights, thing, cues) for thing in things]
            # The probe that counts most at an end stands for it.
            probes = example.nearest[np.arange(len(example.nearest)), example.weights.argmax(axis=1)]
            # Pairs say nothing of the scale, so the earlier chances stand in for grades, loosely held.
            earlier = np.concatenate(
                [each.chances(before.weights) for each in map(Pass, by_thing, map(sources_of, things))]
            )
            dataset.append(Example(_as_one(by_thing), earlier, ends=probes[own.points - firsts[shape]], same=own.same))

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

    def _judged(self, thing: Thing, cues: Sequence[str]) -> tuple[Floats, Floats, Ints, Floats]:
        """Its probes' (N, 5) chances of each grade, (N, 1) ranks, (N,) deciding cues' places in CUES, and states."""
        inputs, sources = inputs_of(self.weights, thing, cues), sources_of(thing)
        through = Pass(inputs, sources)
        states, others = at_once(
            lambda: through.states(self.weights),
            lambda: (through.ranks(self.weights), self._without_each_cue(rows_of(inputs, sources))),
        )
        own, (ranks, lacking) = through.chances(self.weights, states), others
        chances = regions.like_their_ground(own, thing.probes, thing.slots, sources)
        return (
            regions.evened(chances, thing.probes, thing.materials, sources, regions.CHANCES),
            regions.evened(ranks, thing.probes, thing.materials, sources, regions.RANKS),
            _deciding(thing, own[sources], lacking, sources),
            states,
        )

    def _without_each_cue(self, inputs: Inputs) -> dict[int, Floats]:
        """For each cue that is there, by its place in CUES: the chances if it were not."""
        every = np.arange(len(inputs[LOOKS]))
        return {
            number: Pass(without(inputs, cue), every).chances(self.weights)
            for number, cue in enumerate(CUES)
            if inputs[cue].any()
        }


def _deciding(thing: Thing, chances: Floats, lacking: dict[int, Floats], sources: Ints) -> Ints:
    """In each segment, the cue without which its grade would lose most of its lead, going by the sources alone."""
    segments, lead = (
        np.unique(thing.probes.parts, return_inverse=True)[1],
        chances - chances.mean(axis=1, keepdims=True),
    )
    if not lacking:
        return 0 * segments
    losses = [np.bincount(segments[sources], ((chances - each) * lead).sum(axis=1)) for each in lacking.values()]
    return np.array([*lacking])[np.argmax(losses, axis=0)][segments]


def _finished(thing: Thing, levels: Floats, ranks: Floats) -> Floats:
    shaded = regions.shaded(levels, ranks, thing.probes)
    return regions.alike_in_a_mirror(shaded, thing.probes, thing.frame, thing.materials)


def _as_one(by_thing: list[Inputs]) -> Inputs:
    """A shape's things as one example, since a pair may join two. Only their widest context is then shared."""
    for number, inputs in enumerate(by_thing):
        inputs |= {
            "whole": np.repeat(inputs["whole"], len(inputs[LOOKS]), axis=0),
            "groups": inputs["groups"] + 4096 * number,
        }
    return {name: np.concatenate([each[name] for each in by_thing]) for name in by_thing[0]}

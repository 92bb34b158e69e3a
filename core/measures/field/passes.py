"""Running one thing's inputs through the networks, in numpy."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from ...arrays import Floats, Ints
from ...geometry.appearance import LOOKS
from . import network
from .analysis import Thing
from .inputs import Inputs, contexts, prior, probe_columns, rows_of
from .network import RANKER

_SOURCES = 256


class Pass:
    """One thing's inputs, ready to go through the graders or the rankers. All probes attend to the `sources`."""

    def __init__(self, inputs: Inputs, sources: Ints) -> None:
        order = np.r_[sources, np.setdiff1d(np.arange(len(inputs[LOOKS])), sources)]
        self._inputs, self._back, inputs = inputs, np.argsort(order), rows_of(inputs, order)
        nearby, *grouped = contexts(inputs, len(sources))
        self._given = (
            probe_columns(inputs)[None, None],
            inputs["whole"][None, None],
            [nearby, *map(_shortened, grouped)],
        )

    def states(self, weights: Mapping[str, Floats]) -> Floats:
        """(member, probe, WIDTH)"""
        return network.states(weights, *self._given)[:, 0, self._back]

    def chances(self, weights: Mapping[str, Floats], states: Floats | None = None) -> Floats:
        """(probe, 5): that each grade is right. `states` saves finding those again."""
        states = self.states(weights) if states is None else states
        return expit(network.log_odds(weights, states) + prior(self._inputs)).mean(axis=0)

    def ranks(self, weights: Mapping[str, Floats]) -> Floats:
        """(probe, 1): the rankers' mean score. A measure that has learned only from an artist's pairs has none."""
        rankers = {name: weights[RANKER + name] for name in network.layer_shapes(network.RANKER_LAYERS)}
        if not len(rankers["out.bias"]):
            return np.zeros((len(self._back), 1), np.float32)
        return network.rank_score(rankers, self.states(rankers)).mean(axis=0)[:, None]


class _RepeatedRows:
    """A matrix of few distinct rows, which are all that a product with it has to work out."""

    def __init__(self, matrix: Floats, firsts: Ints, rows: Ints) -> None:
        self.shape, self._distinct, self._rows = matrix.shape, matrix[firsts], rows

    def __matmul__(self, other: Floats) -> Floats:
        return (self._distinct @ other).take(self._rows, axis=-2)


def _shortened(attention: Floats) -> Floats | _RepeatedRows:
    """All probes of a loose part attend alike to it, and all of a plain material to that."""
    keys = attention.view(np.uint32) @ np.random.default_rng(0).integers(
        2**63, size=attention.shape[1], dtype=np.uint64
    )
    _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
    return _RepeatedRows(attention, firsts, rows) if 2 * len(firsts) < len(rows) else attention


def sources_of(thing: Thing) -> Ints:
    """The probes that all others attend to: an even selection, and one from each segment."""
    even = np.linspace(0, len(thing.slots) - 1, _SOURCES).astype(int)
    return np.union1d(even, np.unique(thing.probes.parts, return_index=True)[1])

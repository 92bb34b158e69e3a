"""The field's networks. Written once for numpy, which paints, and torch, which trains.

Several members are run together, so every weight has the member as its first axis. Activations are
(member, shape, probe, channel), and scores are in grades: 0 is rigid and 4 a pillow.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...arrays import Floats
from .analysis import FEATURE_COUNT

MEMBERS, WIDTH, BLOCKS = 8, 64, 2
# The first members learn how soft things are. The others learn only what is softer, from shapes where something is.
ALL, SCALE_MEMBERS, ORDER_MEMBERS = slice(MEMBERS), slice(5), slice(5, MEMBERS)
TOP_GRADE = 4
CONTEXTS = ("nearby", "part", "shape")
_NEARBY = 0.15  # in shape radii

# By name, each layer's inputs and outputs.
LAYERS = {
    "in": (FEATURE_COUNT, WIDTH),
    **{f"{block}.{name}": (WIDTH, WIDTH) for block in range(BLOCKS) for name in ("own", *CONTEXTS, "mix")},
    "out": (WIDTH, 1),
}
# These judge from a summary of a shape's features whether it is like those that were learned from.
FAMILIARITY_LAYERS = {"familiar.in": (2 * FEATURE_COUNT, WIDTH), "familiar.out": (WIDTH, 1)}


def layer_shapes(layers: Mapping[str, tuple[int, int]]) -> dict[str, tuple[int, ...]]:
    """The shape of each layer's weight and bias, by name."""
    return {
        f"{name}.{role}": (MEMBERS, rows, outputs)
        for name, (inputs, outputs) in layers.items()
        for role, rows in (("weight", inputs), ("bias", 1))
    }


def standardised(weights: Mapping[str, Floats], features: Floats) -> Floats:
    """The features as z-scores, clipped to 5."""
    return ((features - weights["mean"]) / weights["spread"]).clip(-5, 5)


def contexts(positions: Floats, normals: Floats, parts: Floats, shares: Floats, sources: int) -> list[Floats]:
    """For each of CONTEXTS, the (..., N or 1, sources) attention of each probe to the first `sources` probes."""
    there, facing = positions[..., :sources, :].swapaxes(-1, -2), normals[..., :sources, :].swapaxes(-1, -2)
    squared = (positions**2).sum(-1, keepdims=True) + (there**2).sum(-2, keepdims=True) - 2 * positions @ there
    shape = shares[..., None, :sources]
    part = (parts[..., None] == parts[..., None, :sources]) * shape
    falloff = 1 / (1 + squared / np.float32(_NEARBY**2))
    nearby = part * (1 + 0.9 * normals @ facing) * falloff * falloff * falloff
    return [weights / (weights.sum(-1, keepdims=True) + 1e-12) for weights in (nearby, part, shape)]


def states(
    weights: Mapping[str, Any], features: Any, attention: list[Any], drop: Callable[[Any], Any] = lambda x: x
) -> Any:
    """(member, shape, probe, WIDTH): the last hidden layer, from standardised features and their `contexts`."""
    state = _layer(weights, "in", features).clip(min=0)
    for block in range(BLOCKS):
        own = drop(state)
        total, sources = _layer(weights, f"{block}.own", own), own[..., : attention[0].shape[-1], :]
        for name, context in zip(CONTEXTS, attention, strict=True):
            total = total + context @ _layer(weights, f"{block}.{name}", sources)
        state = state + _layer(weights, f"{block}.mix", total.clip(min=0))
    return state.clip(min=0)


def grades(weights: Mapping[str, Any], states: Any) -> Any:
    """(member, shape, probe): the scores in grades, from the `states`."""
    return _layer(weights, "out", states)[..., 0]


def summary(features: Floats) -> Floats:
    """(2 x FEATURE_COUNT,): each feature's mean and then its deviation over a shape's probes."""
    return np.concatenate([features.mean(axis=0), features.std(axis=0)])


def familiarity(weights: Mapping[str, Any], summaries: Any) -> Any:
    """(member, shape) log odds that a shape is in distribution, from (1, shape, 2 x FEATURE_COUNT) summaries."""
    return _layer(weights, "familiar.out", _layer(weights, "familiar.in", summaries).clip(min=0))[..., 0]


def _layer(weights: Mapping[str, Any], name: str, inputs: Any) -> Any:
    outputs = inputs.reshape(len(inputs), -1, inputs.shape[-1]) @ weights[f"{name}.weight"] + weights[f"{name}.bias"]
    return outputs.reshape(len(outputs), *inputs.shape[1:-1], -1)

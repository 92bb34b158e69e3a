"""The field's networks. Written once for numpy, which paints, and torch, which trains.

Several members are run together, so every weight has the member as its first axis. Activations are
(member, thing, probe, channel). Grades run from 0, rigid, to 4, a pillow.

The graders say which grades would be right. The rankers are the papers' kind of measure: they learn from pairs alone,
and say only which of two places is softer.
"""

from collections.abc import Callable, Mapping
from typing import Any

from .inputs import PROBE_COLUMNS, WHOLE_COMPONENTS

GRADERS, RANKERS, WIDTH, BLOCKS = 6, 3, 64, 2
TOP_GRADE = 4
CONTEXTS = "nearby", "part", "material", "thing"

# By name, each layer's inputs and outputs.
LAYERS = {
    "in": (PROBE_COLUMNS, WIDTH),
    "whole": (WHOLE_COMPONENTS, WIDTH),
    **{f"{block}.{name}": (WIDTH, WIDTH) for block in range(BLOCKS) for name in ("own", *CONTEXTS, "mix")},
    "out": (WIDTH, TOP_GRADE + 1),
}
RANKER_LAYERS = {**LAYERS, "out": (WIDTH, 1)}
# In a measure's weights, the rankers' names start with this.
RANKER = "ranker."


def layer_shapes(layers: Mapping[str, tuple[int, int]], members: int = GRADERS) -> dict[str, tuple[int, ...]]:
    """The shape of each layer's weight and bias, by name."""
    return {
        f"{name}.{role}": (members, rows, outputs)
        for name, (inputs, outputs) in layers.items()
        for role, rows in (("weight", inputs), ("bias", 1))
    }


def states(
    weights: Mapping[str, Any], columns: Any, whole: Any, attention: list[Any], drop: Callable[[Any], Any] = lambda x: x
) -> Any:
    """(member, thing, probe, WIDTH): the last hidden layer."""
    state = (layer(weights, "in", columns) + layer(weights, "whole", whole)).clip(min=0)
    return blocks(weights, state, dict(zip(CONTEXTS, attention, strict=True)), drop)


def blocks(weights: Mapping[str, Any], state: Any, attention: Mapping[str, Any], drop: Callable[[Any], Any]) -> Any:
    """Residual blocks in which each probe hears the first few, by each context's attention."""
    for block in range(BLOCKS):
        own = drop(state)
        total = layer(weights, f"{block}.own", own)
        for name, context in attention.items():
            total += context @ layer(weights, f"{block}.{name}", own[..., : context.shape[-1], :])
        state = state + layer(weights, f"{block}.mix", total.clip(min=0))
    return state.clip(min=0)


def log_odds(weights: Mapping[str, Any], states: Any) -> Any:
    """(member, thing, probe, 5): for each grade, that it would be right. Two or three may be."""
    return layer(weights, "out", states)


def rank_score(weights: Mapping[str, Any], states: Any) -> Any:
    """(member, thing, probe): of a ranker. Only its differences within a thing mean anything."""
    return layer(weights, "out", states)[..., 0]


def mean_grade(chances: Any) -> Any:
    """The mean of the grades, weighted by (..., 5) chances."""
    return sum(grade * chances[..., grade] for grade in range(1, TOP_GRADE + 1)) / (chances.sum(-1) + 1e-12)


def layer(weights: Mapping[str, Any], name: str, inputs: Any) -> Any:
    outputs = inputs.reshape(len(inputs), -1, inputs.shape[-1]) @ weights[f"{name}.weight"]
    outputs += weights[f"{name}.bias"]
    return outputs.reshape(len(outputs), *inputs.shape[1:-1], -1)

"""Training the field's networks with torch, on a GPU if there is one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...arrays import Bools, Floats, Ints
from ...jobs.progress import Progress
from ..rank_svm import residuals
from . import network
from .analysis import Thing
from .augmenting import augmented
from .inputs import Inputs, contexts, fit_scales, prior, probe_columns, rows_of
from .network import MEMBERS

# What a step takes from each thing: probes at random, which the others attend to, and then the ends of some pairs.
SOURCES, PAIRS = 48, 24

_DEVICE = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
_CHANNELS_DROPPED = 0.1

Weights = dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Example:
    """What the field learns from one thing: its inputs, its grades and any pairs."""

    inputs: Inputs
    grades: Floats  # (N, 5): the chance that each grade is right at each probe; 1 for all where that is not known
    weight: float = 1.0  # how often it is drawn
    ends: Ints = field(default_factory=lambda: np.empty((0, 2), int))  # each pair's softer and harder probe
    same: Bools = field(default_factory=lambda: np.empty(0, bool))


@dataclass(frozen=True)
class Schedule:
    """The hyperparameters of one run."""

    steps: int
    things_a_step: int = 32
    learning_rate: float = 5e-3
    weight_decay: float = 0.1
    # How much the grades count: for themselves, and as ordered pairs.
    grade_weight: float = 1.0
    order_weight: float = 0.1
    # From grades, with changed copies; or else tuning a whole measure, prior and all, to an artist's pairs.
    pretrains: bool = True


def initial_weights(things: Sequence[Thing], members: int = MEMBERS) -> Weights:
    """Random weights, and the scales of these things' inputs."""
    random, weights = np.random.default_rng(0), fit_scales(things)
    for name, shape in network.layer_shapes(network.LAYERS, members).items():
        inputs = network.LAYERS[name.rpartition(".")[0]][0]
        if name.split(".")[1] in ("own", *network.CONTEXTS):  # These layers' outputs are summed.
            inputs *= 3
        weights[name] = (random.uniform(-1, 1, shape) / np.sqrt(inputs)).astype(np.float32)
    return {**weights, "absolute": np.zeros(1, np.float32)}


def fit(weights: Weights, examples: Sequence[Example], schedule: Schedule, progress: Progress) -> Weights:
    """The weights after training on the examples, going on from `weights`. Each member sees its own batches."""
    torch.manual_seed(0)
    random, members = np.random.default_rng(0), len(weights["out.bias"])
    chances = np.array([each.weight for each in examples]) / sum(each.weight for each in examples)
    with_pairs = any(len(each.same) for each in examples)
    parameters = {name: _tensor(weights[name].copy()).requires_grad_() for name in network.layer_shapes(network.LAYERS)}
    optimiser = torch.optim.AdamW(parameters.values(), weight_decay=schedule.weight_decay, fused=_DEVICE != "mps")
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, schedule.learning_rate, schedule.steps, pct_start=0.15)
    for step in range(schedule.steps):
        chosen = random.choice(len(examples), members * schedule.things_a_step, p=chances)
        samples = [_sample(examples[index], with_pairs, random) for index in chosen]
        batch = {name: np.array([each[name] for each in samples]).astype(np.float32) for name in samples[0]}
        batch = augmented(batch, random) if schedule.pretrains else batch
        batch = {name: array.reshape(members, -1, *array.shape[1:]) for name, array in batch.items()}
        optimiser.zero_grad()
        (members * _loss(parameters, batch, schedule)).backward()
        torch.nn.utils.clip_grad_norm_(parameters.values(), members**0.5)
        optimiser.step()
        rates.step()
        progress.report(step / schedule.steps)
    return {**weights, **{name: tensor.detach().cpu().numpy() for name, tensor in parameters.items()}}


def _sample(example: Example, with_pairs: bool, random: np.random.Generator) -> Inputs:
    chosen, counts = random.integers(len(example.grades), size=SOURCES + 2 * PAIRS * with_pairs), np.zeros((PAIRS, 2))
    if len(example.same):
        pairs = random.integers(len(example.same), size=PAIRS)
        chosen[SOURCES:], counts = example.ends[pairs].ravel(), np.c_[~example.same[pairs], example.same[pairs]]
    rows = rows_of(example.inputs, chosen)
    return {**rows, "grades": example.grades[chosen], **({"pairs": counts} if with_pairs else {})}


def _loss(parameters: Mapping[str, Tensor], batch: Inputs, schedule: Schedule) -> Tensor:
    attention = [*map(_tensor, contexts(batch, SOURCES))]
    states = network.states(parameters, _tensor(probe_columns(batch)), _tensor(batch["whole"]), attention, _dropout)
    odds, right = network.log_odds(parameters, states), _tensor(batch["grades"])
    odds = odds if schedule.pretrains else odds + _tensor(prior(batch))
    known = right.sum(-1, keepdim=True) < 4.5
    loss = schedule.grade_weight * (binary_cross_entropy_with_logits(odds, right, reduction="none") * known).mean()
    grades = network.mean_grade(odds.sigmoid())
    if schedule.order_weight:
        loss = loss + schedule.order_weight * _order_loss(grades, batch["grades"])
    if "pairs" in batch:
        ordered, same = _tensor(batch["pairs"]).unbind(-1)
        gaps = grades[..., SOURCES::2] - grades[..., SOURCES + 1 :: 2]
        # The paper's loss. "Same" pairs are few, and count twice.
        loss = loss + (residuals(gaps, same > 0).square() * (ordered + 2 * same)).mean()
    return loss


def _order_loss(grades: Tensor, right: Floats) -> Tensor:
    """The RankSVM loss, on the pairs of probes that their grades put in order."""
    low, high = right.argmax(axis=-1), network.TOP_GRADE - right[..., ::-1].argmax(axis=-1)
    ordered = _tensor(low[..., None] > high[..., None, :])
    short = (1 - grades[..., None] + grades[..., None, :]).clip(min=0)
    return ((short.square() * ordered).sum((-1, -2)) / (ordered.sum((-1, -2)) + 20)).mean()


def _dropout(values: Tensor) -> Tensor:
    """Zero some channels, the same ones for all probes of a thing."""
    return values * ((torch.rand_like(values[:, :, :1]) > _CHANNELS_DROPPED) / (1 - _CHANNELS_DROPPED))


def _tensor(array: np.ndarray) -> Tensor:
    return torch.as_tensor(array, dtype=torch.float32, device=_DEVICE)

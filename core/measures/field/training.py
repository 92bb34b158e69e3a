"""Training the field's networks with torch, on a GPU if there is one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from ...arrays import Bools, Floats, Ints
from ...jobs.progress import Progress
from ..rank_svm import residuals
from . import network
from .analysis import Analysis
from .network import MEMBERS, TOP_GRADE, standardised

# What a step takes from each shape: probes at random, which the others attend to, and then the ends of some pairs.
SOURCES, PAIRS = 96, 24

_DEVICE = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
# With so few shapes, hiding and shifting whole features for a whole shape is what keeps it from memorising them.
_FEATURES_DROPPED, _FEATURE_NOISE, _CHANNELS_DROPPED = 0.2, 0.3, 0.1
_PULL_TO_MIDDLE = 0.1
_COMPARED_BY_GRADE = 48

Weights = dict[str, Floats]


@dataclass(frozen=True, eq=False)
class TrainingShape:
    """What the field learns from one shape: its probes, its pairs and, if known, its grades."""

    analysis: Analysis
    nearest: Ints  # (P, 2, K): the probes around each pair's softer and harder end
    weights: Floats  # (P, 2, K)
    same: Bools  # (P,)
    grades: Floats  # (N, 2): the lowest and highest grade that each probe may have


def sample_batch(dataset: Sequence[TrainingShape], random: np.random.Generator) -> dict[str, np.ndarray]:
    """Some probes and pairs of each shape, as arrays by name whose first axis is the shape."""
    samples = [_sample(item, random) for item in dataset]
    return {name: np.array([sample[name] for sample in samples], np.float32) for name in samples[0]}


def _sample(item: TrainingShape, random: np.random.Generator) -> dict[str, np.ndarray]:
    probes = item.analysis.probes
    chosen = random.integers(len(probes.parts), size=SOURCES + 2 * PAIRS)
    same = np.zeros(PAIRS, bool)
    if len(item.same):
        pairs = random.integers(len(item.same), size=PAIRS)
        # An end's score is a blend of probes; one of them, drawn by its weight, stands for it.
        drawn = (item.weights[pairs].cumsum(axis=2) < 0.999 * random.random((PAIRS, 2, 1))).sum(axis=2, keepdims=True)
        chosen[SOURCES:], same = np.take_along_axis(item.nearest[pairs], drawn, 2).ravel(), item.same[pairs]
    return {
        "features": item.analysis.features[chosen],
        "positions": probes.positions[chosen],
        "normals": probes.normals[chosen],
        "parts": probes.parts[chosen],
        "shares": probes.shares[chosen],
        "grades": item.grades[chosen],
        "same": same,
        "has_pairs": np.array([len(item.same) > 0]),
    }


@dataclass(frozen=True)
class Schedule:
    """The hyperparameters of one run, and the members of the ensemble that it trains."""

    steps: int
    shapes_a_step: int = 8
    learning_rate: float = 4e-3
    weight_decay: float = 0.05
    # How much the grades count beside the pairs: for the scale, and as further ordered pairs.
    scale_weight: float = 1.0
    order_weight: float = 1.0
    members: slice = field(default_factory=lambda: network.ALL)

    @property
    def member_count(self) -> int:
        return len(range(MEMBERS)[self.members])


def initial_weights(features: Sequence[Floats]) -> Weights:
    """Random weights, and the mean and spread that standardise these shapes' features."""
    random, sample = np.random.default_rng(0), np.concatenate([each[::8] for each in features])
    layers = {**network.LAYERS, **network.FAMILIARITY_LAYERS}
    weights: Weights = {"mean": sample.mean(axis=0), "spread": np.maximum(sample.std(axis=0), 0.02)}
    for name, shape in network.layer_shapes(layers).items():
        inputs = layers[name.rpartition(".")[0]][0]
        if name.split(".")[1] in ("own", *network.CONTEXTS):  # These layers' outputs are summed.
            inputs *= 3
        weights[name] = (random.uniform(-1, 1, shape) / np.sqrt(inputs)).astype(np.float32)
    # Until it is taught otherwise, every shape is familiar.
    weights["familiar.out.weight"] *= 0
    weights["familiar.out.bias"] += 4
    return {**weights, "absolute": np.zeros(1, np.float32)}


def fit_softness(weights: Weights, dataset: Sequence[TrainingShape], schedule: Schedule, progress: Progress) -> Weights:
    """The weights after training on the dataset's pairs and grades, going on from `weights`."""
    random = np.random.default_rng(0)

    def loss(parameters: Mapping[str, Tensor]) -> Tensor:
        chosen = random.integers(len(dataset), size=schedule.member_count * schedule.shapes_a_step)
        arrays = sample_batch([dataset[index] for index in chosen], random)
        arrays = {name: array.reshape(schedule.member_count, -1, *array.shape[1:]) for name, array in arrays.items()}
        attention = network.contexts(arrays["positions"], arrays["normals"], arrays["parts"], arrays["shares"], SOURCES)
        features = _tensor(standardised(weights, arrays["features"]))
        features = _dropout(features + _FEATURE_NOISE * torch.randn_like(features[:, :, :1]), _FEATURES_DROPPED)
        states = network.states(
            parameters, features, [*map(_tensor, attention)], lambda x: _dropout(x, _CHANNELS_DROPPED)
        )
        scores = network.grades(parameters, states)

        gaps = scores[..., SOURCES::2] - scores[..., SOURCES + 1 :: 2]
        counts = _tensor(arrays["has_pairs"] * (1 + arrays["same"]))  # "Same" pairs are few, and count twice.
        by_pairs = (residuals(gaps, _tensor(arrays["same"]) > 0).square() * counts).mean()
        low, high = _tensor(arrays["grades"]).unbind(-1)
        by_grades = schedule.scale_weight * _scale_loss(scores, low, high)
        return by_pairs + by_grades + schedule.order_weight * _order_loss(scores, low, high)

    return _optimise(weights, network.LAYERS, loss, schedule, progress)


def fit_familiarity(
    weights: Weights, known: Sequence[Floats], outliers: Sequence[Floats], progress: Progress
) -> Weights:
    """The weights after training the out-of-distribution detector, on the (N, FEATURE_COUNT) features of each shape."""
    summaries = _tensor(np.array([[network.summary(standardised(weights, each)) for each in [*known, *outliers]]]))
    is_known = _tensor(np.r_[np.ones(len(known)), np.zeros(len(outliers))]).expand(MEMBERS, -1)
    balance = _tensor(np.array(len(outliers) / len(known)))

    def loss(parameters: Mapping[str, Tensor]) -> Tensor:
        odds = network.familiarity(parameters, summaries + _FEATURE_NOISE * torch.randn_like(summaries))
        return binary_cross_entropy_with_logits(odds, 0.02 + 0.96 * is_known, pos_weight=balance)

    return _optimise(weights, network.FAMILIARITY_LAYERS, loss, Schedule(steps=400), progress)


def _scale_loss(scores: Tensor, low: Tensor, high: Tensor) -> Tensor:
    outside = smooth_l1_loss(scores, scores.detach().clamp(low, high), reduction="none", beta=0.5)
    off_middle = smooth_l1_loss(scores, (low + high) / 2, reduction="none", beta=0.5)
    return ((outside + _PULL_TO_MIDDLE * off_middle) * (high - low < TOP_GRADE)).mean()


def _order_loss(scores: Tensor, low: Tensor, high: Tensor) -> Tensor:
    """The RankSVM loss again, on the pairs of probes that their grades put in order."""
    ordered = (low[..., None] > high[..., None, :_COMPARED_BY_GRADE]).float()
    short = (1 - scores[..., None] + scores[..., None, :_COMPARED_BY_GRADE]).clip(min=0)
    return ((short.square() * ordered).sum((-1, -2)) / (ordered.sum((-1, -2)) + 20)).mean()


def _optimise(
    weights: Weights,
    layers: Mapping[str, tuple[int, int]],
    loss: Callable[[Mapping[str, Tensor]], Tensor],
    schedule: Schedule,
    progress: Progress,
) -> Weights:
    torch.manual_seed(0)
    parameters = {
        name: _tensor(weights[name][schedule.members].copy()).requires_grad_() for name in network.layer_shapes(layers)
    }
    optimiser = torch.optim.AdamW(parameters.values(), weight_decay=schedule.weight_decay)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, schedule.learning_rate, schedule.steps, pct_start=0.15)
    for step in range(schedule.steps):
        optimiser.zero_grad()
        (schedule.member_count * loss(parameters)).backward()
        torch.nn.utils.clip_grad_norm_(parameters.values(), schedule.member_count**0.5)
        optimiser.step()
        rates.step()
        progress.report(step / schedule.steps)
    learned = {name: array.copy() for name, array in weights.items()}
    for name, tensor in parameters.items():
        learned[name][schedule.members] = tensor.detach().cpu().numpy()
    return learned


def _dropout(values: Tensor, share: float) -> Tensor:
    """Zero some channels, the same ones for all probes of a shape."""
    return values * ((torch.rand_like(values[:, :, :1]) > share) / (1 - share))


def _tensor(array: np.ndarray) -> Tensor:
    return torch.as_tensor(array, dtype=torch.float32, device=_DEVICE)

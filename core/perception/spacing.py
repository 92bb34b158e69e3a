"""Choosing the levels that look evenly spaced, while making and measuring only a few."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Ints
from ..errors import SoftnessError

# A search ends when its steps differ by this share: a little more with each round, as those cost time.
_EVEN_ENOUGH, _ROUNDS_A_STEP = 0.01, 4
# What is expected of a distance's log: its slopes by the two features, and how far it may bend from those.
_SLOPES, _SLOPE_SPREAD = np.array([1, 0.5]), 0.3
_POWER, _STEADY = 1.2, 1.0
_BEND, _REACH, _NOISE = 0.4, 1.0, 0.02


def search_evenly_spaced(sizes: Ints, steps: int, distance: Callable[[int, int], float]) -> list[int]:
    """What `evenly_spaced` gives for levels of those falling sizes.

    Each round measures the best path by what is known, and a Gaussian process then guesses the rest again. `distance`
    is asked for a heavier and a lighter level, and must be above 0.
    """
    lightness, known, tried = np.log(sizes[0] / sizes), dict[tuple[int, int], float](), list[list[int]]()

    def along(path: list[int]) -> list[float]:
        return [known[pair] for pair in pairwise(path)]

    for rounds in range(1, _ROUNDS_A_STEP * steps):
        if (path := evenly_spaced(_guessed(lightness, known), steps)) in tried:
            break
        pairs = {*pairwise(path), *((0, each) for each in path[1:])}
        known |= {pair: distance(*pair) for pair in sorted(pairs - {*known})}
        tried.append(path)
        if min(_unevenness(along(each)) for each in tried) < _EVEN_ENOUGH * (1 + 3 * rounds / steps):
            break
    return min(tried, key=lambda path: _unevenness(along(path)))


def evenly_spaced(distances: Floats, steps: int) -> list[int]:
    """The levels from the first to the last, in that many steps, whose distances are as equal as they can be."""
    count = len(distances)
    if count <= steps:
        raise SoftnessError(f"The mesh is too light already: it has only {count - 1} lighter forms, not {steps}")
    forward = np.triu(np.ones((count, count), bool), 1)
    paths = []
    # For each guess at the step, the path of least squared error is found one step at a time.
    for guess in np.geomspace(max(np.diag(distances, 1).min(), 1e-12), max(distances.max(), 1e-12), 100):
        costs = np.where(forward, (distances - guess) ** 2, np.inf)
        best, came_from = costs[0], []
        for _ in range(steps - 1):
            came_from.append((best[:, None] + costs).argmin(axis=0))
            best = (best[:, None] + costs).min(axis=0)
        path = [count - 1]
        for previous in reversed(came_from):
            path.append(int(previous[path[-1]]))
        paths.append([0, *reversed(path)])
    return min(paths, key=lambda path: _unevenness(distances[path[:-1], path[1:]].tolist()))


def _unevenness(steps: list[float]) -> float:
    return float(np.std(steps) / max(float(np.mean(steps)), 1e-30))


def _guessed(lightness: Floats, known: dict[tuple[int, int], float]) -> Floats:
    """(N, N) distances, above the diagonal."""

    # How far each level is from the first: a power of its lightness, bent to go through those that are known.
    far, measured = lightness**_POWER, sorted(lighter for heavier, lighter in known if not heavier)
    if measured:
        ratios = np.log([known[0, each] for each in measured] / far[measured])
        far = np.maximum.accumulate(far * np.exp(np.interp(lightness, lightness[measured], ratios)))
        far += _STEADY * far * lightness  # Levels go on changing where they get no further from the first.

    def features(heavier: Ints, lighter: Ints) -> Floats:
        return np.c_[np.log(far[lighter]), np.log(1.01 - far[heavier] / far[lighter])]

    def kernel(first: Floats, second: Floats) -> Floats:
        squares = ((first[:, None] - second) ** 2).sum(axis=2)
        return 1e2 + _SLOPE_SPREAD**2 * first @ second.T + _BEND**2 * np.exp(-squares / (2 * _REACH**2))

    every, distances = np.triu_indices(len(lightness), 1), np.zeros((len(lightness),) * 2)
    logs = (wanted := features(*every)) @ _SLOPES
    if known:
        given = features(*np.transpose([*known]))
        surprise = np.log([*known.values()]) - given @ _SLOPES
        logs += kernel(wanted, given) @ np.linalg.solve(kernel(given, given) + _NOISE**2 * np.eye(len(given)), surprise)
    distances[every] = np.exp(logs)
    for pair, value in known.items():
        distances[pair] = value
    return distances

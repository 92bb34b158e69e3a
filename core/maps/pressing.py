"""A dent under a finger. It shows a map's values, and is no simulation."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats

# As shares of the shape's diagonal, where it is softest.
_RADIUS, _DEPTH = 0.13, 0.055
_EDGES_ACROSS = 24
_SINK_SECONDS, _FADE_SECONDS, _BOUNCES_A_SECOND = 0.12, 0.16, 3.0
SETTLED_SECONDS = 5 * _FADE_SECONDS


@dataclass(frozen=True, eq=False)
class Dent:
    """A surface split into the triangles that a press moves and those that it does not.

    Triangles are (T, 3, 4): each corner's position and softness.
    """

    still: Floats
    moving: Floats
    push: Floats  # (T, 3, 3): where the moving corners go at full depth

    @classmethod
    def at(cls, triangles: Floats, centre: Floats, normal: Floats, diagonal: float) -> "Dent":
        """The dent of a finger at `centre`, against `normal`. The softer it is there, the wider and deeper."""
        triangles = _refined(triangles, centre, _RADIUS * diagonal)
        corners = triangles.reshape(-1, 4)
        softness = corners[np.square(corners[:, :3] - centre).sum(axis=1).argmin(), 3]
        radius = _RADIUS * diagonal * (0.5 + 0.5 * softness)
        nearness = (1 - np.square((triangles[..., :3] - centre) / radius).sum(axis=2)).clip(min=0)
        moves = nearness.any(axis=1)
        # A rigid frame beside the finger stays where it is.
        depths = _DEPTH * diagonal * np.minimum(triangles[moves, :, 3], softness) * nearness[moves] ** 3
        return cls(triangles[~moves], triangles[moves], -depths[..., None] * normal)

    def pressed(self, amount: float) -> Floats:
        """(T, 3, 3): the moving corners at that share of the full depth."""
        return self.moving[..., :3] + amount * self.push


def press_amount(held: float, released: float | None) -> float:
    """The share of a dent's full depth, from the seconds that it was held and that have passed since."""
    sunk = 1 - math.exp(-held / _SINK_SECONDS)
    if released is None:
        return sunk
    return sunk * math.exp(-released / _FADE_SECONDS) * math.cos(2 * math.pi * _BOUNCES_A_SECOND * released)


def _refined(triangles: Floats, centre: Floats, radius: float) -> Floats:
    """A coarse cushion has no vertex where it is pressed. Both faces of an edge split it alike, so none cracks."""
    done = []
    while len(triangles):
        starts, ends = triangles[..., :3], np.roll(triangles[..., :3], -1, axis=1)
        lengths = np.linalg.norm(ends - starts, axis=2)
        away = np.linalg.norm((starts + ends) / 2 - centre, axis=2) - radius
        lengths[(lengths < 2 * radius / _EDGES_ACROSS) | (away > lengths / 2)] = 0
        splits = lengths.any(axis=1)
        done.append(triangles[~splits])
        order = (lengths[splits].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles[splits], order[..., None], axis=1).transpose(1, 0, 2)
        triangles = np.concatenate([np.stack([a, (a + b) / 2, c], axis=1), np.stack([(a + b) / 2, b, c], axis=1)])
    return np.concatenate(done)

"""A change to a map that is being made, as a softness and a weight at each vertex that is shown."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..geometry.surface import Surface
from ..maps.corrections import laid_over, smoothed

BRUSHES = {
    "soften": "Make it up to a grade softer with each stroke",
    "firm": "Make it up to a grade firmer with each stroke",
    "smooth": "Even it out",
    "erase": "Give it back to the measure",
}
_GRADE = 0.25


@dataclass(frozen=True, eq=False)
class Links:
    """Between a shape's shown vertices and its meshes' own, each numbered through all parts."""

    own_of_shown: Ints
    shown_of_own: Ints


@dataclass(frozen=True, eq=False)
class Stroke:
    weights: Floats  # (V,)
    softness: Floats | None  # (V,); None to erase

    @classmethod
    def starting(cls, brush: str, softness: Floats) -> "Stroke":
        """One of BRUSHES on a map, before its first dab."""
        step = {"soften": _GRADE, "firm": -_GRADE}.get(brush, 0)
        return cls(np.zeros(len(softness)), None if brush == "erase" else (softness + step).clip(0, 1))

    def dab(self, places: Floats, start: Floats, end: Floats, radius: float, strength: float) -> Ints:
        """Draw along a line, with a smooth falloff. Going over a place again adds nothing. Returns the vertices."""
        along, offsets = end - start, places - start
        shares = (offsets @ along / max(along @ along, 1e-30)).clip(0, 1)
        inward = 1 - np.linalg.norm(offsets - shares[:, None] * along, axis=1) / radius
        inward = inward[touched := np.flatnonzero(inward > 0)]
        self.weights[touched] = np.maximum(self.weights[touched], strength * inward**2 * (3 - 2 * inward))
        return touched

    def smooth(self, places: Floats, before: Floats, touched: Ints, radius: float) -> None:
        """Aim the touched vertices at the mean of the map around them."""
        if len(touched) and self.softness is not None:
            low, high = places[touched].min(axis=0) - radius, places[touched].max(axis=0) + radius
            near = np.flatnonzero(((low <= places) & (places <= high)).all(axis=1))
            around = Surface(places[near], np.empty((0, 3), int))
            self.softness[touched] = smoothed(around, before[near], np.searchsorted(near, touched), radius / 2)

    def on_meshes(self, links: Links) -> "Stroke":
        """At the meshes' own vertices. Each takes after its most heavily drawn copy, so a Mirror's half counts too."""
        drawn, sources = np.flatnonzero(self.weights), links.shown_of_own.copy()
        drawn = drawn[np.argsort(self.weights[drawn], kind="stable")]
        sources[links.own_of_shown[drawn]] = drawn
        return self.taken(sources)

    def taken(self, vertices: Ints | slice) -> "Stroke":
        return Stroke(self.weights[vertices], None if self.softness is None else self.softness[vertices])

    def shown_over(self, softness: Floats, measured: Floats) -> Floats:
        """The map with the stroke on it. Erasing goes towards what was `measured`."""
        return softness + self.weights * ((measured if self.softness is None else self.softness) - softness)

    def laid_on(self, corrections: Floats | None) -> Floats | None:
        """(V, 2) corrections with the stroke on them."""
        if self.softness is None:
            return None if corrections is None else corrections * (1 - self.weights[:, None])
        return laid_over(np.c_[self.weights * self.softness, self.weights], corrections)

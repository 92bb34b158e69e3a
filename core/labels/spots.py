"""Where on a mesh one end of a label lies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..geometry.surface import Surface

WHOLE = 255
Position = tuple[float, float, float]


class Anchor(NamedTuple):
    vertex: int
    share: int  # of WHOLE
    position: Position  # of the vertex, in the mesh's own space


@dataclass(frozen=True)
class Spot:
    """One vertex or, where the mesh has none at the spot, a blend of up to three. The nearest comes first."""

    anchors: tuple[Anchor, ...]

    @classmethod
    def at_vertex(cls, vertex: int, position: Floats) -> "Spot":
        return cls((Anchor(vertex, WHOLE, as_position(position)),))

    @property
    def vertex(self) -> int:
        return self.anchors[0].vertex

    @property
    def position(self) -> Floats:
        return np.sum([np.multiply(anchor.position, anchor.share / WHOLE) for anchor in self.anchors], axis=0)

    def among(self, vertices: Floats) -> Floats:
        """The spot's position if the mesh's vertices were these."""
        return np.sum([vertices[anchor.vertex] * (anchor.share / WHOLE) for anchor in self.anchors], axis=0)


class NearSpot(NamedTuple):
    spot: Spot
    distance: float  # from the position that was sought to the surface
    face_size: float  # the mean side of the face there; 0 at a vertex


def as_position(vector: Floats | Sequence[float]) -> Position:
    return float(vector[0]), float(vector[1]), float(vector[2])


def spot_of(positions: Floats, vertices: Ints, weights: Floats, snap: float) -> Spot:
    """A blend of three of a mesh's vertices, or the nearest alone if it is within `snap`."""
    corners = positions[vertices]
    reaches = np.linalg.norm(corners - weights @ corners, axis=1)
    order = np.argsort(reaches)
    shares = np.diff(np.rint(np.cumsum(weights[order]) * WHOLE), prepend=0) if reaches.min() > snap else [WHOLE]
    anchors = zip(vertices[order].tolist(), shares, corners[order], strict=False)
    return Spot(tuple(Anchor(vertex, int(share), as_position(corner)) for vertex, share, corner in anchors if share))


def spots_near(surface: Surface, positions: Floats, snap: float) -> list[NearSpot]:
    """The nearest spot to each position; a vertex, if one is within `snap` of that spot."""
    from ..geometry.nearest import Locator  # scipy: Blender imports this module at start-up.

    points = Locator(surface).locate(positions)
    found = []
    for position, vertices, weights in zip(positions, points.corners, points.weights, strict=True):
        corners = surface.vertices[vertices]
        face_size = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1).mean()
        distance = np.linalg.norm(weights @ corners - position)
        found.append(NearSpot(spot_of(surface.vertices, vertices, weights, snap), float(distance), float(face_size)))
    return found

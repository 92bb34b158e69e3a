"""Where on a mesh a label's end, a ranked point or a zone lies."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..geometry.surface import SurfacePoints

WHOLE = 255
# A spot this near to a vertex, as a share of the mesh's diagonal, is that vertex.
SNAP = 0.002
Position = tuple[float, float, float]
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Anchor(NamedTuple):
    """One of the vertices that a spot is a blend of."""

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
        return np.array(self.coordinates)

    @property
    def coordinates(self) -> Position:
        """The position without numpy, which is ten times as quick for one."""
        x = y = z = 0.0
        for _, share, (u, v, w) in self.anchors:
            x, y, z = x + u * (part := share / WHOLE), y + v * part, z + w * part
        return x, y, z

    @cached_property
    def as_json(self) -> str:
        """Its anchors as they are stored. Every change of a mesh's labels stores all of them again."""
        return _to_json(self.anchors)

    def among(self, vertices: Floats) -> Floats:
        """The spot's position if the mesh's vertices were these."""
        return np.sum([vertices[anchor.vertex] * (anchor.share / WHOLE) for anchor in self.anchors], axis=0)


def as_position(vector: Floats | Sequence[float]) -> Position:
    return float(vector[0]), float(vector[1]), float(vector[2])


def spot_of(positions: Floats, vertices: Ints, weights: Floats, snap: float) -> Spot:
    """The spot that blends three of a mesh's vertices by the weights, or the nearest alone if it is within `snap`."""
    corners = positions[vertices]
    reaches = np.linalg.norm(corners - weights @ corners, axis=1)
    order = np.argsort(reaches, kind="stable")
    shares = np.diff(np.rint(np.cumsum(weights[order]) * WHOLE), prepend=0) if reaches.min() > snap else [WHOLE]
    anchors = zip(vertices[order].tolist(), shares, corners[order], strict=False)
    return Spot(tuple(Anchor(vertex, int(share), as_position(corner)) for vertex, share, corner in anchors if share))


def points_of(spots: Sequence[Spot]) -> SurfacePoints:
    """The spots as arrays of corners and weights."""
    rows = [[*((each.vertex, each.share) for each in spot.anchors), *[(spot.vertex, 0)] * 2][:3] for spot in spots]
    table = np.array(rows, np.int64).reshape(-1, 3, 2)
    return SurfacePoints(table[..., 0], table[..., 1] / WHOLE)


def spots_at(vertices: Floats, points: SurfacePoints, snap: float) -> list[Spot]:
    """The points as spots. Each becomes a single vertex, if one is within `snap`."""
    return [spot_of(vertices, *point, snap) for point in zip(points.corners, points.weights, strict=True)]

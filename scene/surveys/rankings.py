"""Raters' rankings of points, kept on the meshes that the points are on."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Floats, Ints
from ...core.errors import SoftnessError
from ..meshes import positions_of
from ..shapes import Group

RECORD = "softness_rankings"
VERSION = 1
MOST_POINTS = 100


@dataclass(frozen=True)
class RankedPoint:
    obj: Object
    rank: int  # from 1, the softest. Points that tie share one
    vertex: int
    position: list[float]  # in the mesh's own space, when it was ranked
    vertex_count: int  # of the mesh, then


def rankings_of(group: Group) -> dict[str, list[RankedPoint]]:
    """By rater."""
    found: dict[str, list[RankedPoint]] = defaultdict(list)
    for mesh, obj in group.meshes.items():
        for rater, points in _read(mesh).items():
            found[rater] += [RankedPoint(obj, *point) for point in points]
    return dict(found)


def add_rank(group: Group, rater: str, chosen: Mapping[Mesh, Ints]) -> int:
    """The chosen vertices come next after those that the rater has ranked. Returns their rank."""
    earlier = rankings_of(group).get(rater, [])
    rank, added = 1 + max((point.rank for point in earlier), default=0), dict[Mesh, list[list[Any]]]()
    for mesh, vertices in chosen.items():
        # The vertices on either side of a seam are one point.
        positions, first = np.unique(positions_of(mesh)[vertices], axis=0, return_index=True)
        if len(earlier) + sum(map(len, added.values())) + len(first) > MOST_POINTS:
            raise SoftnessError(f"A ranking may have {MOST_POINTS} points. Select fewer")
        added[mesh] = [
            [rank, vertex, at, len(mesh.vertices)]
            for vertex, at in zip(vertices[first].tolist(), positions.tolist(), strict=True)
        ]
        if any(point.obj.data == mesh and point.position == new[2] for point in earlier for new in added[mesh]):
            raise SoftnessError(f"{rater} has ranked one of these points already")
    for mesh, points in added.items():
        stored = _read(mesh)
        _write(mesh, {**stored, rater: [*stored.get(rater, []), *points]})
    return rank


def remove_ranking(group: Group, rater: str) -> None:
    for mesh in group.meshes:
        _write(mesh, {name: points for name, points in _read(mesh).items() if name != rater})


def vertex_of(point: RankedPoint, positions: Floats) -> int:
    """Where it was, or else under its old number if the mesh has only been moved."""
    distances = np.linalg.norm(positions - point.position, axis=1)
    same_count = len(positions) == point.vertex_count
    if len(positions) and distances.min() <= 1e-5 * np.ptp(positions):
        return point.vertex if same_count and distances[point.vertex] == distances.min() else int(distances.argmin())
    if same_count:
        return point.vertex
    raise SoftnessError(f"A ranked point of {point.obj.name} has been edited away. Clear that ranking")


def _read(mesh: Mesh) -> dict[str, list[list[Any]]]:
    record = json.loads(mesh.get(RECORD, "{}"))
    if record.get("version", VERSION) > VERSION:
        raise SoftnessError(f"The rankings of {mesh.name} are from a later Softness. Update the add-on")
    return dict(record.get("raters", {}))


def _write(mesh: Mesh, raters: dict[str, list[list[Any]]]) -> None:
    mesh.pop(RECORD, None)
    if raters := {name: points for name, points in raters.items() if points}:
        mesh[RECORD] = json.dumps({"version": VERSION, "raters": raters})
    mesh.update_tag()

"""Raters' ranked points, kept on the meshes that the points are on."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from bpy.types import Mesh, Object

from ...core.annotations.record import RankedPoint
from ...core.arrays import Ints
from ...core.errors import SoftnessError
from ...core.labels.spots import Spot
from ..annotations import upkeep
from ..annotations.record import read_annotations
from ..blender.meshes import positions_of
from ..shapes.groups import Group

MOST_POINTS = 100


def ranked_points_of(group: Group) -> dict[str, list[tuple[Object, RankedPoint]]]:
    """Each rater's ranked points with their objects, as of the last refresh."""
    found = defaultdict(list)
    for mesh, obj in group.meshes.items():
        for point in read_annotations(mesh).ranked:
            found[point.rater].append((obj, point))
    return dict(found)


def add_ranked_points(group: Group, rater: str, chosen: Mapping[Mesh, Ints]) -> int:
    """Give the chosen vertices the rater's next rank, and return that rank."""
    upkeep.refresh(group.meshes)
    earlier = ranked_points_of(group).get(rater, [])
    rank, added = 1 + max((point.rank for _, point in earlier), default=0), dict[Mesh, list[RankedPoint]]()
    for mesh, vertices in chosen.items():
        # The vertices on either side of a seam are one point.
        positions, first = np.unique(positions_of(mesh)[vertices], axis=0, return_index=True)
        if len(earlier) + sum(map(len, added.values())) + len(first) > MOST_POINTS:
            raise SoftnessError(f"A rater may rank {MOST_POINTS} points. Select fewer")
        if any(obj.data == mesh and (positions == point.spot.position).all(axis=1).any() for obj, point in earlier):
            raise SoftnessError(f"{rater} has ranked one of these points already")
        spots = map(Spot.at_vertex, vertices[first].tolist(), positions)
        added[mesh] = [RankedPoint(spot, rater, rank) for spot in spots]
    for mesh, points in added.items():
        if points:
            before = read_annotations(mesh)
            upkeep.store(mesh, replace(before, ranked=(*before.ranked, *points)))
    return rank


def remove_ranked_points(group: Group, rater: str) -> None:
    upkeep.refresh(group.meshes)
    for mesh in group.meshes:
        before = read_annotations(mesh)
        if (kept := tuple(point for point in before.ranked if point.rater != rater)) != before.ranked:
            upkeep.store(mesh, replace(before, ranked=kept))

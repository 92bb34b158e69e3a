"""Zones and ranked points as Softness 0.1.0 stored them: by position, and not on the surface."""

import json
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.annotations import zones
from ...core.annotations.edits import affine
from ...core.annotations.record import RANKED, Annotations, Dab, RankedPoint
from ...core.arrays import Floats
from ...core.felt.grid import Dabs
from ...core.geometry.shape import Part, Shape
from ...core.geometry.surface import Surface
from ...core.labels.spots import Spot
from ..blender.parts import read_part

_ZONES, _RANKINGS = KEYS = "softness_zones", "softness_rankings"


def taken_in(annotations: Annotations, mesh: Mesh, surface: Surface, owners: list[Object]) -> Annotations:
    """The annotations with the mesh's zones and ranked points of version 1 added, which are removed from it."""
    if _RANKINGS in mesh:
        found = [
            (_spot(surface.vertices, *place), rater, rank)
            for rater, points in json.loads(mesh[_RANKINGS])["raters"].items()
            for rank, *place in points
        ]
        ranked = tuple(RankedPoint(spot, *rest) for spot, *rest in found if spot)
        lost = annotations.lost_kinds | ({RANKED} if len(ranked) < len(found) else set())
        annotations = replace(annotations, ranked=annotations.ranked + ranked, lost_kinds=lost)
    if _ZONES in mesh and len(surface.vertices):
        part = Part("", np.eye(4), Surface(surface.vertices.astype(float), surface.triangles))
        if not mesh.is_editmode and (shown := [obj for obj in owners if obj.name in bpy.context.view_layer.objects]):
            part = replace(read_part(bpy.context, shown[0], bpy.context.evaluated_depsgraph_get()), matrix=np.eye(4))
        annotations = replace(annotations, dabs=annotations.dabs + _dabs(json.loads(mesh[_ZONES]), part))
    for key in KEYS:
        mesh.pop(key, None)
    return annotations


def _spot(vertices: Floats, vertex: int, position: list[float], vertex_count: int) -> Spot | None:
    """Where it was, or else under its old number if the mesh has only been moved."""
    distances, same_count = np.linalg.norm(vertices - position, axis=1), len(vertices) == vertex_count
    if len(vertices) and distances.min() <= 1e-5 * np.ptp(vertices):
        vertex = vertex if same_count and distances[vertex] == distances.min() else int(distances.argmin())
    elif not same_count:
        return None
    return Spot.at_vertex(vertex, vertices[vertex])


def _dabs(record: dict[str, list[list[float]]], part: Part) -> tuple[Dab, ...]:
    from ...core.teaching.placing import Placer  # scipy: Blender imports this module at start-up.

    # Its anchors are evenly numbered vertices, which show a transform that was applied without the add-on.
    anchors, rows, vertices = np.array(record["anchors"]), np.reshape(record["dabs"], (-1, 8)), part.mesh.vertices
    matrix = affine(anchors, vertices[np.linspace(0, len(vertices) - 1, len(anchors)).astype(int)])
    # Pinned as if the object had that transform undone, they come out in the mesh's present space.
    shape = Shape("", [replace(part, matrix=np.linalg.inv(matrix))])
    drawn = Dabs(rows[:, :3], rows[:, 6], rows[:, 7])
    return tuple(zones.pinned(Placer(shape), shape, drawn, rows[:, 3:6], 0).get(part.name, []))

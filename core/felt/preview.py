"""A stack as a mesh: its solid layers to look at, or its outside to compare with the shape."""

import numpy as np
import shapely
import shapely.affinity
from shapely import MultiPolygon, Polygon

from ..arrays import transformed
from ..geometry.surface import Surface
from .plan import FeltPlan
from .regions import polygons_of
from .stack import Stack
from .stack_mesh import StackMesh


def slab(polygons: list[Polygon], low: float, high: float) -> Surface:
    """The polygons, extruded from `low` to `high` into a closed mesh."""
    oriented = shapely.orient_polygons(np.array(polygons, object))
    caps = shapely.orient_polygons(shapely.get_parts(shapely.constrained_delaunay_triangles(oriented)))
    cap_corners = shapely.get_coordinates(caps).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    ring_corners, ring_of = shapely.get_coordinates(shapely.get_rings(oriented), return_index=True)
    points, numbers = np.unique(np.r_[cap_corners, ring_corners] @ [1, 1j], return_inverse=True)
    top, around = numbers[: len(cap_corners)].reshape(-1, 3), numbers[len(cap_corners) :]
    start, end = (each[ring_of[1:] == ring_of[:-1]] for each in (around[:-1], around[1:]))
    up = len(points)
    faces = top[:, ::-1], top + up, np.c_[start, end, end + up], np.c_[start, end + up, start + up]
    vertices = [np.column_stack([points.real, points.imag, np.full(up, height)]) for height in (low, high)]
    return Surface(np.concatenate(vertices), np.concatenate(faces))


def stack_mesh(plan: FeltPlan) -> StackMesh:
    """Every piece as a solid, in the shape's space."""
    stack, settings = plan.stack, plan.settings
    slabs, layers, is_card = [], [], []
    card_depth = settings.cards_in_a_pocket * settings.card_thickness
    for pieces, depth, card in ((plan.felt, stack.thickness, False), (plan.cards, card_depth, True)):
        for layer in sorted({piece.layer for piece in pieces}):
            # Cards of one name lie on each other. A mirrored pair stands side by side.
            named = {piece.name: piece for piece in pieces if piece.layer == layer}.values()
            beside = [2.2 * stack.size[0] + 2 * settings.bridge, 0]
            polygons = [
                shapely.affinity.translate(piece.finished, *beside) if piece.is_mirrored else piece.finished
                for piece in named
            ]
            slabs.append(slab(polygons, layer * stack.thickness, layer * stack.thickness + depth))
            layers.append(layer)
            is_card.append(card)
    whole, to_shape = Surface.joined(slabs), np.linalg.inv(stack.from_shape)
    return StackMesh(
        Surface(transformed(whole.vertices, to_shape), whole.triangles),
        np.repeat(layers, [len(each.vertices) for each in slabs]),
        np.repeat(is_card, [len(each.triangles) for each in slabs]),
        to_shape[:3, 2] * stack.thickness,
    )


def skin_of(stack: Stack) -> Surface:
    """The stack's outside, in the shape's space. Faces that lie against another layer are left out."""
    parts = []
    for layer, outline in enumerate(stack.outlines):
        low, high = layer * stack.thickness, (layer + 1) * stack.thickness
        bare_below, bare_above = (polygons_of(outline - stack.outline(layer + step)) for step in (-1, 1))
        for region, facing in ((outline, 0), (bare_below, -1), (bare_above, 1)):
            parts += _faces(region, low, high, facing)
    whole = Surface.joined(parts)
    return Surface(transformed(whole.vertices, np.linalg.inv(stack.from_shape)), whole.triangles)


def _faces(region: MultiPolygon, low: float, high: float, facing: int) -> list[Surface]:
    if region.is_empty:
        return []
    solid = slab(list(region.geoms), low, high)
    return [Surface(solid.vertices, solid.triangles[np.rint(solid.face_normals[:, 2]) == facing])]

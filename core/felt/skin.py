"""The outside of a stack, to hold against the shape that it was made from."""

import numpy as np
from shapely import MultiPolygon

from ..arrays import transformed
from ..geometry.surface import Surface
from .preview import slab
from .regions import polygons_of
from .stack import Stack


def skin_of(stack: Stack) -> Surface:
    """In the shape's space. Faces that lie against another layer are left out."""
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

"""Bringing two shapes together to compare them."""

import numpy as np

from ..arrays import Floats
from ..errors import error_context
from ..geometry.shape import Shape

# Origins are the better guide, unless they leave the middles this share of the diagonal apart.
_ORIGINS_AGREE = 0.1


def placed_for_comparing(first: Shape, second: Shape, placing: str, by_origins: Floats) -> Shape:
    """The second shape, brought to the first as one of PLACINGS says, or itself if it need not move.

    `by_origins` is the (3,) shift that brings its origin to the first's.
    """
    for shape in (first, second):
        with error_context(shape.name):
            shape.surface.check_has_area()
    fixed, other = first.surface.bounds, second.surface.bounds
    spare = 0.02 * first.surface.diagonal
    apart = (np.maximum(fixed[0], other[0]) - np.minimum(fixed[1], other[1])).max() > spare
    if placing == "unmoved" or (placing == "automatic" and not apart):
        return second
    by_middles = (fixed - other).mean(axis=0)
    agree = np.linalg.norm(by_middles - by_origins) < _ORIGINS_AGREE * first.surface.diagonal
    matrix = np.eye(4)
    matrix[:3, 3] = by_origins if placing == "automatic" and agree else by_middles
    return second.transformed(matrix)

"""Grids of values."""

import numpy as np
from scipy import ndimage

from ..arrays import Bools


def spread(values: np.ndarray, known: Bools) -> np.ndarray:
    """Every other cell takes the value of the nearest known one."""
    if not known.any():
        return values
    return values[tuple(ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True))]

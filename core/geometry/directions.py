"""Directions to look from."""

import numpy as np

from ..arrays import Floats, unit


def sphere_directions(count: int) -> Floats:
    """(count, 3) unit vectors spread evenly over the sphere, on a Fibonacci spiral."""
    heights = 1 - (2 * np.arange(count) + 1) / count
    turns = (np.arange(count) + 0.5) * np.pi * (3 - np.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(turns), radii * np.sin(turns), heights])


def upright_frames(directions: Floats) -> Floats:
    """(..., 3, 3): for each unit direction the rows right, up and itself, with up as near to Z as can be."""
    right = np.cross([0.0, 0.0, 1.0], directions)
    vertical = np.linalg.norm(right, axis=-1, keepdims=True) < 1e-3
    right = unit(np.where(vertical, [1.0, 0.0, 0.0], right))
    return np.stack([right, np.cross(directions, right), directions], axis=-2)

"""How near each place of a shape is to something rigid, which holds it in a simulation."""

import numpy as np

from ..arrays import Floats
from ..geometry.surface import Surface
from .display import GIVING

_SAMPLES = 30_000


def distances_from_rigid(surface: Surface, softness: Floats) -> Floats:
    """(V,) from 0 to 1, in diagonals. 1 where nothing is rigid."""
    from scipy.spatial import KDTree  # Blender imports this module at start-up.

    from ..geometry.sampling import sample_by_area

    is_rigid = softness <= GIVING[0]
    if not is_rigid.any() or not surface.diagonal:
        return np.ones(len(softness))
    places, faces = surface.vertices[is_rigid], is_rigid[surface.triangles].all(axis=1)
    if surface.face_areas[faces].any():  # A rod has vertices only at its ends.
        places = np.r_[places, sample_by_area(surface, _SAMPLES, 1.0 * faces)[0].interpolate(surface.vertices)]
    distances = KDTree(places, balanced_tree=False).query(surface.vertices, eps=0.1, workers=-1)[0]
    return (distances / surface.diagonal).clip(max=1)

"""Nearest points of a surface whose vertices have further coordinates, which no tree of boxes takes."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Ints
from .nearest import Locator, nearest_to_origin, tree_of, workers_for
from .sampling import sample_by_area
from .surface import Surface

_SAMPLES, _CANDIDATES = 100_000, 16


class LiftedLocator(Locator):
    """Tells apart faces that lie on one another by (V, N) `extra` coordinates, which the positions then have too.

    It tries the face that is nearest without them, and those of the samples that are nearest with them.
    """

    def __init__(self, surface: Surface, extra: Floats) -> None:
        super().__init__(surface)
        self._vertices = np.c_[surface.vertices, extra]

    def faces(self, positions: Floats) -> Ints:
        tree, faces = self._samples
        nearest = tree.query(positions, _CANDIDATES, workers=workers_for(positions))[1]
        candidates = np.c_[faces[nearest], super().faces(positions[:, :3])]
        # On a coarse mesh most of the samples lie on the same few faces, and each is tried once.
        rows, count = np.arange(len(positions), dtype=np.int64), len(self._surface.triangles)
        pairs, slots = np.unique((rows[:, None] * count + candidates).ravel(), return_inverse=True)
        corners = self._vertices[self._surface.triangles[pairs % count]] - positions[pairs // count, None]
        return candidates[rows, nearest_to_origin(corners)[1][slots.reshape(candidates.shape)].argmin(axis=1)]

    @cached_property
    def _samples(self) -> tuple[KDTree, Ints]:
        surface = self._surface
        samples, faces = sample_by_area(surface, _SAMPLES)
        positions = np.r_[samples.interpolate(self._vertices), self._vertices[surface.triangles].mean(axis=1)]
        return tree_of(positions), np.r_[faces, np.arange(len(surface.triangles))]

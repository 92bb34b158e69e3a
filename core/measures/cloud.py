"""Probes on a surface, and the blend of their values at any other point of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from ..arrays import Floats, Ints, dot
from ..geometry.nearest import Locator, workers_for
from ..geometry.surface import Surface

_NEAREST = 8
_SMOOTHED_OVER, _SMOOTHING_ROUNDS = 12, 2
# Further than anything in a shape of radius 1, so the nearest probes are those of a point's own part.
_PARTS_APART = 100.0


@dataclass(frozen=True, eq=False)
class Probes:
    """Sample points of a surface, at which the measure is taken."""

    positions: Floats  # (N, 3)
    normals: Floats  # (N, 3), towards the open side
    faces: Ints
    parts: Ints
    shares: Floats  # of the surface's area


@dataclass(frozen=True, eq=False)
class Cloud:
    """A shape's probes as a point cloud, which interpolates values from them to the surface."""

    probes: Probes  # about the centre, in radii
    centre: Floats
    radius: float
    surface: Surface  # the one that was probed: for a dense mesh, a coarser copy
    vertex_parts: Ints
    merged: Ints | None  # for a coarser copy, where each of the mesh's own vertices went
    # (N, K) and (V, K) further coordinates in radii, such as colour, across which values blend less.
    probe_tints: Floats
    vertex_tints: Floats

    @property
    def places(self) -> Floats:
        """(N, 3): the probes in the surface's own space."""
        return self.centre + self.radius * self.probes.positions

    def prepare(self) -> None:
        """Do now what the first blend would wait for."""
        _ = self.to_probed_vertices
        self.locator.prepare()

    def at_vertices(self, by_probe: Floats) -> Floats:
        """Blend (N, ...) values at each of the mesh's own vertices."""
        blended = self.to_probed_vertices @ by_probe
        return blended if self.merged is None else blended[self.merged]

    def to_positions(self, positions: Floats) -> csr_array:
        """The sparse (M, N) matrix that blends the probes' values at the surface point nearest to each position."""
        return self._as_matrix(*self.around(positions))

    def around(self, positions: Floats) -> tuple[Ints, Floats]:
        """The (M, K) probes around the surface point nearest to each of (M, 3) positions, and their weights."""
        if not len(positions):
            return np.empty((0, _NEAREST), int), np.empty((0, _NEAREST))
        points = self.locator.locate(positions)
        corners = points.corners[np.arange(len(points)), points.weights.argmax(axis=1)]
        places = points.interpolate(self.surface.vertices)
        return self.blend(places, self.vertex_parts[corners], points.interpolate(self.vertex_tints))

    def blend(self, positions: Floats, parts: Ints, tints: Floats) -> tuple[Ints, Floats]:
        """The (M, K) probes around (M, 3) positions that lie on those parts, and the weights to blend them with."""
        positions, probes = (positions - self.centre) / self.radius, self.probes
        probed = np.bincount(probes.parts, minlength=parts.max(initial=0) + 1)[parts] > 0
        distances, nearest = np.empty((len(parts), _NEAREST)), np.empty((len(parts), _NEAREST), np.intp)
        within_parts, anywhere = self._trees
        distances[probed], nearest[probed] = within_parts.query(
            np.c_[positions, tints, _PARTS_APART * parts][probed], _NEAREST, workers=workers_for(positions)
        )
        # A buried or tiny part has no probes, and takes after what is around it.
        distances[~probed], nearest[~probed] = anywhere.query(
            np.c_[positions, tints][~probed], _NEAREST, workers=workers_for(positions)
        )
        # A probe on the far side of a thin wall is near, but its tangent plane is not.
        off_plane = dot(probes.normals[nearest], positions[:, None]) - dot(probes.normals, probes.positions)[nearest]
        # The furthest probe has no weight, so the blend does not jump where one probe takes over from another.
        reach = np.minimum(distances[:, -1:], distances[:, :1] + 1) + 1e-9
        fading = np.maximum(1 - distances / reach, 0)
        weights = fading**2 / (0.02 * reach**2 + 0.25 * distances**2 + off_plane**2)
        return nearest, weights / weights.sum(axis=1, keepdims=True)

    def smoothed(self, values: Floats, step: float) -> Floats:
        """Even out (M, N) values between neighbouring probes of a part, but not across a jump of about `step`."""
        nearest = self.neighbours
        for _ in range(_SMOOTHING_ROUNDS):
            mean = values.mean(axis=0)
            weights = np.exp(-(((mean[nearest] - mean[:, None]) / step) ** 2))
            values = np.einsum("mnk,nk->mn", values[:, nearest], weights / weights.sum(axis=1, keepdims=True))
        return values

    @cached_property
    def neighbours(self) -> Ints:
        """(N, K): the probes around each, in its own part. In a part with too few, the probe itself fills up."""
        tree = self._trees[0]
        distances, nearest = tree.query(tree.data, _SMOOTHED_OVER)
        return np.where(distances < _PARTS_APART / 2, nearest, np.arange(len(nearest))[:, None])

    @cached_property
    def mean_of_neighbours(self) -> csr_array:
        """(N, N): the matrix that averages over each probe's `neighbours`."""
        return self._as_matrix(self.neighbours, np.full(self.neighbours.shape, 1 / _SMOOTHED_OVER, np.float32))

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.surface)

    @cached_property
    def to_probed_vertices(self) -> csr_array:
        """The matrix that blends the probes' values at the vertices of `surface`."""
        return self._as_matrix(*self.blend(self.surface.vertices, self.vertex_parts, self.vertex_tints))

    def _as_matrix(self, nearest: Ints, weights: Floats) -> csr_array:
        starts = np.arange(len(nearest) + 1) * nearest.shape[1]
        return csr_array((weights.ravel(), nearest.ravel(), starts), shape=(len(nearest), len(self.probes.parts)))

    @cached_property
    def _trees(self) -> tuple[KDTree, KDTree]:
        positions = np.c_[self.probes.positions, self.probe_tints]
        return KDTree(np.c_[positions, _PARTS_APART * self.probes.parts]), KDTree(positions)

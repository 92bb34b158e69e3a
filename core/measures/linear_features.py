"""The 117 features in the appendix of Lau et al.

The paper compares each vertex with all others. Here a fixed number of samples, spread by area, stands
for them: the cost is linear in the vertices, and a finely divided part does not outweigh a coarse one.
"""

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from ..arrays import Floats, Ints, dot, unit
from ..geometry.connectivity import shared_edges
from ..geometry.sampling import sample_by_area
from ..geometry.surface import Surface, SurfacePoints
from ..geometry.views import upright_frames

D2_BINS, D2_RANGE = 32, 2.0
AZIMUTHS, POLAR_ANGLES = 8, 4
CONTOUR_BINS = 16
VOXELS = 100
# How many columns each group has, in order.
GROUPS = {"d2": D2_BINS, "gaussian_image": AZIMUTHS * POLAR_ANGLES, "light_field": 3 * CONTOUR_BINS, "local": 5}
FEATURE_COUNT = sum(GROUPS.values())

_REFERENCE_SAMPLES = 2048
_VOXEL_SAMPLES = 600_000


class LinearFeatures:
    """Analyses a normalised surface once, and then gives any points on it their features."""

    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        samples, faces = sample_by_area(surface, _REFERENCE_SAMPLES)
        self._positions = samples.interpolate(surface.vertices)
        self._normals = surface.face_normals[faces].astype(np.float32)
        # Slivers give curvatures of any size; arcsinh keeps them from ruling a linear function.
        self._curvatures = np.arcsinh(np.column_stack(curvatures(surface)).clip(-1e5, 1e5))

        voxels = np.zeros((VOXELS,) * 3, np.float32)
        dense = np.concatenate(
            [sample_by_area(surface, _VOXEL_SAMPLES)[0].interpolate(surface.vertices), surface.vertices]
        )
        voxels[tuple(self._voxel_of(dense).T)] = 1
        self._contours = [_outer_contour(voxels.any(axis=axis)) for axis in range(3)]
        self._sobel = np.stack([ndimage.sobel(voxels, axis, mode="constant") for axis in range(3)], axis=-1)

    def __call__(self, points: SurfacePoints) -> Floats:
        """(N, 117): the features of each point, in the order of GROUPS."""
        positions = points.interpolate(self._surface.vertices)
        return np.column_stack(
            [
                _histograms(cdist(positions, self._positions) * (D2_BINS / D2_RANGE), D2_BINS),
                self._gaussian_image(unit(points.interpolate(self._surface.vertex_normals))),
                *self._light_field(self._in_grid(positions)),
                points.interpolate(self._curvatures),
                self._sobel[tuple(self._voxel_of(positions).T)],
            ]
        )

    def _gaussian_image(self, normals: Floats) -> Floats:
        # The offsets keep the many normals that are exactly parallel or square off the bins' borders.
        frames = upright_frames(normals).astype(np.float32)
        right, up, along = (frames[:, row] @ self._normals.T for row in range(3))
        azimuth = np.floor(np.arctan2(right, up + 1e-3) * (AZIMUTHS / (2 * np.pi)) + 0.5) % AZIMUTHS
        polar = np.floor(np.arccos((along + 1e-3).clip(-0.999, 1)) * (POLAR_ANGLES / np.pi))
        return _histograms(polar * AZIMUTHS + azimuth, AZIMUTHS * POLAR_ANGLES)

    def _light_field(self, in_grid: Floats) -> list[Floats]:
        bin_width = np.sqrt(2) * VOXELS / CONTOUR_BINS
        return [
            _histograms(cdist(np.delete(in_grid, axis, axis=1), contour) / bin_width, CONTOUR_BINS)
            for axis, contour in enumerate(self._contours)
        ]

    def _in_grid(self, positions: Floats) -> Floats:
        """The shape fits the grid tightly, with its lowest corner in the middle of voxel 0."""
        return (positions - self._surface.bounds[0]) * ((VOXELS - 1) / self._surface.extents.max())

    def _voxel_of(self, positions: Floats) -> Ints:
        return np.rint(self._in_grid(positions)).astype(int).clip(0, VOXELS - 1)


def _outer_contour(silhouette: np.ndarray) -> Ints:
    filled = ndimage.binary_fill_holes(silhouette)
    return np.argwhere(filled & ~ndimage.binary_erosion(filled))


def _histograms(in_bins: Floats, bins: int) -> Floats:
    """One histogram of length 1 for each row. What lies past the last bin counts in it."""
    cells = np.minimum(in_bins.astype(np.intp), bins - 1) + np.arange(len(in_bins))[:, None] * bins
    return unit(np.bincount(cells.ravel(), minlength=len(in_bins) * bins).reshape(-1, bins).astype(float))


def curvatures(surface: Surface) -> tuple[Floats, Floats]:
    """(V,) Gaussian and (V,) mean curvature of a tidy surface, by the Gauss-Bonnet scheme. Convex is positive."""
    count = len(surface.vertices)
    areas = np.maximum(surface.sum_at_vertices(np.repeat(surface.face_areas, 3)) / 3, 1e-300)

    edges = shared_edges(surface)
    starts, ends = edges.starts[:, 0], edges.ends[:, 0]
    along = surface.vertices[ends] - surface.vertices[starts]
    left, right = surface.face_normals[edges.faces.T]
    bends = np.arctan2(dot(np.cross(left, right), unit(along)), dot(left, right)) * np.linalg.norm(along, axis=1)
    mean = np.bincount(np.r_[starts, ends], np.r_[bends, bends], count) / 4 / areas

    # The angle deficit means nothing on a rim, or where more than two faces share an edge.
    faces_around = np.bincount(surface.triangles.ravel(), minlength=count)
    interior = np.bincount(np.r_[starts, ends], minlength=count) == faces_around
    gaussian = interior * (2 * np.pi - surface.sum_at_vertices(surface.corner_angles)) / areas
    return gaussian, mean

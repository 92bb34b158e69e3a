"""Patches of depth images around a point, one for each view that sees it."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial import KDTree

from ..arrays import Bools, Floats
from ..geometry.rays import RayCaster
from ..geometry.sampling import sample_by_area
from ..geometry.surface import Surface, SurfacePoints
from ..geometry.views import View, sphere_directions
from .pointwise import Descriptors

VIEWS = 24
SIDE = 15
# A patch takes every 1st, 4th and 12th pixel: the grain of the surface, its part, and the whole shape.
STRIDES = (1, 4, 12)
PIXEL = 1 / 80
# A row holds the patches, then the camera's height, as bytes from -FULL to FULL.
FULL = 127
PATCH_VALUES = len(STRIDES) * SIDE * SIDE
# The last byte of a row is no input: it is 1 where no view sees the point and a neighbour stands in.
ROW_LENGTH = PATCH_VALUES + 2
CHANNELS = len(STRIDES) + 1

_MARGIN = SIDE // 2 * max(STRIDES)
_WIDEST_VIEW = 4.0
_BACKGROUND = 1e3
_STAND_INS = 20_000


class DepthPatches:
    """Renders a normalised surface once, and then gives points a row for each view that sees them."""

    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        self._rays = RayCaster(surface)
        reach = min(float(np.linalg.norm(surface.vertices, axis=1).max()), _WIDEST_VIEW)
        pixels = 2 * int(np.ceil(reach / PIXEL)) + 1
        self._views = [View(towards, np.zeros(3), pixels * PIXEL / 2, pixels) for towards in sphere_directions(VIEWS)]
        self._images = [self._depth_image(view) for view in self._views]

    def __call__(self, points: SurfacePoints) -> Descriptors:
        positions = points.interpolate(self._surface.vertices)
        seen = self._seen(positions)
        hidden = ~seen.any(axis=1)
        if hidden.any():
            tree, stand_ins_seen = self._stand_ins
            nearest = tree.query(positions[hidden])[1]
            positions[hidden], seen[hidden] = tree.data[nearest], stand_ins_seen[nearest]

        row_of = np.cumsum(seen).reshape(seen.shape) - 1
        rows = np.empty((seen.sum(), ROW_LENGTH), np.int8)
        for view, image, sees, view_rows in zip(self._views, self._images, seen.T, row_of.T, strict=True):
            rows[view_rows[sees], :PATCH_VALUES] = _patches(view, image, positions[sees])
            rows[view_rows[sees], PATCH_VALUES] = round(FULL * view.towards_camera[2])
        counts = seen.sum(axis=1)
        rows[:, -1] = np.repeat(hidden, counts)
        return Descriptors(rows, counts)

    def _depth_image(self, view: View) -> Floats:
        hits = view.render(self._rays)
        depths = np.full(view.pixels**2, _BACKGROUND, np.float32)
        depths[hits.found] = hits.distances
        return np.pad(depths.reshape(view.pixels, -1), _MARGIN, constant_values=_BACKGROUND)

    def _seen(self, positions: Floats) -> Bools:
        """(N, VIEWS)"""
        return np.column_stack([self._rays.escapes(positions, view.towards_camera) for view in self._views])

    @cached_property
    def _stand_ins(self) -> tuple[KDTree, Bools]:
        """Visible points of the surface. The vertex nearest to each camera is one, so there are always some."""
        vertices = self._surface.vertices
        outermost = vertices[[np.argmax(vertices @ view.towards_camera) for view in self._views]]
        positions = np.concatenate([sample_by_area(self._surface, _STAND_INS)[0].interpolate(vertices), outermost])
        seen = self._seen(positions)
        visible = seen.any(axis=1)
        return KDTree(positions[visible]), seen[visible]


def as_images(rows: np.ndarray) -> Floats:
    """(R, SIDE, SIDE, CHANNELS) from -1 to 1: a channel for each patch, and one filled with the camera's height."""
    images = np.empty((len(rows), SIDE, SIDE, CHANNELS), np.float32)
    images[..., :-1] = rows[:, :PATCH_VALUES].reshape(-1, len(STRIDES), SIDE, SIDE).transpose(0, 2, 3, 1)
    images[..., -1] = rows[:, PATCH_VALUES, None, None]
    images /= FULL
    return images


def is_stand_in(rows: np.ndarray) -> Bools:
    """Whether each row is a visible neighbour's, for a point that no view sees."""
    return rows[:, -1] == 1


def _patches(view: View, image: Floats, positions: Floats) -> np.ndarray:
    """Depth behind the point, squashed to a range that suits each patch's width."""
    rows, columns, depths = view.project(positions)
    rows, columns = (np.rint(axis).astype(int).clip(0, view.pixels - 1) + _MARGIN for axis in (rows, columns))
    patches = np.empty((len(positions), len(STRIDES), SIDE, SIDE), np.float32)
    for index, stride in enumerate(STRIDES):
        reach = SIDE // 2 * stride
        windows = sliding_window_view(image, (2 * reach + 1,) * 2)[..., ::stride, ::stride]
        patches[:, index] = windows[rows - reach, columns - reach]
        patches[:, index] -= depths[:, None, None].astype(np.float32)
        patches[:, index] /= reach * PIXEL
    return np.rint(FULL * np.tanh(patches)).astype(np.int8).reshape(len(positions), PATCH_VALUES)

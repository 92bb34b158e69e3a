"""The three distances between pictures of surfaces."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import pdist, squareform

from ..arrays import Floats, dot, unit
from ..geometry.rays import RayCaster
from ..geometry.surface import Surface
from ..geometry.tidy import split_at_creases
from ..geometry.views import View, ball_around
from .metrics import AMBIENT, DIFFUSE, PIXELS, SHININESS, SPECULAR

DIRECTIONS = unit(np.array(list(product((1.0, -1.0), repeat=3))))  # a cube's corners
# Wang et al.'s Gaussian window and constants.
_SIGMA, _RADIUS, _C1, _C2 = 1.5, 5, 0.01**2, 0.03**2
# The blur is a product with this matrix, a strip at a time. BLAS does that ten times as fast as scipy filters.
_STRIP = 16
_OFFSETS = np.arange(_STRIP + 2 * _RADIUS) - _RADIUS - np.arange(_STRIP)[:, None]
_GAUSSIAN = np.exp(-(_OFFSETS**2) / (2 * _SIGMA**2)) * (np.abs(_OFFSETS) <= _RADIUS)
_BLUR = (_GAUSSIAN / _GAUSSIAN[0].sum()).astype(np.float32)


def views_of(surfaces: Sequence[Surface]) -> list[View]:
    """The eight views from a cube's corners, each framing all of the surfaces."""
    centre, radius = ball_around(surfaces)
    return [View(direction, centre, radius, PIXELS) for direction in DIRECTIONS]


class PhongRenderer:
    """Takes grey Phong-shaded pictures of one surface."""

    def __init__(self, surface: Surface) -> None:
        surface = split_at_creases(surface)
        self._rays, self._normals = RayCaster(surface), surface.vertex_normals

    def picture(self, view: View) -> Floats:
        """(pixels, pixels) brightness from 0 to 1. Both sides of a face are lit alike."""
        hits = view.render(self._rays)
        normals = hits.points.interpolate(self._normals)
        facing = np.abs(normals @ view.towards_camera) / np.maximum(np.sqrt(dot(normals, normals)), 1e-30)
        picture = np.zeros(view.pixels**2, np.float32)
        picture[hits.found] = AMBIENT + DIFFUSE * facing + SPECULAR * (2 * facing**2 - 1).clip(min=0.1) ** SHININESS
        return picture.reshape(view.pixels, view.pixels)


def picture_distances(pictures: Floats, metrics: Sequence[str]) -> dict[str, Floats]:
    """For (N, rows, columns) pictures, the (N, N) distances by each of the metrics."""
    lit, pixels = pictures.any(axis=0), pictures[0].size  # Where all are black, all are alike.

    def norms(kind: str) -> Floats:
        return squareform(pdist(pictures.reshape(len(pictures), -1).compress(lit.ravel(), axis=1), kind))

    ways = {
        "ssim": lambda: _unlikeness(pictures, lit),
        "imn": lambda: norms("cityblock") / pixels,
        "irms": lambda: norms("euclidean") / np.sqrt(pixels),
    }
    return {metric: ways[metric]() for metric in metrics}


def _unlikeness(pictures: Floats, lit: np.ndarray) -> Floats:
    """(N, N): the mean of 1 - SSIM over the windows that lie wholly on the picture."""
    windows = np.prod(np.array(lit.shape) - 2 * _RADIUS)
    spans = [np.flatnonzero(lit.any(axis=axis)) for axis in (1, 0)] if lit.any() else [[0], [0]]
    rows, columns = (slice(max(span[0] - 2 * _RADIUS, 0), span[-1] + 2 * _RADIUS + 1) for span in spans)
    pictures = pictures[:, rows, columns]
    beyond = [(0, (2 * _RADIUS - side) % _STRIP) for side in pictures.shape[1:]]
    counts = (_blurred(np.pad(np.zeros_like(pictures[0]), beyond, constant_values=1)) == 0).astype(np.float32)
    pictures = np.pad(pictures, [(0, 0), *beyond])
    means = [*map(_blurred, pictures)]
    # Each picture has its half of SSIM's two denominators.
    brightness = [mean * mean + np.float32(_C1 / 2) for mean in means]
    contrast = [
        _blurred(each * each) - mean * mean + np.float32(_C2 / 2) for each, mean in zip(pictures, means, strict=True)
    ]

    def unlikeness(pair: tuple[int, int]) -> float:
        a, b = pair
        product, likeness = means[a] * means[b], _blurred(pictures[a] * pictures[b])
        likeness -= product
        likeness += np.float32(_C2 / 2)
        product += np.float32(_C1 / 2)
        likeness *= product
        np.add(brightness[a], brightness[b], out=product)
        product *= contrast[a] + contrast[b]
        likeness /= product
        return max(4 * float(np.subtract(np.float32(0.25), likeness, out=likeness) @ counts) / windows, 0)

    pairs = [*zip(*np.triu_indices(len(pictures), 1), strict=True)]
    return squareform([*map(unlikeness, pairs)])


def _blurred(picture: Floats) -> Floats:
    """The mean of each window that lies wholly on the picture, strip after strip."""
    down = _BLUR @ sliding_window_view(picture, _BLUR.shape[1], axis=0)[::_STRIP].swapaxes(1, 2)
    strips = sliding_window_view(down.reshape(-1, picture.shape[1]), _BLUR.shape[1], axis=1)[:, ::_STRIP]
    return (strips.swapaxes(0, 1) @ _BLUR.T).ravel()

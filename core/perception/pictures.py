"""Grey Phong-shaded pictures from evenly spread views, and the three distances between them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product

import numpy as np
from scipy import ndimage

from ..arrays import Floats, unit
from ..geometry.rays import RayCaster
from ..geometry.shading import creased
from ..geometry.surface import Surface
from ..geometry.views import View, ball_around
from .metrics import AMBIENT, DIFFUSE, PIXELS, SHININESS, SPECULAR

DIRECTIONS = unit(np.array(list(product((1.0, -1.0), repeat=3))))  # a cube's corners
# Wang et al.'s Gaussian window and constants.
_SIGMA, _RADIUS, _C1, _C2 = 1.5, 5, 0.01**2, 0.03**2


def views_of(surfaces: Sequence[Surface]) -> list[View]:
    """Each frames all of the surfaces."""
    centre, radius = ball_around(surfaces)
    return [View(direction, centre, radius, PIXELS) for direction in DIRECTIONS]


class Sitter:
    """A surface that is ready to have its picture taken."""

    def __init__(self, surface: Surface) -> None:
        self._surface = creased(surface)
        self._rays = RayCaster(self._surface)

    def picture(self, view: View) -> Floats:
        """Brightness from 0 to 1. Both sides of a face are lit alike."""
        hits = view.render(self._rays)
        facing = np.abs(unit(hits.points.interpolate(self._surface.vertex_normals)) @ view.towards_camera)
        picture = np.zeros(view.pixels**2, np.float32)
        picture[hits.found] = AMBIENT + DIFFUSE * facing + SPECULAR * (2 * facing**2 - 1).clip(min=0) ** SHININESS
        return picture.reshape(view.pixels, view.pixels)


def picture_distances(pictures: Floats, metrics: Sequence[str]) -> dict[str, Floats]:
    """For (N, rows, columns) pictures, the (N, N) distances by each of the metrics."""
    pixels, windows = pictures[0].size, np.prod(np.array(pictures.shape[1:]) - 2 * _RADIUS)
    # Where all are black, all are alike.
    lit = pictures.any(axis=0)
    spans = [np.flatnonzero(lit.any(axis=axis)) for axis in (1, 0)] if lit.any() else [[0], [0]]
    pictures = pictures[:, *(slice(max(span[0] - 2 * _RADIUS, 0), span[-1] + 2 * _RADIUS + 1) for span in spans)]
    means = _blurred(pictures) if "ssim" in metrics else pictures
    variances = _blurred(pictures**2) - means**2 if "ssim" in metrics else pictures

    def distance(pair: tuple[int, int], metric: str) -> float:
        a, b = pair
        if metric != "ssim":
            difference = np.abs(pictures[a] - pictures[b])
            return float(
                difference.sum() / pixels if metric == "imn" else np.sqrt(np.square(difference).sum() / pixels)
            )
        product = means[a] * means[b]
        covariance = _blurred(pictures[a] * pictures[b]) - product
        likeness = (2 * product + _C1) * (2 * covariance + _C2)
        likeness /= (means[a] ** 2 + means[b] ** 2 + _C1) * (variances[a] + variances[b] + _C2)
        return max(float((1 - likeness).sum() / windows), 0)

    distances, pairs = {}, np.triu_indices(len(pictures), 1)
    with ThreadPoolExecutor() as pool:
        for metric in metrics:
            matrix = distances[metric] = np.zeros((len(pictures),) * 2)
            matrix[pairs] = matrix[pairs[::-1]] = list(
                pool.map(partial(distance, metric=metric), zip(*pairs, strict=True))
            )
    return distances


def _blurred(pictures: Floats) -> Floats:
    """Only the windows that lie wholly on the picture."""
    inner = slice(_RADIUS, -_RADIUS)
    return np.asarray(ndimage.gaussian_filter(pictures, _SIGMA, radius=_RADIUS, axes=(-2, -1))[..., inner, inner])

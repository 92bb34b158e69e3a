"""The six distances between surfaces: three from their pictures, and three from their geometry as Metro measures it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product

import igl
import numpy as np
from scipy import ndimage

from ..arrays import Floats, unit
from ..geometry.rays import RayCaster
from ..geometry.sampling import sample_by_area
from ..geometry.surface import Surface
from ..geometry.tidy import split_at_creases
from ..geometry.views import View, ball_around
from ..jobs.progress import SILENT, Progress
from .metrics import AMBIENT, DIFFUSE, METRICS, PIXELS, SHININESS, SPECULAR

# Samples on each surface: for two, and where there are many.
_SAMPLES_FOR_A_PAIR, _SAMPLES_FOR_MANY = 200_000, 20_000

DIRECTIONS = unit(np.array(list(product((1.0, -1.0), repeat=3))))  # a cube's corners
# Wang et al.'s Gaussian window and constants.
_SIGMA, _RADIUS, _C1, _C2 = 1.5, 5, 0.01**2, 0.03**2

_ALONG_EDGES = np.array([0.25, 0.5, 0.75])[:, None, None]


def distance_matrices(
    surfaces: Sequence[Surface], metrics: Sequence[str] = tuple(METRICS), progress: Progress = SILENT
) -> dict[str, Floats]:
    """For each metric, the symmetric (N, N) distances between the surfaces. Lengths are in their units."""
    for surface in surfaces:
        surface.check_has_area()
    seen = [name for name in metrics if METRICS[name].from_pictures]
    measured = [name for name in metrics if name not in seen]
    split = len(seen) / len(metrics)
    matrices = {name: np.zeros((len(surfaces),) * 2) for name in metrics}

    if seen:
        step = progress.part(0, split, "Comparing pictures")
        renderers, views = [PhongRenderer(surface) for surface in surfaces], views_of(surfaces)
        for view, _ in step.each(views):
            for name, matrix in picture_distances(np.array([each.picture(view) for each in renderers]), seen).items():
                matrices[name] += matrix / len(views)
    if measured:
        step = progress.part(split, 1, "Comparing surfaces")
        count = _SAMPLES_FOR_A_PAIR if len(surfaces) == 2 else _SAMPLES_FOR_MANY
        samples = [SurfaceSamples(surface, count) for surface in surfaces]
        for target, _ in step.each(range(len(surfaces))):
            field = DistanceField(surfaces[target])
            for source in (each for each in range(len(surfaces)) if each != target):
                gaps = samples[source].distances_to(field)
                for name in measured:
                    matrices[name][source, target] = gaps[name]
    # Each is the larger of the two directions.
    return {name: np.maximum(matrix, matrix.T) for name, matrix in matrices.items()}


def distances_between(
    first: Surface, second: Surface, metrics: Sequence[str] = tuple(METRICS), progress: Progress = SILENT
) -> dict[str, float]:
    """The distance between two surfaces by each metric."""
    return {name: float(matrix[0, 1]) for name, matrix in distance_matrices([first, second], metrics, progress).items()}


class ReferenceDistance:
    """One metric's distance from a fixed surface to many others, which are all framed as it is."""

    def __init__(self, surface: Surface, metric: str) -> None:
        self._metric = metric
        if METRICS[metric].from_pictures:
            renderer = PhongRenderer(surface)
            self._pictures = [(view, renderer.picture(view)) for view in views_of([surface])]
        else:
            self._field, self._samples = DistanceField(surface), SurfaceSamples(surface, _SAMPLES_FOR_A_PAIR)

    def __call__(self, other: Surface) -> float:
        metric = self._metric
        if not METRICS[metric].from_pictures:
            both_ways = (
                self._samples.distances_to(DistanceField(other)),
                SurfaceSamples(other, _SAMPLES_FOR_A_PAIR).distances_to(self._field),
            )
            return max(gaps[metric] for gaps in both_ways)
        renderer = PhongRenderer(other)
        pairs = (np.array([picture, renderer.picture(view)]) for view, picture in self._pictures)
        return float(np.mean([picture_distances(pair, [metric])[metric][0, 1] for pair in pairs]))


def views_of(surfaces: Sequence[Surface]) -> list[View]:
    """The eight views from a cube's corners, each framing all of the surfaces."""
    centre, radius = ball_around(surfaces)
    return [View(direction, centre, radius, PIXELS) for direction in DIRECTIONS]


class PhongRenderer:
    """Takes grey Phong-shaded pictures of one surface."""

    def __init__(self, surface: Surface) -> None:
        self._surface = split_at_creases(surface)
        self._rays = RayCaster(self._surface)

    def picture(self, view: View) -> Floats:
        """(pixels, pixels) brightness from 0 to 1. Both sides of a face are lit alike."""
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
    rows, columns = (slice(max(span[0] - 2 * _RADIUS, 0), span[-1] + 2 * _RADIUS + 1) for span in spans)
    pictures = pictures[:, rows, columns]
    means = _blurred(pictures) if "ssim" in metrics else pictures
    variances = _blurred(pictures**2) - means**2 if "ssim" in metrics else pictures

    def distance(pair: tuple[int, int], metric: str) -> float:
        a, b = pair
        if metric != "ssim":
            difference = np.abs(pictures[a] - pictures[b])
            if metric == "imn":
                return float(difference.sum() / pixels)
            return float(np.sqrt(np.square(difference).sum() / pixels))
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


class DistanceField:
    """The exact unsigned distance to a surface."""

    def __init__(self, surface: Surface) -> None:
        surface.check_has_area()
        self._mesh = surface.vertices.astype(float), surface.triangles[surface.face_areas > 0].astype(np.int64)
        self._tree = igl.AABB()
        self._tree.init(*self._mesh)

    def distances(self, positions: Floats) -> Floats:
        """(N,): how far each of (N, 3) positions is from the surface."""
        return np.sqrt(self._tree.squared_distance(*self._mesh, np.ascontiguousarray(positions, float))[0])


class SurfaceSamples:
    """Points spread by area for the means. The greatest distance also takes the corners, and a coarse mesh's edges."""

    def __init__(self, surface: Surface, count: int) -> None:
        triangles = surface.triangles[surface.face_areas > 0]
        self._count = count
        points = [
            sample_by_area(surface, count)[0].interpolate(surface.vertices),
            surface.vertices[np.flatnonzero(np.bincount(triangles.ravel()))],
        ]
        if 50 * len(triangles) < count:
            starts, ends = surface.vertices[triangles.ravel()], surface.vertices[np.roll(triangles, 1, 1).ravel()]
            points.append((starts + _ALONG_EDGES * (ends - starts)).reshape(-1, 3))
        self._points = np.concatenate(points)

    def distances_to(self, field: DistanceField) -> dict[str, float]:
        """The mean, RMS and greatest distance from these points to another surface, by the metric's name."""
        gaps = field.distances(self._points)
        by_area = gaps[: self._count]
        return {"mmn": float(by_area.mean()), "mrms": float(np.sqrt(np.mean(by_area**2))), "mhaus": float(gaps.max())}

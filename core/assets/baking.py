"""Baking softness into images by the UVs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from ..arrays import Floats, Ints, fill_nearest
from ..errors import SoftnessError
from ..geometry.rays import Hits, RayCaster
from ..geometry.sampling import sample_by_area
from ..geometry.surface import Surface
from ..ranking.pictures import png_bytes

_DOWN = np.array([0.0, 0.0, -1.0])
# Faces may share texels if they are this alike, and this share of the surface may be worse.
_ALIKE, _MOST_WRONG = 0.1, 0.03
# The field is smooth, so a larger image has its values at the vertices, and this many samples of what lies between.
_MOST_SAMPLES = 60_000


@dataclass(frozen=True, eq=False)
class Unwrapped:
    """An asset's triangles, each with its own corners."""

    corners: Floats  # (T, 3, 4): position and softness
    uv_maps: list[Floats]  # each (T, 3, 2)
    objects: Ints  # (T,)
    materials: Ints  # (T,)


@dataclass(frozen=True, eq=False)
class Chart:
    """The faces that one image serves."""

    corners: Floats
    uvs: Floats

    def hits(self, points: Floats) -> Hits:
        """The face that lies at each of (N, 2) UV coordinates."""
        # Faces in another tile of the UV plane use the same image.
        uvs = self.uvs - np.floor(self.uvs.mean(axis=1, keepdims=True))
        flat = Surface(np.pad(uvs.reshape(-1, 2), ((0, 0), (0, 1))), np.arange(uvs.size // 2).reshape(-1, 3))
        if not flat.face_areas.any():
            return Hits.none(len(points))
        return RayCaster(flat).cast(np.insert(points % 1, 2, 1, axis=1), _DOWN)

    def wrong_area(self) -> float:
        """The surface area that would read another face's softness from the image, or none at all."""
        surface = Surface(self.corners[..., :3].reshape(-1, 3), np.arange(self.corners.size // 4).reshape(-1, 3))
        if not surface.face_areas.any():
            return 0
        points, softness = sample_by_area(surface, 3000)[0], self.corners[..., 3].ravel()
        hits = self.hits(points.interpolate(self.uvs.reshape(-1, 2)))
        right = np.abs(hits.points.interpolate(softness) - points.interpolate(softness)[hits.found]) < _ALIKE
        return float(surface.face_areas.sum() * (1 - right.sum() / len(points)))


def charts_of(asset: Unwrapped) -> tuple[int, dict[tuple[int, ...], Chart]]:
    """The number of the UV map to use, and the fewest charts that do not overlap.

    That is one chart, or one by object, or one by object and material.
    """
    sides = np.diff(asset.corners[..., :3], axis=1)
    area = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).sum() / 2
    groupings = np.c_[np.zeros_like(asset.objects), asset.objects, asset.materials]
    for depth in range(3):
        keys, chart_of = np.unique(groupings[:, : depth + 1], axis=0, return_inverse=True)
        for number, uvs in enumerate(asset.uv_maps):
            chosen = [chart_of.ravel() == index for index in range(len(keys))]
            charts = [Chart(asset.corners[each], uvs[each]) for each in chosen]
            if sum(chart.wrong_area() for chart in charts) <= _MOST_WRONG * area:
                return number, {tuple(key[1:]): chart for key, chart in zip(keys.tolist(), charts, strict=True)}
    raise SoftnessError(
        "Its UVs overlap or tile where the softness differs. Add a UV map that does not, or use a channel"
    )


def baked(charts: Sequence[Chart], size: int, softness_at: Callable[[Floats], Floats] | None) -> Iterator[bytes]:
    """A 16-bit grey PNG for each chart. Texels between islands take the nearest value, so that seams do not show."""
    coarse = min(size, int(np.sqrt(_MOST_SAMPLES / len(charts))) + 1)
    samples = [_texels(chart, coarse) for chart in charts]
    every = np.concatenate([values for _, values in samples])
    field = softness_at(every[:, :3].astype(float)) if softness_at else every[:, 3]
    by_chart = np.split(field, np.cumsum([len(values) for _, values in samples]))
    for chart, (found, values), sampled in zip(charts, samples, by_chart, strict=False):
        between = ndimage.zoom(
            _filled(found, sampled - values[:, 3], 0), size / coarse, order=1, mode="nearest", grid_mode=True
        )
        found, values = _texels(chart, size)
        image = _filled(found, values[:, 3] + between[found], float(chart.corners[..., 3].mean()))
        yield png_bytes(Image.fromarray(np.rint(65535 * image.clip(0, 1)).astype(np.uint16)[::-1]))


def _texels(chart: Chart, size: int) -> tuple[np.ndarray, Floats]:
    """Which texels lie on a face, by row from the bottom, and the position and softness of each."""
    steps = (np.arange(size) + 0.5) / size
    found, values = [], []
    for rows in np.array_split(steps, 1 + size * size // 1_000_000):
        hits = chart.hits(np.dstack(np.meshgrid(steps, rows)).reshape(-1, 2))
        found.append(hits.found)
        values.append(hits.points.interpolate(chart.corners.reshape(-1, 4)).astype(np.float32))
    return np.concatenate(found).reshape(size, size), np.concatenate(values)


def _filled(found: np.ndarray, values: Floats, otherwise: float) -> Floats:
    image = np.full(found.shape, otherwise)
    image[found] = values
    return fill_nearest(image, found)

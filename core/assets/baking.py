"""Baking softness into images by the UVs."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from ..arrays import Bools, Floats, Ints, fill_nearest, row_keys
from ..errors import SoftnessError
from ..geometry.rays import Hits, RayCaster
from ..geometry.sampling import sample_by_area
from ..geometry.surface import Surface
from ..parallel import in_parallel

_DOWN = np.array([0.0, 0.0, -1.0])
# Faces may share texels if they are this alike, and this share of the surface may be worse.
_ALIKE, _MOST_WRONG = 0.1, 0.03
# The field is smooth, so an image has its values at the vertices, and at the corners of about this many faces between.
_MOST_FACES = 60_000
_QUARTERS = [[0, 3, 5], [1, 4, 3], [2, 5, 4], [3, 4, 5]]  # of a face's corners, and then the middles of its sides
_TEXELS_AT_ONCE, _LARGEST_EXACT = 1 << 16, 1024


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
        """The face that lies at each of (N, 2) UV coordinates, from 0 to 1."""
        return self._rays.cast(np.insert(points, 2, 1, axis=1), _DOWN) if self._rays else Hits.none(len(points))

    @cached_property
    def _rays(self) -> RayCaster | None:
        # Where faces overlap the first lies on top, or the image would be a patchwork of them.
        heights = np.linspace(0.5, 0, len(self.uvs)).repeat(3)
        flat = Surface(np.c_[self.uvs.reshape(-1, 2), heights], np.arange(len(heights)).reshape(-1, 3))
        return RayCaster(flat) if flat.face_areas.any() else None

    def wrong_area(self) -> float:
        """The surface area that would read another face's softness from the image, or none at all."""
        surface = Surface(self.corners[..., :3].reshape(-1, 3), np.arange(self.corners.size // 4).reshape(-1, 3))
        if not surface.face_areas.any():
            return 0
        points, softness = sample_by_area(surface, 3000)[0], self.corners[..., 3].ravel()
        hits = self.hits(points.interpolate(self.uvs.reshape(-1, 2)) % 1)
        right = np.abs(hits.points.interpolate(softness) - points.interpolate(softness)[hits.found]) < _ALIKE
        return float(surface.face_areas.sum() * (1 - right.sum() / len(points)))


def charts_of(asset: Unwrapped) -> tuple[int, dict[tuple[int, ...], Chart]]:
    """The number of the UV map to use, and the fewest charts that do not overlap.

    That is one chart, or one by object, or one by object and material.
    """
    area = _areas(asset.corners).sum()
    groupings = np.c_[np.zeros_like(asset.objects), asset.objects, asset.materials]
    for depth in range(3):
        keys, chart_of = np.unique(groupings[:, : depth + 1], axis=0, return_inverse=True)
        for number, uvs in enumerate(asset.uv_maps):
            uvs = uvs - np.floor(uvs.mean(axis=1, keepdims=True))  # Faces in another tile use the same image.
            chosen = [chart_of.ravel() == index for index in range(len(keys))]
            charts = [Chart(asset.corners[each], uvs[each]) for each in chosen]
            if sum(chart.wrong_area() for chart in charts) <= _MOST_WRONG * area:
                return number, {tuple(key[1:]): chart for key, chart in zip(keys.tolist(), charts, strict=True)}
    raise SoftnessError(
        "Its UVs overlap or tile where the softness differs. Add a UV map that does not, or use a channel"
    )


def baked(charts: Sequence[Chart], size: int, softness_at: Callable[[Floats], Floats] | None) -> Iterator[bytes]:
    """A 16-bit grey PNG for each chart. Texels between islands take the nearest value, so that seams do not show."""
    if softness_at:
        charts = _refined(charts, min(size**2, _MOST_FACES), softness_at)
    for chart in charts:
        found, image = _texels(chart, size)
        image += 0 if found.any() else chart.corners[..., 3].mean()
        levels = _spread((65535 * image.clip(0, 1, out=image) + 0.5).astype(np.uint16), found)
        # Harder compression would take longer than all the rest.
        Image.fromarray(levels[::-1]).save(file := io.BytesIO(), "PNG", compress_level=1)
        yield file.getvalue()


def _refined(charts: Sequence[Chart], count: int, softness_at: Callable[[Floats], Floats]) -> list[Chart]:
    """The charts with their large faces cut into about that many, whose new corners have the softness there."""
    whole = sum(_areas(chart.corners).sum() for chart in charts)
    by_chart = []
    for chart in charts:
        faces, done = np.dstack([chart.corners, chart.uvs, np.indices(chart.uvs.shape[:2])[0]]), []
        while (is_large := _areas(faces) > 2 * whole / count).any():
            done.append(faces[~is_large])
            middles = (faces[is_large] + np.roll(faces[is_large], -1, axis=1)) / 2
            middles[..., 3] = np.nan
            faces = np.concatenate([faces[is_large], middles], axis=1)[:, _QUARTERS].reshape(-1, *faces.shape[1:])
        faces = np.concatenate([*done, faces])
        by_chart.append(faces[np.argsort(faces[:, 0, -1], kind="stable"), :, :-1])  # in their faces' order
    faces = np.concatenate(by_chart)
    if len(places := faces[(is_new := np.isnan(faces[..., 3])), :3]):
        _, firsts, repeats = np.unique(row_keys(places), return_index=True, return_inverse=True)
        faces[is_new, 3] = softness_at(places[firsts])[repeats]
    return [Chart(each[..., :4], each[..., 4:]) for each in np.split(faces, np.cumsum([*map(len, by_chart)])[:-1])]


def _areas(corners: Floats) -> Floats:
    sides = np.diff(corners[..., :3], axis=1)
    return np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2


def _texels(chart: Chart, size: int) -> tuple[Bools, Floats]:
    """Which texels lie on a face, by row from the bottom, and the softness of each."""
    steps, by_corner = (np.arange(size) + 0.5) / size, chart.corners[..., 3].ravel()
    found, values = np.empty((size, size), bool), np.zeros((size, size), np.float32)

    def fill(rows: slice) -> None:
        hits = chart.hits(np.dstack(np.meshgrid(steps, steps[rows])).reshape(-1, 2))
        found[rows] = hits.found.reshape(-1, size)
        values[rows][found[rows]] = hits.points.interpolate(by_corner)

    height = max(_TEXELS_AT_ONCE // size, 1)
    in_parallel(fill, [slice(row, row + height) for row in range(0, size, height)])
    return found, values


def _spread(image: np.ndarray, known: Bools) -> np.ndarray:
    """As `fill_nearest`, which is slow on a large image. There, islands grow by texels, and then by blocks."""
    size, block = len(image), -(-len(image) // _LARGEST_EXACT)
    if block == 1 or not known.any():
        return fill_nearest(image, known)
    values, is_empty, sides = np.pad(image, 1).ravel(), np.pad(~known, 1).ravel(), (1, -1, size + 2, -size - 2)
    beside_empty = np.logical_or.reduce([np.roll(is_empty, side) for side in sides])
    front = np.flatnonzero(np.pad(known, 1).ravel() & beside_empty)
    for _ in range(4 * block):
        reached = []
        for side in sides:
            reached.append(new := front[is_empty[front + side]] + side)
            values[new], is_empty[new] = values[new - side], False
        front = np.concatenate(reached)
    image, empty = (each.reshape(size + 2, -1)[1:-1, 1:-1] for each in (values, is_empty))
    blocks = fill_nearest(image[::block, ::block], ~empty[::block, ::block])
    return np.where(empty, blocks.repeat(block, axis=0).repeat(block, axis=1)[:size, :size], image)

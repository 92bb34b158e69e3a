"""The three distances between surfaces themselves, as Metro measures them."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints, row_keys
from ..geometry.nearest import Locator
from ..geometry.sampling import sample_by_areas
from ..geometry.surface import Surface

_ALONG_EDGES = np.array([0.25, 0.5, 0.75])[:, None, None]


class SurfaceSamples:
    """About `count` points on each surface, spread by area, for the means.

    The greatest distance also takes the corners, and a coarse mesh's edges. What several surfaces share is sampled
    once: a palette's levels have four fifths of their triangles in common with the next.
    """

    def __init__(self, surfaces: Sequence[Surface], count: int) -> None:
        faces, first_faces = _distinct([row_keys(each.vertices)[each.triangles].sum(axis=1) for each in surfaces])
        points, areas, on_faces = [], [], []
        for surface, own, is_first in zip(surfaces, faces, first_faces, strict=True):
            if area := (unsampled := surface.face_areas * is_first).sum():
                samples, drawn = sample_by_areas(
                    surface, max(round(count * area / surface.face_areas.sum()), 1), unsampled
                )
                points.append(samples.interpolate(surface.vertices))
                areas.append(np.full(len(drawn), area / len(drawn)))
                on_faces.append(own[drawn])
        area_of, face_of = np.concatenate(areas), np.concatenate(on_faces)
        self._by_area, self._shares = [], []
        for own in faces:
            times = np.bincount(own, minlength=face_of.max() + 1)[face_of]  # A doubled face counts twice.
            self._by_area.append(by_area := np.flatnonzero(times))
            self._shares.append((own_areas := (area_of * times)[by_area]) / own_areas.sum())

        outlines = [_outline(each, count) for each in surfaces]
        numbers, firsts = _distinct([*map(row_keys, outlines)])
        self._on_outline = [len(face_of) + own for own in numbers]
        self._points = np.concatenate([*points, *(each[first] for each, first in zip(outlines, firsts, strict=True))])

    def distances_to(self, target: Locator, same_as: int | None = None) -> dict[str, Floats]:
        """By the metric's name: each surface's distance to the target, which may be the `same_as` one of them."""
        gaps, is_off = np.zeros(len(self._points)), np.ones(len(self._points), bool)
        if same_as is not None:
            is_off[self._by_area[same_as]] = is_off[self._on_outline[same_as]] = False
        gaps[is_off] = target.distances(self._points.compress(is_off, axis=0))
        rows = []
        for by_area, shares, on_outline in zip(self._by_area, self._shares, self._on_outline, strict=True):
            own = gaps[by_area]
            rows.append((shares @ own, np.sqrt(shares @ own**2), max(own.max(initial=0), gaps[on_outline].max())))
        return dict(zip(("mmn", "mrms", "mhaus"), np.transpose(rows), strict=True))


def _outline(surface: Surface, count: int) -> Floats:
    faced = surface.part(surface.face_areas > 0)[0]
    if 50 * len(faced.triangles) >= count:
        return faced.vertices
    starts, ends = faced.vertices[faced.triangles.ravel()], faced.vertices[np.roll(faced.triangles, 1, 1).ravel()]
    return np.r_[faced.vertices, ((1 - _ALONG_EDGES) * starts + _ALONG_EDGES * ends).reshape(-1, 3)]


def _distinct(keys: list[Ints]) -> tuple[list[Ints], list[np.ndarray]]:
    """For each list: its keys' numbers in the order of their first coming, and whether this is that."""
    _, firsts, numbers = np.unique(np.concatenate(keys), return_index=True, return_inverse=True)
    is_first, ends = np.bincount(firsts, minlength=len(numbers)) > 0, np.cumsum([*map(len, keys)])[:-1]
    return np.split((np.cumsum(is_first) - 1)[firsts][numbers], ends), np.split(is_first, ends)

"""Finding pairs of points that can be seen together."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..geometry.nearest import Locator
from ..geometry.rays import RayCaster
from ..geometry.sampling import sample_by_area
from ..geometry.surface import Surface, SurfacePoints
from ..geometry.tidy import split_at_creases
from ..geometry.views import ball_around, sphere_directions

DIRECTIONS = sphere_directions(32)
_FROM_ABOVE = DIRECTIONS[:, 2] > -0.1  # Few people look at furniture from below.
_CANDIDATES = 6000
_LEAST_FACING, _LEAST_APART = 0.25, 0.18  # the second in radii, on the picture


@dataclass(frozen=True, eq=False)
class VisiblePair:
    """Two points, and a view that shows both."""

    points: Floats  # (2, 6): positions, and normals on the side that is seen
    view: int  # of DIRECTIONS

    def swapped(self) -> "VisiblePair":
        return VisiblePair(self.points[::-1], self.view)


class PairFinder:
    """Finds pairs of points on one surface that a single picture can show."""

    def __init__(self, surface: Surface) -> None:
        self.surface = split_at_creases(surface)
        self.rays, self.ball = RayCaster(self.surface), ball_around([self.surface])

    def random_pairs(self, count: int, random: np.random.Generator) -> list[VisiblePair]:
        """`count` pairs drawn evenly by area over what can be seen. A shape that shows too little gives fewer."""
        points, seen = self._visibility(sample_by_area(self.surface, _CANDIDATES)[0])
        seen &= _FROM_ABOVE
        pair_views: list[VisiblePair] = []
        for first in random.permutation(np.flatnonzero(seen.any(axis=1)))[: 3 * count]:
            # The first point is not given up for want of a partner, or hidden corners would be left out.
            partners = random.permutation(np.flatnonzero((seen & seen[first]).any(axis=1)))[:20]
            pairs = np.column_stack([np.full(len(partners), first), partners])
            if found := next((each for each in self._pair_views(points, seen, pairs) if each), None):
                pair_views.append(found[0].swapped() if random.random() < 0.5 else found[0])
            if len(pair_views) == count:
                break
        return pair_views

    def known_pairs(self, ends: Floats) -> list[list[VisiblePair]]:
        """For each of (P, 2, 3) pairs, the views that show both ends: the best first, and maybe none."""
        points, seen = self._visibility(Locator(self.surface).locate(ends.reshape(-1, 3)))
        return self._pair_views(points, seen, np.arange(len(points)).reshape(-1, 2), 0.4 * _LEAST_APART)

    def _visibility(self, on_surface: SurfacePoints) -> tuple[Floats, Bools]:
        positions, normals = (
            on_surface.interpolate(each) for each in (self.surface.vertices, self.surface.vertex_normals)
        )
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
        unhidden = np.column_stack([self.rays.escapes(positions, direction) for direction in DIRECTIONS])
        return np.c_[positions, normals], unhidden & (np.abs(normals @ DIRECTIONS.T) > _LEAST_FACING)

    def _pair_views(
        self, points: Floats, seen: Bools, pairs: Ints, least_apart: float = _LEAST_APART
    ) -> list[list[VisiblePair]]:
        between = np.diff(points[pairs, :3], axis=1)[:, 0] / self.ball[1]
        apart = np.square(between).sum(axis=1, keepdims=True) - np.square(between @ DIRECTIONS.T) > least_apart**2
        facing = points[pairs, 3:] @ DIRECTIONS.T
        # Square on, a line along the normal would shrink to a dot. A little from above is the familiar view.
        merit = -np.abs(np.abs(facing) - 0.65).max(axis=1) - 0.6 * np.abs(DIRECTIONS[:, 2] - 0.45)
        usable = seen[pairs].all(axis=1) & apart
        return [
            [
                VisiblePair(np.c_[points[pair, :3], points[pair, 3:] * np.sign(facing[index, :, view, None])], view)
                for view in np.argsort(-merit[index]).tolist()
                if usable[index, view]
            ]
            for index, pair in enumerate(pairs)
        ]

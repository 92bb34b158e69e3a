"""Orthographic views of a surface."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats
from .directions import upright_frames
from .surface import Surface

if TYPE_CHECKING:
    from .rays import Hits, RayCaster


def ball_around(surfaces: Sequence[Surface]) -> tuple[Floats, float]:
    """The centre and radius. Vertices without a face do not count."""
    corners = np.concatenate(
        [each.vertices[np.bincount(each.triangles.ravel(), minlength=len(each.vertices)) > 0] for each in surfaces]
    )
    centre = (corners.min(axis=0) + corners.max(axis=0)) / 2
    return centre, 1.02 * float(np.linalg.norm(corners - centre, axis=1).max())


@dataclass(frozen=True)
class View:
    """An upright square picture of the ball around `centre`. Row 0 is the bottom."""

    towards_camera: Floats
    centre: Floats
    radius: float
    pixels: int

    @cached_property
    def frame(self) -> Floats:
        return upright_frames(self.towards_camera)

    @property
    def pixel_size(self) -> float:
        return 2 * self.radius / self.pixels

    def project(self, positions: Floats) -> tuple[Floats, Floats, Floats]:
        """The row, column and depth of each position. Whole numbers are pixel centres."""
        right, up, nearness = self.frame @ (positions - self.centre).T
        middle = (self.pixels - 1) / 2
        return middle + up / self.pixel_size, middle + right / self.pixel_size, self.radius - nearness

    def render(self, rays: "RayCaster") -> "Hits":
        """One ray a pixel, row by row. A hit's distance is its depth."""
        steps = (np.arange(self.pixels) - (self.pixels - 1) / 2) * self.pixel_size
        right, up, back = self.frame
        origins = self.centre + self.radius * back + steps[:, None, None] * up + steps[None, :, None] * right
        return rays.cast(origins.reshape(-1, 3), -back)

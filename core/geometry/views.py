"""Directions to look from, and orthographic views of a surface."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, ranges, unit
from .surface import Surface

if TYPE_CHECKING:
    from .rays import Hits, RayCaster


def sphere_directions(count: int) -> Floats:
    """(count, 3) unit vectors spread evenly over the sphere, on a Fibonacci spiral."""
    heights = 1 - (2 * np.arange(count) + 1) / count
    turns = (np.arange(count) + 0.5) * np.pi * (3 - np.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(turns), radii * np.sin(turns), heights])


def upright_frames(directions: Floats) -> Floats:
    """(..., 3, 3): for each unit direction the rows right, up and itself, with up as near to Z as can be."""
    right = np.cross([0.0, 0.0, 1.0], directions)
    vertical = np.linalg.norm(right, axis=-1, keepdims=True) < 1e-3
    right = unit(np.where(vertical, [1.0, 0.0, 0.0], right))
    return np.stack([right, np.cross(directions, right), directions], axis=-2)


def ball_around(surfaces: Sequence[Surface]) -> tuple[Floats, float]:
    """The centre and radius of a ball that holds the surfaces. Vertices without a face do not count."""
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
        """(3, 3): the rows are right, up and towards the camera."""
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
        """Cast one ray a pixel, row by row. A hit's distance is its depth."""
        steps = (np.arange(self.pixels) - (self.pixels - 1) / 2) * self.pixel_size
        right, up, back = self.frame
        # Only within the octagon around the surface, which is often a third of the picture.
        sides = np.array([up, right, right + up, right - up])
        reaches = sides @ rays.surface.vertices.T
        low, high = np.array([reaches.min(axis=1) - self.pixel_size, reaches.max(axis=1) + self.pixel_size])
        rows, *others = np.c_[low, high] - (sides @ self.centre)[:, None]
        spans = np.array(others)[..., None] + np.array([0, -1, 1])[:, None, None] * steps
        first, last = np.searchsorted(steps, [spans[:, 0].max(axis=0), spans[:, 1].min(axis=0)])
        counts = (last - first).clip(min=0) * ((steps > rows[0]) & (steps < rows[1]))
        row, column = np.repeat(np.arange(self.pixels), counts), ranges(first, counts)

        starts = self.centre + self.radius * back + steps[:, None] * up
        hits = rays.cast(starts.take(row, axis=0) + (steps[:, None] * right).take(column, axis=0), -back)
        found = np.zeros(self.pixels**2, bool)
        found[row * self.pixels + column] = hits.found
        return replace(hits, found=found)

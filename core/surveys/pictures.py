"""A question as a picture: the bare shape, with A and B and a line along each one's normal."""

import io
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..arrays import Floats, unit
from ..geometry.surface import Surface
from ..geometry.views import View, sphere_directions
from .visibility import PairFinder

SIDE = 640
_DRAWN = 1024  # Scaling down smooths the edges.
_LINE, _BADGE = 0.13, 30  # in radii, and in drawn pixels
_COLOURS = "#c8281e", "#1450c8"
_LIGHT = unit(np.array([-0.35, 0.6, 0.72]))


class QuestionRenderer:
    """Takes the pictures of one shape's questions, all from one side."""

    def __init__(self, finder: PairFinder, towards_camera: Floats) -> None:
        centre, radius = finder.ball
        self._view = View(towards_camera, centre, 1.06 * radius, _DRAWN)
        self._bare = _rendered(finder, self._view)
        self._small = self._bare.resize((SIDE, SIDE), Image.Resampling.LANCZOS)

    def picture(self, points: Floats) -> bytes:
        """A JPEG of the shape with A and B marked. `points` are their (2, 6) positions and normals."""
        view, image = self._view, self._bare.convert("RGB")
        feet, tips = (_pixels(view, points[:, :3] + reach * view.radius * points[:, 3:]) for reach in (0, _LINE))
        along = np.where(np.linalg.norm(tips - feet, axis=1, keepdims=True) > 4, unit(tips - feet), [0, -1])
        badges = feet + along * (np.linalg.norm(tips - feet, axis=1, keepdims=True).clip(min=30) + _BADGE)
        # A letter must cover neither the other letter nor its point: it slides aside along the line between the points.
        aside = unit(feet[0] - feet[1]) * np.array([[1], [-1]])
        while min(np.linalg.norm(badges - others[::-1], axis=1).min() for others in (badges, feet)) < 2.1 * _BADGE:
            badges += 4 * aside
        badges = badges.clip(_BADGE + 2, _DRAWN - _BADGE - 2)
        pen, font = ImageDraw.Draw(image), ImageFont.load_default(44)
        for letter, colour, foot, tip, badge in zip("AB", _COLOURS, feet, tips, badges, strict=True):
            for fill, width in (("white", 4), (colour, 0)):
                pen.line([*foot, *tip, *badge], fill, 6 + width, joint="curve")
                pen.circle(tuple(foot), 8 + width / 2, fill)
                pen.circle(tuple(badge), _BADGE + width / 2, fill)
            pen.text(tuple(badge), letter, "white", font, "mm", stroke_width=1)
        # Only where the marks are is it scaled down again.
        picture, zoom = self._small.convert("RGB"), _DRAWN / SIDE
        for marks in np.stack([feet, tips, badges], axis=1):
            box = np.r_[marks.min(axis=0) - 2 * _BADGE, marks.max(axis=0) + 2 * _BADGE] / zoom
            left, top, right, bottom = box.clip(0, SIDE).astype(int).tolist()
            drawn = left * zoom, top * zoom, right * zoom, bottom * zoom
            picture.paste(image.resize((right - left, bottom - top), Image.Resampling.LANCZOS, drawn), (left, top))
        picture.save(file := io.BytesIO(), "JPEG", quality=82)
        return file.getvalue()


def _rendered(finder: PairFinder, view: View) -> Image.Image:
    hits = view.render(finder.rays)
    normals = unit(hits.points.interpolate(finder.surface.vertex_normals))
    facing, lit = np.array([view.frame[2], _LIGHT @ view.frame]) @ normals.T
    grey, depths = np.full(_DRAWN**2, 255, np.float32), np.full(_DRAWN**2, 3, np.float32)
    grey[hits.found] = 255 * (0.3 + 0.42 * np.where(facing < 0, -lit, lit).clip(min=0) + 0.16 * np.abs(facing))
    # Darkening what lies behind a nearer part tells two faces of one slant apart.
    depths[hits.found] = hits.distances / view.radius
    down, across = np.gradient(depths.reshape(_DRAWN, _DRAWN))
    grey[(down * down + across * across).ravel() > 0.012**2] *= 0.6
    return Image.fromarray(np.rint(grey).astype(np.uint8).reshape(_DRAWN, _DRAWN)[::-1])


@cache
def examples() -> list[tuple[bytes, str]]:
    """Pictures with their answers, of a stool that is in no survey, so that they give no control away."""
    finder, camera = PairFinder(_stool()), unit(np.array([0.45, -1, 0.5]))
    cushion, legs = [-0.15, -0.2, 0.95, -0.1, -0.3, 0.95], [[x, -0.44, 0.3, 0, -1, 0] for x in (-0.38, 0.38)]
    renderer, pairs = QuestionRenderer(finder, camera), ([cushion, legs[1]], [legs[0], cushion], legs)
    return [(renderer.picture(np.array(pair)), answer) for pair, answer in zip(pairs, ("a", "b", "same"), strict=True)]


def _pixels(view: View, positions: Floats) -> Floats:
    rows, columns, _ = view.project(positions)
    return np.column_stack([columns, view.pixels - 1 - rows])


def _stool() -> Surface:
    from scipy.spatial import ConvexHull

    def box(middle: list[float], sides: list[float]) -> Floats:
        return np.array(middle) + (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * sides

    ball = sphere_directions(3000)
    cushion = np.sign(ball) * np.abs(ball) ** [0.5, 0.5, 0.9] * [0.5, 0.5, 0.15] + [0, 0, 0.81]
    legs = [box([x, y, 0.3], [0.12, 0.12, 0.6]) for x in (-0.38, 0.38) for y in (-0.38, 0.38)]
    return Surface.joined(
        [Surface(part, ConvexHull(part).simplices) for part in (cushion, box([0, 0, 0.65], [1, 1, 0.1]), *legs)]
    )

"""Small pictures of maps. They are coloured last, once the scale of the whole set is known."""

import io
import math
from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..arrays import Floats, unit
from ..geometry.rays import RayCaster
from ..geometry.surface import Surface
from ..geometry.views import View, ball_around
from ..maps.display import DEFAULT_COLORMAP, colours_of
from ..measures.score_range import ScoreRange
from .entry import Entry, mean_softness

COLUMNS, A_SHEET = 8, 96
_SIDE, _CAPTION, _HEAD = 200, 36, 56
_TOWARDS_CAMERA, _TOWARDS_LIGHT = unit(np.array([[0.5, -1.0, 0.55], [0.2, -0.7, 1.0]]))


def entry_of(surface: Surface, scores: Floats, side: int = _SIDE) -> Entry:
    """The entry for a surface with (V,) scores.

    Its thumbnail is a PNG of twice the size, whose two channels are the score within its span and the light.
    """
    span, view = ScoreRange.of(scores), View(_TOWARDS_CAMERA, *ball_around([surface]), 2 * side)
    hits, channels = view.render(RayCaster(surface)), np.zeros((view.pixels**2, 2))
    light = 0.55 + 0.45 * np.abs(surface.face_normals[hits.faces] @ _TOWARDS_LIGHT)
    channels[hits.found] = np.column_stack([span(hits.points.interpolate(scores)), light])
    rows = np.rint(255 * channels).astype(np.uint8).reshape(view.pixels, view.pixels, 2)
    return Entry(mean_softness(surface, scores), span, png_bytes(Image.fromarray(rows[::-1])))


def coloured(entry: Entry, scale: ScoreRange) -> Image.Image:
    """The entry's thumbnail, in colours that span `scale`."""
    within_span, light = np.moveaxis(np.array(Image.open(io.BytesIO(entry.thumbnail))), 2, 0)
    table = colours_of(scale(np.linspace(entry.span.low, entry.span.high, 256)), DEFAULT_COLORMAP)
    colours = np.where(light[..., None] > 0, light[..., None] * table[within_span], 255)
    return Image.fromarray(np.rint(colours).astype(np.uint8)).reduce(2)


def contact_sheet(entries: Iterable[tuple[str, Entry]], count: int, scale: ScoreRange) -> bytes:
    """A PNG of `count` named entries in rows, under a legend."""
    width, rows = _SIDE * min(max(count, 2), COLUMNS), math.ceil(count / COLUMNS)
    sheet = Image.new("RGB", (width, _HEAD + rows * (_SIDE + _CAPTION)), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    ramp = np.rint(255 * colours_of(np.linspace(0, 1, 300), DEFAULT_COLORMAP)).astype(np.uint8)
    sheet.paste(Image.fromarray(np.tile(ramp, (14, 1, 1))), (width // 2 - 150, 12))
    for x, words, anchor in ((-150, f"Hardest, {scale.low:.2f}", "la"), (150, f"Softest, {scale.high:.2f}", "ra")):
        pen.text((width // 2 + x, 30), words, "black", font, anchor)
    for place, (name, entry) in enumerate(entries):
        x, y = place % COLUMNS * _SIDE, _HEAD + place // COLUMNS * (_SIDE + _CAPTION)
        sheet.paste(coloured(entry, scale), (x, y))
        short = " ".join((name if len(name) <= 28 else f"...{name[-25:]}").split())
        for line, words in enumerate((short, f"{entry.softness:.3f}")):
            pen.text((x + _SIDE // 2, y + _SIDE + 15 * line), words, "black", font, "ma")
    return png_bytes(sheet)


def png_bytes(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()

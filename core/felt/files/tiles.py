"""One sheet at true size on as many pages as it takes, for a printer and scissors."""

import io
import math

import numpy as np
import shapely
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from shapely import LineString

from ...arrays import Floats
from ..lettering import strokes_of, text_size
from ..settings import PAPERS
from ..sheets import PlacedPiece, Sheet
from . import COLOURS, CUT, ENGRAVE
from .drawing import draw_lines

# Printers cannot reach the border. Neighbouring pages share a strip, with the same crosses in it.
_BORDER, _FOOT, OVERLAP, _BAR = 10.0, 10.0, 10.0, 50.0
_GREY = "#808080"


def sheet_pdf(sheet: Sheet, paper: str) -> bytes:
    outlines = shapely.STRtree([each.outline for each in sheet.pieces])
    upright = np.array(PAPERS[paper])
    page, tiles = min(
        ((each, _tiles(outlines, each)) for each in (upright, upright[::-1])), key=lambda way: len(way[1])
    )
    window = _window(page)
    canvas = Canvas(file := io.BytesIO(), tuple(page * mm), invariant=True)
    canvas.setTitle(sheet.name)
    canvas.setViewerPreference("PrintScaling", "None")
    for (column, row), low in tiles.items():
        canvas.scale(mm, mm)
        _draw_foot(canvas, f"{sheet.name.replace('_', ' ')}   row {row}  column {column}", page[0])
        canvas.translate(_BORDER - low[0], _BORDER + _FOOT - low[1])
        clip = canvas.beginPath()
        clip.rect(*low, *window)
        canvas.clipPath(clip, stroke=0)
        on_page = [sheet.pieces[index] for index in np.sort(outlines.query(shapely.box(*low, *(low + window))))]
        draw_lines(canvas, _crosses(low, window), _GREY, 0.15)
        draw_lines(canvas, [line for each in on_page if not each.piece.spot for line in _name(each)], _GREY, 0.15)
        draw_lines(canvas, [line for each in on_page for line in each.marks], COLOURS[ENGRAVE][0], 0.15)
        draw_lines(canvas, [line for each in on_page for line in each.cuts], COLOURS[CUT][0], 0.2)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _window(page: Floats) -> Floats:
    return page - 2 * _BORDER - np.array([0, _FOOT])


def _tiles(outlines: shapely.STRtree, page: Floats) -> dict[tuple[int, int], Floats]:
    """By column and row from the top left, the lower left corner of each page that has a piece on it."""
    left, bottom, right, top = shapely.total_bounds(outlines.geometries) + np.array([-1, -1, 1, 1])
    window = _window(page)
    step = window - OVERLAP
    columns, rows = (max(1, math.ceil(each)) for each in (np.array([right - left, top - bottom]) - OVERLAP) / step)
    lows = {
        (column + 1, row + 1): np.array([left + column * step[0], top - window[1] - row * step[1]])
        for row in range(rows)
        for column in range(columns)
    }
    return {
        key: low for key, low in lows.items() if len(outlines.query(shapely.box(*low, *low + window), "intersects"))
    }


def _crosses(low: Floats, window: Floats) -> list[LineString]:
    middles = low + OVERLAP / 2 + np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * (window - OVERLAP)
    return [LineString([middle - arm, middle + arm]) for middle in middles for arm in 4 * np.eye(2)]


def _name(placed: PlacedPiece) -> list[LineString]:
    """On paper, every piece can carry its name."""
    radius = shapely.maximum_inscribed_circle(placed.outline, 0.2)
    height = np.clip(2 * radius.length / np.hypot(*text_size(placed.piece.name, 1)), 1.2, 5)
    return strokes_of(placed.piece.name, np.array(radius.coords[0]), height, underlined=True)


def _draw_foot(canvas: Canvas, title: str, page_width: float) -> None:
    right, words = page_width - _BORDER, f"print at 100%   {_BAR:g} mm"
    bar = LineString([(right - _BAR, _BORDER + 3), (right - _BAR, _BORDER), (right, _BORDER), (right, _BORDER + 3)])
    middles = _BORDER + text_size(title, 2.2)[0] / 2, right - _BAR / 2
    strokes = [
        strokes_of(text, np.array([x, _BORDER + 3]), 2.2) for text, x in zip((title, words), middles, strict=True)
    ]
    draw_lines(canvas, [bar, *strokes[0], *strokes[1]], _GREY, 0.2)

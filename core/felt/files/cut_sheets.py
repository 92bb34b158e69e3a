"""One sheet at true size: as SVG and DXF for a cutter, and as a tiled PDF for a printer and scissors."""

import io
import math
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
import shapely
from ezdxf import units
from ezdxf.filemanagement import new
from ezdxf.lldxf.types import DXFTag
from reportlab import rl_config
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from shapely import Geometry, LineString

from ...arrays import Floats, formatted
from ..marks import strokes_of, text_size
from ..settings import PAPERS
from ..sheets import PlacedPiece, Sheet

# By operation, in the order to do them: its colour in SVG and PDF, and in DXF's palette.
ENGRAVE, CUT = "engrave", "cut"
COLOURS = {ENGRAVE: ("#0000ff", 5), CUT: ("#ff0000", 1)}
# In mm. A laser's print driver engraves a line that is wider than 0.076 mm, and does not cut it.
HAIRLINE, _FINEST_PRINTED, _FOR_SCISSORS = 0.025, 0.07, 0.2
_NAMESPACES = {"xmlns": "http://www.w3.org/2000/svg", "xmlns:inkscape": "http://www.inkscape.org/namespaces/inkscape"}

rl_config.useA85 = 0  # It makes a PDF larger, and is slow.

# Printers cannot reach the border. Neighbouring pages share a strip, with the same crosses in it.
_BORDER, _FOOT, OVERLAP, _BAR = 10.0, 10.0, 10.0, 50.0
_GREY, BENEATH = "#808080", "#00a040"


def sheet_svg(sheet: Sheet, compound: bool = False) -> bytes:
    """The sheet as an SVG in millimetres, seen from above: a layer for each operation, and a group for each piece.

    With `compound`, each piece's cuts are one path, and so are all the marks.
    """
    width, height = sheet.size
    size = {"width": f"{width:g}mm", "height": f"{height:g}mm", "viewBox": f"0 0 {width:g} {height:g}"}
    svg = Element("svg", {**_NAMESPACES, **size})
    for operation, (colour, _) in COLOURS.items():
        # Each path repeats its style, as some cutters' software does not inherit it.
        style = {"fill": "none", "stroke": colour, "stroke-width": f"{HAIRLINE:g}"}
        layer = SubElement(
            svg, "g", {"id": operation, "inkscape:groupmode": "layer", "inkscape:label": operation, **style}
        )
        groups = [(each.piece.name, {CUT: each.cuts, ENGRAVE: each.marks}[operation]) for each in sheet.pieces]
        if compound and operation == ENGRAVE:
            groups = [("marks", [line for _, lines in groups for line in lines])]
        for name, lines in (group for group in groups if group[1]):
            group, paths = SubElement(layer, "g", {"inkscape:label": name}), [_svg_path(line, height) for line in lines]
            for path in [" ".join(paths)] if compound else paths:
                SubElement(group, "path", {"d": path, **style, **({"fill-rule": "evenodd"} if compound else {})})
    indent(svg)
    return bytes(tostring(svg, "utf-8", xml_declaration=True))


def _svg_path(line: LineString, sheet_height: float) -> str:
    points, is_closed = _corners(line)
    return "M " + formatted(points * [1, -1] + [0, sheet_height], " L %.3f,%.3f")[3:] + " Z" * is_closed


def _corners(line: LineString) -> tuple[Floats, bool]:
    """A closed line's are without the repeated one."""
    points = shapely.get_coordinates(line)
    return (points[:-1], True) if points[0].tolist() == points[-1].tolist() else (points, False)


class _Vertices(DXFTag):
    """A polyline's vertices as one tag. ezdxf's own take a second a sheet to write."""

    def __init__(self, points: Floats) -> None:
        self._points = points

    def __len__(self) -> int:
        return len(self._points)

    def dxftags(self) -> list[DXFTag]:
        return [self]

    def dxfstr(self) -> str:
        return formatted(self._points, " 10\n%.3f\n 20\n%.3f\n")


def sheet_dxf(sheet: Sheet) -> bytes:
    """The sheet as a DXF in millimetres: a layer for each operation, and a group for each piece's cuts."""
    # R2000 is the oldest version that declares its units.
    drawing = new("R2000", units=units.MM)
    space = drawing.modelspace()
    space.reset_extents((0, 0, 0), (*sheet.size, 0))
    space.reset_limits((0, 0), sheet.size)
    drawing.set_modelspace_vport(1.1 * max(sheet.size), [side / 2 for side in sheet.size])
    for operation, (_, colour) in COLOURS.items():
        drawing.layers.add(operation, color=colour, lineweight=0)
        for number, placed in enumerate(sheet.pieces, 1):
            entities = []
            for line in {CUT: placed.cuts, ENGRAVE: placed.marks}[operation]:
                points, is_closed = _corners(line)
                entities.append(space.add_lwpolyline([], close=is_closed, dxfattribs={"layer": operation}))
                entities[-1].lwpoints = _Vertices(points)
            if operation == CUT:
                drawing.groups.new(f"PIECE_{number}", placed.piece.name).set_data(entities)
    drawing.write(text := io.StringIO())
    return drawing.encode(text.getvalue())


def sheet_pdf(sheet: Sheet, paper: str, for_scissors: bool = False) -> bytes:
    """The sheet at true size, on as many overlapping pages of one of PAPERS as it takes."""
    outlines = shapely.STRtree([each.outline for each in sheet.pieces])
    upright = np.array(PAPERS[paper])
    both_ways = [(each, _tiles(outlines, each)) for each in (upright, upright[::-1])]
    page, tiles = min(both_ways, key=lambda way: len(way[1]))
    window, width = _window(page), _FOR_SCISSORS if for_scissors else _FINEST_PRINTED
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
        draw_lines(canvas, [each.at.apply(line) for each in on_page for line in each.piece.beneath], BENEATH, 0.15)
        draw_lines(canvas, [line for each in on_page for line in each.marks], COLOURS[ENGRAVE][0], width)
        draw_lines(canvas, [line for each in on_page for line in each.cuts], COLOURS[CUT][0], width)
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


def draw_lines(canvas: Canvas, lines: Iterable[LineString], colour: str, width: float) -> None:
    """Stroke shapely's lines on a PDF page."""
    canvas.setStrokeColor(colour)
    canvas.setLineWidth(width)
    for line in lines:
        canvas.addLiteral(f"{_pdf_path(line)} S")


def draw_region(canvas: Canvas, region: Geometry, fill: str, edge: str | None = None, width: float = 0) -> None:
    """Fill a shapely region on a PDF page, and stroke it too if it has an `edge` colour."""
    if region.is_empty:
        return
    canvas.setFillColor(fill)
    canvas.setStrokeColor(edge or fill)
    canvas.setLineWidth(width)
    rings = shapely.get_rings(shapely.get_parts(region))
    canvas.addLiteral(f"{' '.join(map(_pdf_path, rings))} {'B*' if edge else 'f*'}")


def _pdf_path(line: LineString) -> str:
    """PDF's own operators, since reportlab's path object takes seconds over a perforated stack."""
    points, is_closed = _corners(line)
    return formatted(points, "%.3f %.3f l ").replace("l", "m", 1) + "h" * is_closed

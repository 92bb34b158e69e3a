"""Shapely's lines and regions on a PDF page."""

from collections.abc import Iterable

import shapely
from reportlab.pdfgen.canvas import Canvas
from shapely import Geometry, LineString


def draw_lines(canvas: Canvas, lines: Iterable[LineString], colour: str, width: float) -> None:
    canvas.setStrokeColor(colour)
    canvas.setLineWidth(width)
    for line in lines:
        canvas.addLiteral(f"{_path(line)} S")


def draw_region(canvas: Canvas, region: Geometry, fill: str, edge: str | None = None, width: float = 0) -> None:
    if region.is_empty:
        return
    canvas.setFillColor(fill)
    canvas.setStrokeColor(edge or fill)
    canvas.setLineWidth(width)
    rings = shapely.get_rings(shapely.get_parts(region))
    canvas.addLiteral(f"{' '.join(map(_path, rings))} {'B*' if edge else 'f*'}")


def _path(line: LineString) -> str:
    """PDF's own operators, since reportlab's path object takes seconds over a perforated stack."""
    first, *others = (f"{x:.3f} {y:.3f}" for x, y in shapely.get_coordinates(line).tolist())
    return f"{first} m {' l '.join(others[:-1])} l h" if line.is_closed else f"{first} m {' l '.join(others)} l"

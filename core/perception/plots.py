"""The report's plots, as SVG."""

from collections.abc import Sequence

import numpy as np
from reportlab.graphics import renderSVG
from reportlab.graphics.charts.axes import XValueAxis
from reportlab.graphics.charts.lineplots import LinePlot
from reportlab.graphics.shapes import Circle, Drawing, Line, String
from reportlab.lib.colors import HexColor

from ..arrays import Floats

# Okabe and Ito's colours, which stay apart for the colour-blind.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000")
_WIDTH, _LEFT, _ROW, _FOOT = 620, 110, 26, 42
_FONT = "Helvetica"


def dot_plot(rows: dict[str, list[tuple[float, str]]], title: str, bars: dict[str, tuple[float, float, float]]) -> str:
    """A row of (value, colour) dots for each name. A bar is a mean and its interval, and brings a line at 0."""
    drawing = Drawing(_WIDTH, _FOOT + _ROW * len(rows) + 6)
    values = [value for dots in rows.values() for value, _ in dots] + [
        end for bar in bars.values() for end in (*bar, 0)
    ]
    axis, spare = XValueAxis(), 0.05 * np.ptp(values) or 1
    axis.setPosition(_LEFT, _FOOT, _WIDTH - _LEFT - 20)
    axis.valueMin, axis.valueMax, axis.labels.fontName = min(values) - spare, max(values) + spare, _FONT
    axis.labelTextFormat = lambda value: f"{round(value, 9):g}"
    axis.configure([values])
    drawing.add(axis)
    drawing.add(_words(title, (_WIDTH + _LEFT) / 2, 4, "middle"))
    if bars:
        drawing.add(Line(axis.scale(0), _FOOT, axis.scale(0), drawing.height, strokeWidth=0.5))
    for index, (name, dots) in enumerate(rows.items()):
        y = _FOOT + _ROW * (len(rows) - index - 0.5)
        drawing.add(Line(_LEFT, y, _WIDTH - 20, y, strokeColor=HexColor("#e4e4e4")))
        drawing.add(_words(name, _LEFT - 8, y - 4, "end"))
        for place, (value, colour) in enumerate(dots):
            lift = (place * 0.618 % 1 - 0.5) * 0.55 * _ROW * bool(bars)
            drawing.add(
                Circle(axis.scale(value), y + lift, 2 if bars else 4, fillColor=HexColor(colour), strokeColor=None)
            )
        if name in bars:
            mean, low, high = map(axis.scale, bars[name])
            drawing.add(Line(low, y, high, y, strokeWidth=3))
            drawing.add(Line(mean, y - 8, mean, y + 8, strokeWidth=2))
    return str(renderSVG.drawToString(drawing))


def curves(lines: Sequence[tuple[Floats, Floats]], across: str) -> str:
    drawing, plot = Drawing(_WIDTH / 2, 190), LinePlot()
    plot.x, plot.y, plot.width, plot.height = 40, _FOOT, _WIDTH / 2 - 60, 140
    plot.data = [list(zip(x.tolist(), y.tolist(), strict=True)) for x, y in lines]
    for index in range(len(lines)):
        plot.lines[index].strokeColor = HexColor(COLOURS[index])
    plot.xValueAxis.labels.fontName = plot.yValueAxis.labels.fontName = _FONT
    drawing.add(plot)
    drawing.add(_words(across, _WIDTH / 4, 4, "middle"))
    return str(renderSVG.drawToString(drawing))


def _words(text: str, x: float, y: float, anchor: str) -> String:
    return String(x, y, text, fontName=_FONT, fontSize=11, textAnchor=anchor)

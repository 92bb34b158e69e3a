"""A study's results as one web page, with its plots as SVG."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

import numpy as np
from reportlab.graphics import renderSVG
from reportlab.graphics.charts.axes import XValueAxis
from reportlab.graphics.charts.lineplots import LinePlot
from reportlab.graphics.shapes import Circle, Drawing, Line, String
from reportlab.lib.colors import HexColor

from ..arrays import Floats
from ..errors import count_of
from .analysis import Estimate, Figure
from .debiasing import FOLDS
from .metrics import METRICS
from .results import Results, results_json
from .study import Study

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em; color: #222 }
table { border-collapse: collapse; margin: 0.8em 0; font-variant-numeric: tabular-nums }
th, td { padding: 0.2em 0.7em; text-align: right; border-bottom: 1px solid #ddd }
th:first-child { text-align: left; white-space: nowrap }
img { max-width: 100% } figure { display: inline-block; margin: 0.5em 0 }
.notice { background: #fff3cd; padding: 0.6em 1em } small { display: block }
"""
_F_HEADS = ("A priori", "A priori, averaged", "A posteriori", "D", "D, averaged")

# Okabe and Ito's colours, which stay apart for the colour-blind.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000")
_WIDTH, _LEFT, _ROW, _FOOT = 620, 110, 26, 42
_FONT = "Helvetica"


def report_files(study: Study, results: Results, page: Path) -> dict[str, bytes]:
    """The page and its figures as JSON, by their file names."""
    return {page.name: report_html(study, results), page.with_suffix(".json").name: results_json(results)}


def report_html(study: Study, results: Results) -> bytes:
    """The study's report, as one page."""
    counts = f"{count_of(results.participants, 'participant')} gave {count_of(results.answers, 'answer')}"
    counts += f" to {count_of(results.trials, 'trial')} on {count_of(len(results.models), 'model')}, practice aside."
    followed = ", ".join(sorted({METRICS[name].label if name in METRICS else name for name in results.simulated}))
    simulated = (
        f'<p class="notice">{len(results.simulated)} of the {results.participants} are simulated observers who follow'
        f" {escape(followed)}. Their answers try the analysis, and say nothing about people.</p>"
    )
    key = _key(results.models)
    body = f"""
<h1>Bisection study</h1>
{simulated if results.simulated else ""}
<p>{counts} <b>{escape(results.verdict())}.</b></p>
<p>In each trial they chose the model that looked halfway between two fixed ones. D is a choice's signed distance from
the plane halfway between those two, as a metric sees it, divided by the distance between them. Metrics are ranked by
the a priori likelihood, and told apart by a paired t-test over trials at the 5% level.</p>
<h2>Table 1. A priori log-likelihood</h2>
<p>The mean log-probability of a choice, if D is Gaussian about 0 with a deviation of 1/8. Higher is better.</p>
{_table(results.models, results.a_priori)}{_by_model(results.a_priori, "Mean log-likelihood")}{key}
<h2>Table 2. A posteriori log-likelihood</h2>
<p>The mean log-density at 0 of a Gaussian fitted to each trial's D. Higher is better.</p>
{_table(results.models, results.a_posteriori)}{_by_model(results.a_posteriori, "Mean log-likelihood")}
<h2>Table 3. ANOVA F ratios for the factor model</h2>
<p>A large F means that the figure depends on the model. Averaged columns take one mean for each trial.</p>
{_table(_F_HEADS, {metric: list(ratios.values()) for metric, ratios in results.f_ratios.items()})}
<h2>Bias</h2>
<p>The mean D, with its 95% interval over trials. Positive means that participants chose a heavier model than the
metric would. Each dot is a trial.</p>
{_table(["Mean D"], {metric: [bias] for metric, bias in results.bias.items()})}{_bias_plot(results)}{key}
<h2>Correcting the geometric metrics</h2>
<p>Each distance is multiplied by the lighter mesh's share of the vertices, to the power of the exponent that
leaves no bias. The likelihoods and the bias are of trials that were left out of the fit, in {FOLDS} folds.</p>
{_debiasing(results)}
<h2>The palettes</h2>
<p>Each level's distance from the heaviest, as a share of the largest.</p>
{_palettes(study)}{_key([metric.label for metric in METRICS.values()])}
"""
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><style>{_STYLE}</style>'
    return f'<!doctype html><html lang="en"><title>Bisection study</title>{head}{body}</html>'.encode()


def _table(heads: Iterable[str], rows: Mapping[str, Sequence[Figure | Estimate]]) -> str:
    reasons = list(dict.fromkeys(cell for cells in rows.values() for cell in cells if isinstance(cell, str)))

    def shown(cell: Figure | Estimate) -> str:
        if isinstance(cell, str):
            return f"&ndash;<sup>{reasons.index(cell) + 1}</sup>"
        return (
            f"{cell.mean:+.3f} ({cell.low:+.3f} to {cell.high:+.3f})" if isinstance(cell, Estimate) else f"{cell:.2f}"
        )

    lines = ["<th>Metric</th>" + "".join(f"<th>{escape(head)}</th>" for head in heads)]
    lines += [
        f"<th>{METRICS[name].label}</th>" + "".join(f"<td>{shown(cell)}</td>" for cell in cells)
        for name, cells in rows.items()
    ]
    notes = "".join(
        f"<small><sup>{number}</sup> No figure: {reason}.</small>" for number, reason in enumerate(reasons, 1)
    )
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>{notes}"


def _image(svg: str, words: str) -> str:
    return f'<img alt="{escape(words)}" src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}">'


def _colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _key(names: Sequence[str]) -> str:
    marks = (f'<span style="color: {_colour(index)}">&#9679;</span> {escape(name)}' for index, name in enumerate(names))
    return f"<small>{' &nbsp; '.join(marks)}</small>"


def _by_model(figures: dict[str, list[Figure]], title: str) -> str:
    rows = {
        METRICS[name].label: [(cell, _colour(model)) for model, cell in enumerate(cells) if not isinstance(cell, str)]
        for name, cells in figures.items()
    }
    return _image(dot_plot(rows, title, {}), f"{title} by metric and model") if any(rows.values()) else ""


def _bias_plot(results: Results) -> str:
    rows = {
        METRICS[name].label: [(value, _colour(model)) for value, model in each]
        for name, each in results.deviations.items()
    }
    bars = {
        METRICS[name].label: (bias.mean, bias.low, bias.high)
        for name, bias in results.bias.items()
        if isinstance(bias, Estimate)
    }
    return _image(dot_plot(rows, "D: towards the lighter model, or the heavier", bars), "D by metric") if bars else ""


def _debiasing(results: Results) -> str:
    rows: dict[str, list[Figure | Estimate]] = {
        name: [each] * 5
        if isinstance(each, str)
        else [each.exponent, each.before, each.after, each.gain, each.bias_after]
        for name, each in results.debiasing.items()
    }
    return _table(("Exponent", "Before", "After", "Gain", "Bias after"), rows)


def _palettes(study: Study) -> str:
    figures = []
    for palette in study.models:
        levels = 1 + palette.vertex_counts.argsort().astype(float)
        lines = [
            (levels, palette.distances[name][-1] / max(palette.distances[name][-1].max(), 1e-30)) for name in METRICS
        ]
        span = f"Level: {palette.vertex_counts[0]:,} to {palette.vertex_counts[-1]:,} vertices"
        figures.append(
            f"<figure><figcaption>{escape(palette.name)}</figcaption>{_image(curves(lines, span), span)}</figure>"
        )
    return "".join(figures)


def dot_plot(rows: dict[str, list[tuple[float, str]]], title: str, bars: dict[str, tuple[float, float, float]]) -> str:
    """An SVG with a row of (value, colour) dots for each name. A bar is a mean and its interval."""
    drawing = Drawing(_WIDTH, _FOOT + _ROW * len(rows) + 6)
    values = [value for dots in rows.values() for value, _ in dots]
    values += [end for bar in bars.values() for end in (*bar, 0)]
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
    """An SVG with a line for each (x, y), and `across` as the title of the X axis."""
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

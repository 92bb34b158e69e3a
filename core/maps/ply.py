"""A map as a PLY file."""

from __future__ import annotations

from ..arrays import Floats
from ..geometry.surface import Surface
from ..io.ply import colour_columns, ply_bytes
from ..measures.score_range import ScoreRange
from . import display


def painted_ply(
    surface: Surface, scores: Floats, confidence: Floats, scale: ScoreRange, classes: int, colormap: str
) -> bytes:
    """A PLY with each vertex's colour, softness, score, confidence and class. Colours and classes span `scale`."""
    columns = {
        **colour_columns(display.colours_of(scale(scores), colormap)),
        display.SOFTNESS: ScoreRange.of(scores)(scores).astype("<f4"),
        display.SCORE: scores.astype("<f4"),
        display.CONFIDENCE: confidence.astype("<f4"),
        display.CLASS: display.classes_of(scale(scores), classes).astype("<i4"),
    }
    return ply_bytes(surface, columns)

"""Layer numbers as single strokes, since cutters do not read fonts."""

import numpy as np
import shapely

# Each digit is one line through a keypad of six points:  0 1 / 2 3 / 4 5
_STROKES = ("01540", "15", "013245", "0132354", "02315", "102354", "104532", "015", "2015423", "320154")
_KEYPAD = np.array([[0, 1], [0.5, 1], [0, 0.5], [0.5, 0.5], [0, 0], [0.5, 0]])
_TALLEST, _SHORTEST = 8.0, 2.0


def numeral_inside(number: int, pieces: shapely.MultiPolygon) -> list[shapely.LineString]:
    """The number, underlined, where the pieces have most room. Empty where it would be too small to read."""
    digits = [_KEYPAD[[int(key) for key in _STROKES[int(digit)]]] for digit in str(number)]
    strokes = [digit + np.array([0.8 * place, 0]) for place, digit in enumerate(digits)]
    strokes.append(np.array([[0, -0.25], [0.8 * len(digits) - 0.3, -0.25]]))
    points = np.concatenate(strokes)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2

    radius = shapely.maximum_inscribed_circle(pieces, 0.2)
    height = min(_TALLEST, 0.9 * radius.length / np.linalg.norm(points - middle, axis=1).max())
    if height < _SHORTEST:
        return []
    return [shapely.LineString((stroke - middle) * height + radius.coords[0]) for stroke in strokes]

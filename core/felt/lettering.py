"""Capitals and digits as single strokes, since cutters do not read fonts."""

import numpy as np
from shapely import LineString

from ..arrays import Floats
from .nesting.placement import turned

# A stroke goes through points of this keypad:  a b c / d e f / g h i / j k l / m n o
_GLYPHS = {
    "0": "bfilnjdb", "1": "dbn mo", "2": "dbfmo", "3": "achlnj", "4": "bjl fo", "5": "caghlnm", "6": "bdjnlhg",
    "7": "acn", "8": "hdbfhjnlh", "9": "ihdbfln", "A": "mdbfo gi", "B": "mabfhlnm gh", "C": "cbdjno", "D": "mabflnm",
    "E": "camo gh", "F": "cam gh", "G": "cbdjnoih", "H": "am co gi", "I": "ac bn mo", "J": "clnj", "K": "am cgo",
    "L": "amo", "M": "mahco", "N": "maoc", "O": "macom", "P": "mabfhg", "Q": "macom ko", "R": "mabfhg ho",
    "S": "cbdlnm", "T": "ac bn", "U": "amoc", "V": "anc", "W": "amhoc", "X": "ao cm", "Y": "ahc hn", "Z": "acmo",
    "-": "gi", ".": "mn", "/": "cm", "%": "cm ad lo", " ": "",
}  # fmt: skip
_WIDTH, _ADVANCE, _UNDERLINE = 0.5, 0.78, -0.25
_KEYPAD = {key: (index % 3 * _WIDTH / 2, 1 - index // 3 / 4) for index, key in enumerate("abcdefghijklmno")}


def text_size(text: str, height: float) -> Floats:
    """With room for an underline."""
    return height * np.array([_ADVANCE * (len(text) - 1) + _WIDTH, 1 - _UNDERLINE])


def strokes_of(
    text: str, middle: Floats, height: float, angle: float = 0.0, underlined: bool = False
) -> list[LineString]:
    """An underline tells 6 from 9."""
    strokes = [
        np.array([_KEYPAD[key] for key in stroke]) + np.array([_ADVANCE * place, 0])
        for place, letter in enumerate(text.upper())
        for stroke in _GLYPHS[letter].split()
    ]
    width = text_size(text, 1)[0]
    if underlined:
        strokes.append(np.array([[0, _UNDERLINE], [width, _UNDERLINE]]))
    centre = np.array([width, 1 + _UNDERLINE * underlined]) / 2
    return [LineString(turned((stroke - centre) * height, angle) + middle) for stroke in strokes]

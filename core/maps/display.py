"""From a measure's scores to the map that is shown: 0 to 1, classes and colours."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, linear_from_srgb
from ..measures.score_range import ScoreRange

SOFTNESS = "softness"
SCORE = "softness_score"
CONFIDENCE = "softness_confidence"
CLASS = "softness_class"
COLOR = "softness_color"
DIFFERENCE = "softness_difference"

# The absolute scale's five grades, at 0, 0.25 and so on.
GRADES = {
    "Rigid": "Wood, metal, glass or hard plastic",
    "Firm": "A tyre, a sole or cardboard",
    "Supple": "Leather, taut fabric or skin",
    "Soft": "A cushion, a mattress or fur",
    "Pillow": "A pillow, a duvet or a plush toy",
}

GIVING = 0.05, 0.9  # the softness up to which a place does not give at all, and from which it gives entirely

DEFAULT_COLORMAP = "turbo"
# What the colours and classes span: a description, and any words of the legend's for its ends and its middle.
SCALES: dict[str, tuple[str, ...]] = {
    "absolute": ("From rigid to a pillow, the same on every shape",),
    "selection": (
        "From the hardest to the softest point of the shapes painted together",
        "Hardest",
        "of the selection",
        "Softest",
    ),
    "shape": ("From the hardest to the softest point of each shape", "Hardest", "of each shape", "Softest"),
}
_TABLE_STEPS = 1024


def _stops(colours: str) -> Floats:
    return np.frombuffer(bytes.fromhex(colours), np.uint8).reshape(-1, 3) / 255


# Evenly spaced sRGB stops. Turbo is by Anton Mikhailov (Apache-2.0); viridis by Smith and van der Walt (CC0).
COLORMAPS = {
    "turbo": _stops(
        "30123b 392a73 4040a1 4456c7 466be3 467ff6 4293ff 37a7fa 29bbec 1dcdd8 18dcc3 1ee8b0 31f299 4cf97e 6bfd64"
        " 8aff4d a3fd3c b8f735 cced34 dee037 edd03a f8c03a fdae35 fe982c fb8022 f56817 ec520f e04009 d23105 c02302"
        " ac1701 950d01 7a0403"
    ),
    "jet": _stops("000080 0000ff 0080ff 00ffff 80ff80 ffff00 ff8000 ff0000 800000"),
    "viridis": _stops(
        "440154 48186a 472d7b 424086 3b528b 33638d 2c728e 26818e 21908c 1f9f88 28ae80 3ebc74 5dc963 82d34c abdc32"
        " d5e21a fde725"
    ),
}


@dataclass(frozen=True)
class ScaleRanges:
    """The ranges of scores that one measure's map of a shape can be shown on."""

    absolute: bool  # whether the measure's 0 and 1 mean the same on every shape
    shape: ScoreRange
    selection: ScoreRange
    ranked: bool = False  # Then it has no scale of its own.

    def on(self, scale: str) -> tuple[str, ScoreRange]:
        """The one of SCALES that is really used when `scale` is asked for, and its range of scores."""
        if scale == "absolute" and self.absolute:
            return scale, ScoreRange(0, 1)
        return ("selection", self.selection) if scale == "selection" or self.ranked else ("shape", self.shape)


def in_words(softness: float) -> str:
    """Its value and the nearest grade: "0.72, soft"."""
    return f"{softness:.2f}, {[*GRADES][round(min(max(softness, 0), 1) * (len(GRADES) - 1))].lower()}"


def classes_of(softness: Floats, count: int) -> Ints:
    """The class of each softness, in `count` equal steps from 0 to 1. Class 0 is the hardest."""
    return np.minimum((softness * count).astype(np.int32), count - 1)


def colours_of(softness: Floats, colormap: str) -> Floats:
    """(N, 3) sRGB colours from 0 to 1, for (N,) softness from 0 to 1."""
    stops = COLORMAPS[colormap]
    return np.column_stack([np.interp(softness, np.linspace(0, 1, len(stops)), channel) for channel in stops.T])


def class_levels(count: int) -> Floats:
    """Where on the colour map each felt class takes its colour, short of the dark ends."""
    return np.linspace(0.12, 0.88, count)


def class_colours(count: int) -> list[str]:
    """Each felt class's colour as #rrggbb, hardest first."""
    colours = np.rint(255 * colours_of(class_levels(count), DEFAULT_COLORMAP)).astype(np.uint8)
    return [f"#{colour.tobytes().hex()}" for colour in colours]


def linear_rgba(softness: Floats, colormap: str) -> Floats:
    """(N, 4) linear colours, as Blender stores them, for (N,) softness from 0 to 1."""
    srgb = colours_of(np.linspace(0, 1, _TABLE_STEPS + 1), colormap)
    linear = linear_from_srgb(srgb)
    table = np.column_stack([linear, np.ones(len(srgb))]).astype(np.float32)
    return table.take(np.rint(softness * _TABLE_STEPS).astype(np.intp), axis=0)

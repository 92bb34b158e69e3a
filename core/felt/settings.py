"""What the maker chooses."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, unit
from ..errors import SoftnessError
from ..geometry.shape import TO_Z_UP
from ..maps.display import DEFAULT_CLASSES, FEWEST_CLASSES, MOST_CLASSES

MOST_LAYERS, MOST_PIECES, MOST_SHEETS = 500, 5000, 200
# About this many holes and slots at most: in a larger stack they are larger.
MOST_CUTOUTS = 20_000
# By setting: what a message calls it, and its least and most in mm.
LENGTHS = {
    "thickness": ("felt's thickness", 0.05, 1000),
    "length": ("length", 1, 100_000),
    "wall": ("wall", 0.5, 1000),
    "margin": ("margin", 0, 1000),
    "bridge": ("bridge", 0.5, 100),
    "card_thickness": ("card's thickness", 0.1, 100),
    "pin": ("pin's diameter", 0.5, 100),
    "sheet": ("sides of a sheet", 10, 5000),
    "card_sheet": ("sides of a sheet of card", 10, 5000),
    "gap": ("gap between pieces", 0, 100),
    "kerf": ("kerf", 0, 5),
}

TREATMENTS = {
    "card": "A card insert in a hidden pocket",
    "felt": "Plain felt",
    "holes": "Round holes in the hidden layers",
    "stripes": "Slots in the hidden layers",
}
PERFORATIONS = ("holes", "stripes")
ALIGNMENTS = {
    "hidden": "Pin holes that the outer layers cover",
    "through": "Pin holes through every layer, which show in the finished stack",
    "none": "No pin holes",
}
PAPERS = {"A4": (210.0, 297.0), "Letter": (215.9, 279.4)}

_USUAL_TREATMENTS = {
    2: "card holes",
    3: "card felt holes",
    4: "card felt holes stripes",
    5: "card felt holes holes stripes",
    6: "card felt holes holes stripes stripes",
    7: "card felt felt holes holes stripes stripes",
}


@dataclass(frozen=True)
class FeltSettings:
    thickness: float = 3.0
    length: float | None = None  # of the longest side; None keeps the real size
    axis: tuple[float, ...] = (0.0, 0.0, 1.0)  # from the first layer to the last
    wall: float | None = None  # of open shells; None fills them
    mirrored_pair: bool = False

    classes: int = DEFAULT_CLASSES
    limits: tuple[float, ...] = ()  # between the classes; none for automatic ones
    treatments: tuple[str, ...] = ()  # hardest class first; none for the usual ones
    margin: float = 4.0
    bridge: float = 2.0
    card_thickness: float = 1.5
    alignment: str = "hidden"
    pin: float = 3.0

    sheet: tuple[float, ...] = (600.0, 400.0)
    card_sheet: tuple[float, ...] | None = None  # None for the felt's size
    gap: float = 2.0
    kerf: float = 0.0
    paper: str = "A4"

    def __post_init__(self) -> None:
        for field, (name, least, most) in LENGTHS.items():
            for length in np.ravel(getattr(self, field)):
                if length is not None and not least <= length <= most:
                    raise SoftnessError(f"The {name} must be from {least:g} to {most:,} mm, not {length:g}")
        if not 0 < math.hypot(*self.axis) < math.inf:
            raise SoftnessError("The stacking direction needs a length: give it an X, Y or Z other than 0")
        if self.alignment != "none" and self.pin < self.kerf + 0.5:
            raise SoftnessError(f"A kerf of {self.kerf:g} mm needs pins of {self.kerf + 0.5:g} mm or more")
        self._check_classes()

    @property
    def class_treatments(self) -> tuple[str, ...]:
        return tuple(self.treatments) or usual_treatments(self.classes)

    @property
    def rotation(self) -> Floats:
        """(3, 3): the least turn that brings the stacking axis to Z."""
        x, y, z = unit(np.array(self.axis, float))
        if z < 1e-9 - 1:
            return np.array(TO_Z_UP["-Z"], float)
        return np.array(
            [[1 - x * x / (1 + z), -x * y / (1 + z), -x], [-x * y / (1 + z), 1 - y * y / (1 + z), -y], [x, y, z]]
        )

    @property
    def pocket_layers(self) -> int:
        """How many layers of felt a pocket goes through."""
        return math.ceil(self.card_thickness / self.thickness - 0.05) or 1

    @property
    def cards_in_a_pocket(self) -> int:
        return max(1, math.floor(self.pocket_layers * self.thickness / self.card_thickness + 0.05))

    def _check_classes(self) -> None:
        count = self.classes
        if not FEWEST_CLASSES <= count <= MOST_CLASSES:
            raise SoftnessError(f"There can be {FEWEST_CLASSES} to {MOST_CLASSES} classes, not {count}")
        if unknown := [name for name in self.treatments if name not in TREATMENTS]:
            raise SoftnessError(f'"{unknown[0]}" is not a treatment ({", ".join(TREATMENTS)})')
        if self.treatments and len(self.treatments) != count:
            raise SoftnessError(f"{count} classes need {count} treatments, not {len(self.treatments)}")
        if self.limits and len(self.limits) != count - 1:
            raise SoftnessError(f"{count} classes need {count - 1} limits between them, not {len(self.limits)}")
        if not (np.diff([0, *self.limits, 1]) >= 0).all():
            raise SoftnessError("The limits must rise from the hardest class to the softest, between 0 and 1")


def usual_treatments(classes: int) -> tuple[str, ...]:
    return tuple(_USUAL_TREATMENTS[classes].split())


def words_in(text: str) -> tuple[str, ...]:
    return tuple(text.lower().replace(",", " ").split())


def limits_in(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, words_in(text)))
    except ValueError:
        raise SoftnessError(f'"{text}" is not a list of limits, such as 0.3,0.6') from None


def axis_named(name: str) -> tuple[float, ...]:
    """For one of TO_Z_UP."""
    return tuple(map(float, TO_Z_UP[name][2]))

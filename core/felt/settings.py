"""What the maker chooses."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, unit
from ..errors import SoftnessError
from ..geometry.shape import TO_Z_UP
from ..maps.settings import CLASSES
from ..settings import Setting, check_limits
from .cutters import CUTTERS

MOST_LAYERS, MOST_PIECES, MOST_SHEETS = 500, 5000, 200
# About this many holes and slots at most: in a larger stack they are larger.
MOST_CUTOUTS = 2000
# The least difference in softness that is no noise, and is to be felt. What is under FIRM may get a core of card.
GAP, FIRM = 0.15, 0.52

TREATMENTS = {
    "card": "A hidden core of card",
    "felt": "Plain felt",
    "holes": "Round holes in the hidden layers",
    "stripes": "Slots in the hidden layers",
    "foam": "A hidden core of foam",
    "auto": "Whatever makes each spot give as the map says",
}
PERFORATIONS, MATERIALS = ("holes", "stripes"), ("felt", "card", "foam")
_ALIGNMENTS = {
    "hidden": "Pin holes that the outer layers cover",
    "through": "Pin holes through every layer, which show in the finished stack",
    "none": "No pin holes",
}
PAPERS = {"A4": (210.0, 297.0), "Letter": (215.9, 279.4)}
_PAPER_SIZES = {name: f"{width:g} x {height:g} mm" for name, (width, height) in PAPERS.items()}

_IN_ZONES = {
    2: "card holes",
    3: "card felt holes",
    4: "card felt holes stripes",
    5: "card felt holes holes stripes",
    6: "card felt holes holes stripes stripes",
    7: "card felt felt holes holes stripes stripes",
}


class Filling(NamedTuple):
    """What a hidden part of a layer is made of."""

    kind: str  # a treatment
    share: float = 0.0  # that holes or stripes take, of felt or foam

    @property
    def is_insert(self) -> bool:
        return self.kind in MATERIALS[1:]

    @property
    def name(self) -> str:
        """As on the coupon: FOAM, or S65 for stripes that take 65%."""
        return (f"{self.kind[0]}{100 * self.share:.0f}" if self.share else self.kind).upper()


FELT, CARD, FOAM, MOST_OPEN = *map(Filling, MATERIALS), Filling("stripes", 0.87)


class PocketDepth(NamedTuple):
    layers: int  # of felt
    copies: int  # of the insert that fill them


@dataclass(frozen=True)
class FeltSettings:
    thickness: float = Setting(
        3.0, "Felt", "The thickness of one layer", (0.05, 1000), "mm", noun="felt's thickness"
    ).as_field()
    length: float | None = Setting(
        None,
        "Length",
        "The longest side of the finished stack",
        (1, 100_000),
        "mm",
        unset="the real size",
        suggested=200.0,
    ).as_field()
    axis: tuple[float, ...] = Setting((0.0, 0.0, 1.0), "Direction", "From the first layer to the last").as_field()
    wall: float | None = Setting(
        None, "Wall", "How thick the wall of an open shell is", (0.5, 1000), "mm", unset="fill it", suggested=6.0
    ).as_field()
    keep_thin_parts: bool = Setting(
        False,
        "Keep Thin Parts",
        "Leave a model's thin seats and rails as they are, though they may then feel wrong",
    ).as_field()
    mirrored_pair: bool = Setting(
        False, "Mirrored Pair", "Also cut the mirror image, for a left and a right"
    ).as_field()

    classes: int = CLASSES.as_field()
    limits: tuple[float, ...] = Setting(
        (), "Limits", "Between the classes, from 0 to 1", unset="automatic ones"
    ).as_field()
    treatments: tuple[str, ...] = Setting((), "Treatments", "From the hardest class", unset="auto for each").as_field()
    materials: tuple[str, ...] = Setting(
        ("felt", "card"), "Materials", "What you have, of felt, card and foam"
    ).as_field()
    margin: float = Setting(
        2.0, "Margin", "How much whole felt stays between a treatment and the outside", (0, 1000), "mm"
    ).as_field()
    bridge: float = Setting(
        2.0, "Bridge", "The least felt between two holes, and the width of thin parts", (0.5, 100), "mm"
    ).as_field()
    card_thickness: float = Setting(
        1.5, "Card", "The thickness of the card for inserts", (0.1, 100), "mm", noun="card's thickness"
    ).as_field()
    foam_thickness: float = Setting(
        3.0, "Foam", "The thickness of the foam for inserts", (0.1, 1000), "mm", noun="foam's thickness"
    ).as_field()
    cover: float | None = Setting(
        None,
        "Cover",
        "The thickness of a thinner felt to lay on flat tops, so that the layer under it can be treated too",
        (0.05, 1000),
        "mm",
        noun="cover's thickness",
        unset="none",
        suggested=1.0,
    ).as_field()
    sank: tuple[str, ...] = Setting(
        (), "Sank", "How far each of the coupon's stacks sank, in mm, as in: felt 1.6, S65 6", unset="usual materials"
    ).as_field()
    alignment: str = Setting(
        "hidden", "Pins", "Holes that neighbouring layers share, to thread them on pins", choices=_ALIGNMENTS
    ).as_field()
    pin: float = Setting(
        3.0, "Pin", "The diameter of the pins or dowels that align the layers", (0.5, 100), "mm", noun="pin's diameter"
    ).as_field()

    cutter: str = Setting(
        "laser",
        "Cutter",
        "What will cut the sheets. None is made larger than it can cut",
        choices={name: each.description for name, each in CUTTERS.items()},
        choice_labels={name: each.label for name, each in CUTTERS.items()},
    ).as_field()
    sheet: tuple[float, ...] = Setting(
        (600.0, 400.0), "Sheet", "The size of a sheet of felt", (10, 5000), "mm", noun="sides of a sheet"
    ).as_field()
    card_sheet: tuple[float, ...] | None = Setting(
        None,
        "Card Sheet",
        "The size of a sheet of card",
        (10, 5000),
        "mm",
        noun="sides of a sheet of card",
        unset="as the felt's",
        suggested=(297.0, 210.0),
    ).as_field()
    foam_sheet: tuple[float, ...] | None = Setting(
        None,
        "Foam Sheet",
        "The size of a sheet of foam",
        (10, 5000),
        "mm",
        noun="sides of a sheet of foam",
        unset="as the felt's",
        suggested=(297.0, 210.0),
    ).as_field()
    gap: float = Setting(
        2.0,
        "Gap",
        "The least distance between pieces, and from the sheet's edge",
        (0, 100),
        "mm",
        noun="gap between pieces",
    ).as_field()
    kerf: float = Setting(
        0.0, "Kerf", "The width that the cutter burns away. The coupon measures it", (0, 5), "mm"
    ).as_field()
    paper: str = Setting(
        "A4", "Paper", "The paper for the guide and the true-size PDF pages", choices=_PAPER_SIZES
    ).as_field()

    def __post_init__(self) -> None:
        check_limits(self)
        if not 0 < math.hypot(*self.axis) < math.inf:
            raise SoftnessError("The stacking direction needs a length: give it an X, Y or Z other than 0")
        if self.alignment != "none" and self.pin < self.kerf + 0.5:
            raise SoftnessError(f"A kerf of {self.kerf:g} mm needs pins of {self.kerf + 0.5:g} mm or more")
        if unknown := [name for name in self.materials if name not in MATERIALS]:
            raise SoftnessError(f'"{unknown[0]}" is not a material ({", ".join(MATERIALS)})')
        if "felt" not in self.materials:
            raise SoftnessError(f"The outside is always felt, so list it too: {','.join(['felt', *self.materials])}")
        if self.cover and self.cover > self.thickness:
            raise SoftnessError(f"A cover of {self.cover:g} mm is thicker than the felt's {self.thickness:g} mm")
        if self.sank and FELT not in self.readings:
            raise SoftnessError("Say how far the coupon's plain felt sank too, as the others are compared with it")
        self._check_classes()

    @property
    def class_treatments(self) -> tuple[str, ...]:
        return tuple(self.treatments) or ("auto",) * self.classes

    @property
    def readings(self) -> dict[Filling, float]:
        """How far each of the coupon's stacks sank, in mm."""
        text, found = " ".join(self.sank).lower(), {}
        reading = re.compile(r"\b(felt|card|foam|[hs][1-9]\d)[ =:]+(\d*[.,]?\d+) ?(?:mm)?")
        if rest := reading.sub("", text).strip(" ,;"):
            raise SoftnessError(f'"{rest}" is no stack of the coupon with the mm that it sank, as in: felt 1.6, S65 6')
        for name, number in reading.findall(text):
            filling = Filling(name) if name in MATERIALS else Filling(PERFORATIONS[name[0] == "s"], int(name[1:]) / 100)
            found[filling] = float(number.replace(",", "."))
            if not 0 < found[filling] < 6 * max(self.thickness, 3):
                raise SoftnessError(f"The stack {filling.name} cannot have sunk {number} mm. Measure it again")
        return found

    @property
    def rotation(self) -> Floats:
        """(3, 3): the least turn that brings the stacking axis to Z."""
        x, y, z = unit(np.array(self.axis, float))
        if z < 1e-9 - 1:
            return np.array(TO_Z_UP["-Z"], float)
        return np.array(
            [[1 - x * x / (1 + z), -x * y / (1 + z), -x], [-x * y / (1 + z), 1 - y * y / (1 + z), -y], [x, y, z]]
        )

    def thickness_of(self, material: str) -> float:
        return {"card": self.card_thickness, "foam": self.foam_thickness}.get(material, self.thickness)

    def sheet_of(self, material: str) -> tuple[float, ...]:
        """As much of its sheet as the cutter can cut."""
        sheet = {"card": self.card_sheet, "foam": self.foam_sheet}.get(material) or self.sheet
        bed = CUTTERS[self.cutter].bed
        return tuple(map(min, sorted(sheet, reverse=True) if bed[0] > bed[1] else sheet, bed))

    def pockets_for(self, material: str) -> list[PocketDepth]:
        """The best first: the shallowest that its inserts fill, and then the shallowest that holds one at all."""
        ratio = self.thickness_of(material) / self.thickness
        least = math.ceil(ratio - 0.05) or 1
        depths = [PocketDepth(layers, max(1, math.floor(layers / ratio + 0.05))) for layers in range(least, least + 3)]
        full = [each for each in depths if each.copies * ratio > each.layers - 0.1]
        return list(dict.fromkeys([*full[:1], depths[0]]))

    def _check_classes(self) -> None:
        count = self.classes
        if unknown := [name for name in self.treatments if name not in TREATMENTS]:
            raise SoftnessError(f'"{unknown[0]}" is not a treatment ({", ".join(TREATMENTS)})')
        if self.treatments and len(self.treatments) != count:
            raise SoftnessError(f"{count} classes need {count} treatments, not {len(self.treatments)}")
        if self.limits and len(self.limits) != count - 1:
            raise SoftnessError(f"{count} classes need {count - 1} limits between them, not {len(self.limits)}")
        if not (np.diff([0, *self.limits, 1]) >= 0).all():
            raise SoftnessError("The limits must rise from the hardest class to the softest, between 0 and 1")


def zone_treatments(classes: int) -> tuple[str, ...]:
    """What a zone of each class gets if the class's treatment is auto, from the hardest."""
    return tuple(_IN_ZONES[classes].split())


def words_in(text: str) -> tuple[str, ...]:
    """The lower-case words of a list that is typed with commas or spaces."""
    return tuple(text.lower().replace(",", " ").split())


def limits_in(text: str) -> tuple[float, ...]:
    """The numbers of a typed list. Raises if it has anything else."""
    try:
        return tuple(map(float, words_in(text)))
    except ValueError:
        raise SoftnessError(f'"{text}" is not a list of limits, such as 0.3,0.6') from None


def axis_named(name: str) -> tuple[float, ...]:
    """For one of TO_Z_UP."""
    return tuple(map(float, TO_Z_UP[name][2]))


def for_class_count(limits: Sequence[float], treatments: Sequence[str], count: int) -> tuple[list[float], list[str]]:
    """The limits and treatments for `count` classes, such that each softness keeps its treatment if it can.

    Either may be empty, and then stays so.
    """
    had = len(limits) + 1 if limits else len(treatments)
    if len(treatments) not in (0, had):
        return for_class_count(limits, (), count)[0], for_class_count((), treatments, count)[1]
    if not had:
        return [], []
    bounds, names = [0.0, *(limits or np.arange(1, had) / had), 1.0], list(treatments)
    while len(bounds) <= count:
        widest = int(np.diff(bounds).argmax())
        bounds.insert(widest + 1, round((bounds[widest] + bounds[widest + 1]) / 2, 3))
        names[widest:widest] = names[widest : widest + 1]
    while len(bounds) > count + 1:
        widths = np.diff(bounds)
        # A class that is treated as the next one goes first. The hardest and the softest stay.
        twins = [index for index in range(1, len(names)) if names[index - 1] == names[index]]
        going = twins[0] if twins else 1 + int(widths[1:-1].argmin())
        joins_harder = twins or widths[going - 1] <= widths[going + 1]
        del bounds[going if joins_harder else going + 1]
        del names[going : going + 1]
    return [float(bound) for bound in bounds[1:-1]] if limits else [], names

"""What the maker chooses."""

import math
from dataclasses import dataclass

from ..errors import SoftnessError
from ..maps import DEFAULT_CLASSES

MOST_LAYERS = 500


@dataclass(frozen=True)
class FeltSettings:
    thickness: float = 3.0
    length: float | None = None  # of the longest side; None keeps the real size
    sheet_width: float = 600.0
    sheet_height: float = 400.0
    kerf: float = 0.0
    classes: int = DEFAULT_CLASSES
    scale: str = "absolute"  # what the classes span: one of maps.SCALES

    def __post_init__(self) -> None:
        lengths = {
            "felt's thickness": self.thickness,
            "length": self.length,
            "sheet's width": self.sheet_width,
            "sheet's height": self.sheet_height,
        }
        for name, value in lengths.items():
            if value is not None and not 0 < value < math.inf:
                raise SoftnessError(f"The {name} must be more than 0 mm, not {value:g}")
        if not 0 <= self.kerf <= 5:
            raise SoftnessError(f"The kerf must be from 0 to 5 mm, not {self.kerf:g}")

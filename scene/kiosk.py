"""The viewport while a guest has it: where things are, and how the view is turned."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import numpy as np
from bpy.types import Area, Context, Region

from ..core.arrays import Floats
from ..core.geometry.views import upright_frames
from ..core.perception.metrics import PIXELS

_START_TURN, _START_TILT = math.radians(30), math.radians(20)
_RADIANS_A_PIXEL = 0.01


@dataclass(frozen=True)
class Box:
    """A rectangle in a region's pixels, from its lower left corner."""

    x: float
    y: float
    width: float
    height: float

    def has(self, x: float, y: float) -> bool:
        return self.x <= x <= self.x + self.width and self.y <= y <= self.y + self.height


@dataclass(frozen=True)
class Layout:
    """Where a study's three views, its slider and its button are."""

    views: list[Box]
    slider: Box
    button: Box

    @classmethod
    def of(cls, context: Context, area: Area) -> "Layout":
        region, scale = main_region(area), context.preferences.system.ui_scale
        # Views have the pictures' size wherever there is room for it.
        side = max(32, int(min(PIXELS * scale, region.width / 3 - 10 * scale, region.height - 210 * scale)))
        middle, bottom = region.width // 2, (region.height - side) // 2 + int(15 * scale)
        views = [Box(middle - side // 2 + place * (side + int(8 * scale)), bottom, side, side) for place in (-1, 0, 1)]
        slider = Box(middle - 0.9 * side, bottom - 62 * scale, 1.8 * side, 32 * scale)
        return cls(views, slider, Box(middle - 60 * scale, bottom - 105 * scale, 120 * scale, 30 * scale))


class Session(Protocol):
    @property
    def finished(self) -> bool: ...


Guest = TypeVar("Guest", bound=Session)


class Kiosk(Generic[Guest]):
    """A viewport that a guest has, and their view. `guest` is a StudySession or an InPersonSession."""

    active: ClassVar["Kiosk[Any] | None"] = None

    def __init__(self, guest: Guest, area: Area) -> None:
        self.guest, self.area = guest, area
        self.notice = ""
        self.reset_view()

    @property
    def frame(self) -> Floats:
        """(3, 3): the rows are right, up and towards the camera."""
        turn, tilt = self._turn, self._tilt
        return upright_frames(
            np.array([math.sin(turn) * math.cos(tilt), -math.cos(turn) * math.cos(tilt), math.sin(tilt)])
        )

    def reset_view(self) -> None:
        self._turn, self._tilt, self.zoom = _START_TURN, _START_TILT, 1.0

    def look_from(self, towards_camera: Floats) -> None:
        x, y, z = towards_camera.tolist()
        self._turn, self._tilt, self.zoom = math.atan2(x, -y), math.asin(z), 1.0

    def turn(self, right: float, up: float) -> None:
        """Orbit the view, for a drag of that many pixels."""
        self._turn -= _RADIANS_A_PIXEL * right
        self._tilt = float(np.clip(self._tilt - _RADIANS_A_PIXEL * up, -1.55, 1.55))

    def zoom_by(self, factor: float) -> None:
        self.zoom = float(np.clip(self.zoom * factor, 0.3, 8))


def main_region(area: Area) -> Region:
    return next(region for region in area.regions if region.type == "WINDOW")

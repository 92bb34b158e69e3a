"""Turning a viewport to show an offered pair."""

import time

from bpy.types import Area
from mathutils import Matrix, Quaternion, Vector

from ...core.arrays import Floats
from ...core.geometry.surface import Surface

_SECONDS = 0.25
# What it changes of the view.
VIEW = ("view_perspective", "view_rotation", "view_location", "view_distance")
_SENSOR = 72  # mm: the viewport's lens sees this across its longer side


class TurningView:
    """Animates one viewport's view of a surface. The (3, 3) `to_world` undoes the turn that stood it upright."""

    def __init__(self, area: Area, surface: Surface, to_world: Floats) -> None:
        self._area, self._view, self._surface = area, area.spaces.active.region_3d, surface
        self._upright = Matrix(to_world.tolist()).to_quaternion()
        self._turn: tuple[float, tuple[Quaternion, Vector, float], tuple[Quaternion, Vector, float]] | None = None

    def look_from(self, towards_camera: Floats) -> None:
        """Frame the whole shape beside the sidebar. The view is orthographic, as the pair's visibility was."""
        view, regions = self._view, {region.type: region for region in self._area.regions}
        width, height, covered = regions["WINDOW"].width, regions["WINDOW"].height, regions["UI"].width
        rotation = self._upright @ (self._upright.inverted() @ Vector(towards_camera)).to_track_quat("Z", "Y")
        pixel = 1.15 * self._surface.diagonal / max(min(width - covered, height), 100)
        centre = Vector(self._surface.bounds.mean(axis=0)) + rotation @ Vector((pixel * covered / 2, 0, 0))
        distance = pixel * max(width, height) * self._area.spaces.active.lens / _SENSOR
        view.view_perspective = "ORTHO"
        start = view.view_rotation.copy(), view.view_location.copy(), view.view_distance
        self._turn = time.monotonic(), start, (rotation, centre, distance)

    def advance(self) -> None:
        """Move the view on, at each tick of a timer."""
        if not self._turn:
            return
        began, (rotation, centre, distance), end = self._turn
        share = min((time.monotonic() - began) / _SECONDS, 1)
        eased = share * share * (3 - 2 * share)
        self._view.view_rotation, self._view.view_location = rotation.slerp(end[0], eased), centre.lerp(end[1], eased)
        self._view.view_distance = distance + eased * (end[2] - distance)
        if share == 1:
            self._turn = None

"""From a point on the surface that is shown to the place on an editable mesh where its label is stored."""

import numpy as np

from ..arrays import Floats
from ..geometry.nearest import Locator
from ..geometry.shape import Shape
from ..geometry.surface import SurfacePoints
from ..labels.label import Place
from ..labels.spots import SNAP, spot_of


class Placer:
    """Finds, for positions in the world, their places on a shape's editable meshes."""

    def __init__(self, shape: Shape, locator: Locator | None = None) -> None:
        """A `locator` for the shape's surface saves making one."""
        self._shape = shape
        self._starts = np.cumsum([0, *(len(part.shown.vertices) for part in shape.parts)])
        self._shown = locator or Locator(shape.surface)
        self._meshes = {part.name: Locator(part.mesh) for part in shape.parts if part.origins is not None}
        for locator in (self._shown, *self._meshes.values()):
            locator.prepare()

    def homes(self, positions: Floats) -> Floats:
        """(N, 3): where labels at these positions would count. One on a modifier's copy counts on the original."""
        points, homes = self._shown.locate(positions), positions.copy()
        for index, part in enumerate(self._shape.parts):
            on_part = np.flatnonzero(np.searchsorted(self._starts, points.corners[:, 0], side="right") - 1 == index)
            if part.origins is not None and len(on_part):
                own = SurfacePoints(points.corners[on_part] - self._starts[index], points.weights[on_part])
                homes[on_part] = self._meshes[part.name].locate(own.interpolate(part.origins)).interpolate(part.places)
        return self._shown.locate(homes).interpolate(self._shape.surface.vertices)

    def place(self, position: Floats) -> Place:
        """The part and spot for a (3,) position on the surface that is shown."""
        point = self._shown.locate(position[None])
        index = int(np.searchsorted(self._starts, point.corners[0, 0], side="right")) - 1
        part, point = self._shape.parts[index], SurfacePoints(point.corners - self._starts[index], point.weights)
        if part.origins is not None:
            point = self._meshes[part.name].locate(point.interpolate(part.origins))
        snap = SNAP * part.mesh.diagonal if len(part.mesh.triangles) else np.inf
        return Place(part.name, spot_of(part.mesh.vertices, point.corners[0], point.weights[0], snap))

"""The grid of classes that the viewport shows. It is measured once; limits and zones then change it at once."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from bpy.types import Context

from ...core.arrays import Floats, Ints, transformed
from ...core.felt.grid import Dabs, Grid
from ...core.geometry.shape import Shape
from ..annotations.record import record_bytes
from ..fingerprints import Source
from ..shapes.groups import Group
from .zones import ZonePen, dabs_of


@dataclass(eq=False)
class Brush:
    """The brush, while zones are being drawn."""

    felt_class: int  # from 1; 0 erases
    radius: float
    centre: Floats | None = None  # on the shape under the mouse
    stroke: Dabs = field(default_factory=Dabs)  # not stored yet


@dataclass(eq=False)
class LiveGrid:
    """A measured grid in the world, with what it was made from. `active` is the one that is shown."""

    active: ClassVar["LiveGrid | None"] = None

    grid: Grid  # from the world
    shape: Shape  # in the world
    source: Source
    axis_settings: tuple[object, ...]
    brush: Brush | None = None
    _limits: dict[int, tuple[float, ...]] = field(default_factory=dict)
    _pen: ZonePen | None = None
    _classes: tuple[object, Ints] | None = None

    @classmethod
    def show(cls, context: Context, grid: Grid, shape: Shape, turn: Floats, source: Source) -> None:
        """Make the grid the active one. The (3, 3) `turn` is the rotation that stood the shape upright."""
        from_world, back = grid.from_shape.copy(), np.eye(4)
        back[:3, :3] = turn.T
        from_world[:3, :3] = from_world[:3, :3] @ turn
        cls.active = cls(replace(grid, from_shape=from_world), shape.transformed(back), source, _axis_settings(context))

    @classmethod
    def current(cls, context: Context) -> "tuple[LiveGrid, Group] | None":
        """The grid and its shape. One that no longer stands for the shape, its labels or the settings is dropped."""
        live = cls.active
        group = live and live.axis_settings == _axis_settings(context) and live.source.unchanged_group(context)
        if not live or not group:
            cls.active = None
            return None
        return live, group

    @property
    def direction(self) -> Floats:
        """(3,): the stacking direction, in the world."""
        return np.asarray(self.grid.from_shape[2, :3])

    @cached_property
    def places(self) -> Floats:
        """(X, Y, 3): where each cell meets the shape, in the world; NaN beside it."""
        return transformed(np.dstack([self.grid.centres, self.grid.heights]), np.linalg.inv(self.grid.from_shape))

    def automatic_limits(self, count: int) -> tuple[float, ...]:
        if count not in self._limits:
            self._limits[count] = self.grid.automatic_limits(count)
        return self._limits[count]

    def classes(self, group: Group, limits: tuple[float, ...]) -> Ints:
        """(X, Y): each cell's class, with the zones and any stroke. It is the same array until something changes."""
        stroke = self.brush.stroke if self.brush else None
        key = limits, [record_bytes(obj.data) for obj in group.objects], stroke
        if not self._classes or self._classes[0] != key:
            dabs = dabs_of(group, self.shape, self.direction)[0]
            self._classes = key, self.grid.classes(limits, self.grid.drawn(dabs + stroke if stroke else dabs))
        return self._classes[1]

    def store(self, group: Group, stroke: Dabs) -> None:
        """Add a stroke to the shape's zones."""
        self._pen = self._pen or ZonePen(group, self.shape)
        self._pen.draw(group, stroke, self.direction)

    def under(self, origin: Floats, direction: Floats) -> Floats | None:
        """(3,): the place of the first cell that a ray passes, if any."""
        places = self.places[self.grid.on_shape]
        along = (places - origin) @ direction
        missed_by = np.linalg.norm(places - origin - along[:, None] * direction, axis=1)
        passed = missed_by < 1.5 * self.grid.cell
        return places[np.where(passed, along + 3 * missed_by, np.inf).argmin()] if passed.any() else None


def _axis_settings(context: Context) -> tuple[object, ...]:
    settings = context.scene.softness
    return settings.stack_axis, tuple(settings.stack_direction)

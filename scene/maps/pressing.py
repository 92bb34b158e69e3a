"""A finger on a painted shape. While it is down the shape is hidden, and a dented copy is drawn in its place."""

import time
from typing import ClassVar

import numpy as np
from bpy.types import Context

from ...core.arrays import Floats
from ...core.maps.pressing import SETTLED_SECONDS, Dent, press_amount
from ..shapes.groups import Group
from .maps import scale_ranges_of
from .shown import in_world


class Press:
    """One press at `centre`, in the world. Making it hides the shape, and makes it the `active` one."""

    active: ClassVar["Press | None"] = None

    def __init__(self, context: Context, group: Group, centre: Floats, normal: Floats) -> None:
        surface, scores = in_world(context, group.objects)
        _, score_range = scale_ranges_of(group.objects[0].data)[0].on(context.scene.softness.scale.lower())
        corners = np.c_[surface.vertices, score_range(scores)][surface.triangles].astype(np.float32)
        self.dent = Dent.at(corners, centre, normal, surface.diagonal)
        self._shown = {obj.name_full: obj.select_get() for obj in group.objects if not obj.hide_get()}
        for obj in group.objects:
            obj.hide_set(True)
        self._pressed, self._released = time.monotonic(), float("inf")
        Press.active = self

    @property
    def amount(self) -> float:
        """The share of the dent's full depth, now."""
        now = time.monotonic()
        if now > self._released:
            return press_amount(self._released - self._pressed, now - self._released)
        return press_amount(now - self._pressed, None)

    @property
    def settled(self) -> bool:
        """Whether it was released long enough ago for the dent to be gone."""
        return time.monotonic() - self._released > SETTLED_SECONDS

    def release(self) -> None:
        self._released = min(self._released, time.monotonic())

    def end(self, context: Context) -> None:
        """Show the shape again."""
        Press.active = None
        for obj in context.view_layer.objects:
            if obj and obj.name_full in self._shown:
                obj.hide_set(False)
                obj.select_set(self._shown[obj.name_full])

"""Zones that the maker drew. Each dab is pinned to the spot under it, and follows the surface."""

from collections import Counter
from dataclasses import replace

import numpy as np
from bpy.types import Mesh

from ...core.annotations import zones
from ...core.arrays import Floats, unit
from ...core.errors import SoftnessError
from ...core.felt.grid import Dabs
from ...core.geometry.shape import Shape
from ..annotations import upkeep
from ..annotations.record import read_annotations
from ..shapes.groups import Group

_SAME_DIRECTION = 0.95


def dabs_of(group: Group, shape: Shape, direction: Floats) -> tuple[Dabs, bool]:
    """The dabs that were drawn for that stacking direction, in the shape's space, and whether it has others."""
    parts = zip(shape.parts, group.objects, strict=True)
    rows = np.concatenate([zones.in_world(part, read_annotations(obj.data).dabs) for part, obj in parts])
    rows = rows[np.argsort(rows[:, 8], kind="stable")]
    own = rows[:, 3:6] @ unit(direction) > _SAME_DIRECTION
    return Dabs(rows[own, :3], rows[own, 6], rows[own, 7]), not own.all()


class ZonePen:
    """Draws on a shape for as long as that does not change."""

    def __init__(self, group: Group, shape: Shape) -> None:
        from ...core.teaching.placing import Placer  # scipy: Blender imports this module at start-up.

        local = [(part, obj.data) for part, obj in zip(shape.parts, group.objects, strict=True) if not obj.data.library]
        faced = [(part, mesh) for part, mesh in local if len(part.mesh.vertices) and len(part.shown.vertices)]
        if not faced:
            raise SoftnessError(
                f"{group.objects[0].name} is linked from another file. Make it local to draw zones on it"
            )
        # A dab on a mesh that several parts share would be on them all.
        uses = Counter(mesh for _, mesh in faced)
        self._holders = Shape(shape.name, [part for part, mesh in faced if uses[mesh] == 1] or [faced[0][0]])
        self._placer = Placer(self._holders)

    def draw(self, group: Group, dabs: Dabs, direction: Floats) -> None:
        """Store dabs for that stacking direction on the shape's meshes, over all earlier ones."""
        upkeep.refresh(group.meshes)
        first = 1 + max((dab.order for mesh in group.meshes for dab in read_annotations(mesh).dabs), default=0)
        meshes, directions = {obj.name_full: obj.data for obj in group.objects}, [unit(direction)] * len(dabs.radii)
        for name, added in zones.pinned(self._placer, self._holders, dabs, np.array(directions), first).items():
            before = read_annotations(meshes[name])
            upkeep.store(meshes[name], replace(before, dabs=(*before.dabs, *added)))


def remove_zones(mesh: Mesh) -> None:
    upkeep.refresh([mesh])
    if (before := read_annotations(mesh)).dabs:
        upkeep.store(mesh, replace(before, dabs=()))

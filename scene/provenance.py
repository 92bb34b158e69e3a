"""Whether a result still stands for the shape, labels and measure that it was made from."""

from dataclasses import dataclass
from typing import ClassVar

from bpy.types import Context

from ..core.errors import SoftnessError
from ..core.geometry.shape import Shape
from .circumstances import circumstances_of
from .meshes import as_shown, surface_of
from .shape_reading import read_shapes
from .shapes import Group, all_groups, groups_of


def same_groups(context: Context, shapes: list[Shape], remedy: str) -> list[Group]:
    """The shapes' groups after a job, during which the artist may have edited, deleted or undone anything."""
    present = {group.name: group for group in all_groups(context)}
    for shape in shapes:
        if shape.name not in present or read_shapes(context, [present[shape.name]])[0].digest != shape.digest:
            raise SoftnessError(f"{shape.name} changed while it was being measured. {remedy}")
    return [present[shape.name] for shape in shapes]


@dataclass(eq=False)
class Watched:
    """Holds no Blender data, which an undo would invalidate, and changes none, so it is safe while drawing."""

    # Counts updates of any geometry. Reading it is slow, so it is compared only after one.
    updates: ClassVar[int] = 0

    member: str
    facts: tuple[object, ...]
    geometry: list[str]
    checked_at: int

    @classmethod
    def of(cls, context: Context, group: Group) -> "Watched":
        return cls(group.objects[0].name_full, _facts(context, group), _geometry(context, group), cls.updates)

    def unchanged_group(self, context: Context) -> Group | None:
        members = [obj for obj in context.view_layer.objects if obj and obj.name_full == self.member]
        group = next(iter(groups_of(context, members)), None)
        if not group or any(obj.mode != "OBJECT" for obj in group.objects) or _facts(context, group) != self.facts:
            return None
        if self.checked_at != Watched.updates and _geometry(context, group) != self.geometry:
            return None
        self.checked_at = Watched.updates
        return group


def _facts(context: Context, group: Group) -> tuple[object, ...]:
    settings = context.scene.softness
    matrices = [(obj.name_full, [*map(tuple, obj.matrix_world)]) for obj in group.objects]
    return matrices, circumstances_of(settings, group)


def _geometry(context: Context, group: Group) -> list[str]:
    digests = []
    for obj in group.objects:
        with as_shown(obj, context.view_layer.depsgraph) as mesh:
            digests.append(surface_of(mesh).digest)
    return digests

"""Which objects make up a shape."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Context, LayerCollection, Mesh, Object

from ...core.arrays import Floats
from ...core.errors import SoftnessError
from ..annotations.record import read_annotations
from ..blender.hierarchy import root_of
from ..blender.stand_ins import STAND_IN


@dataclass(frozen=True)
class Group:
    """The mesh objects of one shape, sorted by name."""

    name: str
    objects: tuple[Object, ...]

    @property
    def origin(self) -> Floats:
        """(3,): where the object that heads it stands, in the world."""
        return np.array(root_of(self.objects[0]).matrix_world.translation)

    @property
    def meshes(self) -> dict[Mesh, Object]:
        """Each mesh once, with the first object that uses it."""
        meshes: dict[Mesh, Object] = {}
        for obj in self.objects:
            meshes.setdefault(obj.data, obj)
        return meshes


def groups_of(context: Context, objects: Iterable[Object]) -> list[Group]:
    """The shapes that any of the objects belong to. Hidden parts count only if labelled, or if all are hidden."""
    members: dict[Object, list[Object]] = defaultdict(list)
    roots = {root_of(obj) for obj in objects}
    for obj in context.view_layer.objects:
        if obj and obj.type == "MESH" and STAND_IN not in obj and (root := root_of(obj)) in roots:
            members[root].append(obj)
    # Not visible_get(), by which Local View would change what a shape is.
    groups, shown = [], set(_shown_in(context.view_layer.layer_collection))
    for root, parts in members.items():
        counted = [obj for obj in parts if (obj in shown and not obj.hide_get()) or read_annotations(obj.data).ends]
        groups.append(Group(root.name_full, tuple(sorted(counted or parts, key=lambda obj: obj.name_full))))
    return sorted(groups, key=lambda group: group.name)


def _shown_in(layer: LayerCollection) -> Iterator[Object]:
    if not (layer.hide_viewport or layer.collection.hide_viewport):
        yield from (obj for obj in layer.collection.objects if not (layer.exclude or obj.hide_viewport))
        for child in layer.children:
            yield from _shown_in(child)


def all_groups(context: Context) -> list[Group]:
    return groups_of(context, filter(None, context.view_layer.objects))


def groups_named(context: Context, names: Sequence[str]) -> list[Group]:
    """The shapes of those names. Raises if one is no longer in the scene."""
    present = {group.name: group for group in all_groups(context)}
    if gone := [name for name in names if name not in present]:
        raise SoftnessError(f"{gone[0]} is no longer in the scene")
    return [present[name] for name in names]

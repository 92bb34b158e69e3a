"""How each annotated mesh and its objects were when last seen.

A saved file holds this on the objects, so that what is done to it without the add-on can be followed too.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from zipfile import BadZipFile

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.annotations.record import Annotations
from ...core.annotations.snapshot import Snapshot
from ...core.arrays import Floats
from ...core.geometry.origins import Stage
from ..blender.correction_layers import layer_of

STORED = "softness_last_seen"
_VERSION = 1


@dataclass(frozen=True, eq=False)
class Seen:
    """A mesh and its annotations when last seen."""

    annotations: Annotations
    snapshot: Snapshot
    # What was on the mesh before it was emptied, or replaced by another surface. It may yet come back.
    unplaced: "Seen | None" = None

    def is_of(self, annotations: Annotations) -> bool:
        """Whether those annotations are of the same revision and geometry."""
        own = self.annotations
        return (own.revision, own.geometry) == (annotations.revision, annotations.geometry)


@dataclass(eq=False)
class SeenObject:
    """An object when last seen. `mesh` is its mesh's session id."""

    mesh: int
    matrix: Floats
    layer: str  # of corrections
    stages: tuple[Stage, ...] = ()

    @property
    def seen(self) -> Seen:
        """Its mesh when last seen, with this object's matrix and modifier stages."""
        seen = meshes[self.mesh]
        return replace(seen, snapshot=replace(seen.snapshot, matrix=self.matrix, stages=self.stages))


# By session id, which an undo keeps.
meshes: dict[int, Seen] = {}
objects: dict[int, SeenObject] = {}
# By pair, since a join brings tokens without their record.
raters: dict[int, str] = {}


def remember(mesh: Mesh, owners: Iterable[Object], seen: Seen) -> None:
    """Note how the mesh and its objects are now."""
    earlier = meshes.get(mesh.session_uid)
    same_geometry = earlier and earlier.annotations.geometry == seen.annotations.geometry
    meshes[mesh.session_uid] = seen
    for obj in owners:
        stages = objects[obj.session_uid].stages if same_geometry and obj.session_uid in objects else ()
        objects[obj.session_uid] = SeenObject(mesh.session_uid, np.array(obj.matrix_world), layer_of(obj), stages)


def forget(present: Iterable[Object] = ()) -> None:
    """Forget every object and mesh, apart from the `present` objects and their meshes."""
    for uid in objects.keys() - {obj.session_uid for obj in present}:
        del objects[uid]
    for uid in meshes.keys() - {each.mesh for each in objects.values()}:
        del meshes[uid]


def forget_mesh(mesh: Mesh) -> None:
    meshes.pop(mesh.session_uid, None)
    for uid in [uid for uid, seen in objects.items() if seen.mesh == mesh.session_uid]:
        del objects[uid]


def store_in_file() -> None:
    """Store what was last seen on one object of each mesh, which still has it if its mesh is swapped."""
    holders = {
        seen.mesh: obj
        for obj in bpy.data.objects
        if (seen := objects.get(obj.session_uid)) and not obj.library and not obj.data.library
    }
    for mesh, obj in holders.items():
        if (annotations := meshes[mesh].annotations).are_on_surface:
            snapshot = objects[obj.session_uid].seen.snapshot.to_bytes(annotations)
            obj[STORED] = {"version": _VERSION, "annotations": annotations.to_bytes(), "snapshot": snapshot}


def remove_from_file() -> None:
    """Undo `store_in_file`, once the file is saved."""
    for obj in bpy.data.objects:
        if obj.session_uid in objects:
            obj.pop(STORED, None)


def recall_from_file(obj: Object) -> None:
    """Move what the file stored on the object into memory, as if it had worn another mesh until now."""
    if STORED not in obj or obj[STORED].get("version") != _VERSION:
        return
    stored = obj[STORED].to_dict()
    del obj[STORED]
    try:
        seen = Seen(Annotations.from_bytes(stored["annotations"]), Snapshot.from_bytes(stored["snapshot"]))
    except (ValueError, KeyError, TypeError, BadZipFile):
        return  # The mesh has the annotations too.
    if obj.session_uid not in objects:
        meshes[-obj.session_uid] = seen
        objects[obj.session_uid] = SeenObject(-obj.session_uid, seen.snapshot.matrix, layer_of(obj))

"""Zones that the maker drew, kept on the mesh in its own space so that they move with the object."""

import json

import numpy as np
from bpy.types import Mesh

from ...core.arrays import Floats, transformed, unit
from ...core.errors import SoftnessError
from ...core.felt.grid import Dabs
from ..meshes import positions_of
from ..shapes import Group

RECORD = "softness_zones"
VERSION = 1
_ANCHORS = 16
_SAME_DIRECTION = 0.95


def dabs_of(group: Group, direction: Floats) -> tuple[Dabs, bool]:
    """In the world, those drawn for that stacking direction. Also whether others were drawn for another."""
    rows = np.concatenate([_moved(_read(obj.data), np.array(obj.matrix_world)) for obj in group.objects])
    own = rows[:, 3:6] @ unit(direction) > _SAME_DIRECTION
    return Dabs(rows[own, :3], rows[own, 6], rows[own, 7]), not own.all()


def add_dabs(group: Group, dabs: Dabs, direction: Floats) -> None:
    """They go after all others, which is on the last object that has any."""
    holders = [obj for obj in group.objects if RECORD in obj.data] or group.objects[:1]
    obj = holders[-1]
    if obj.data.library:
        raise SoftnessError(f"{obj.name} is linked from another file. Make it local to draw zones on it")
    rows = np.column_stack([dabs.centres, np.tile(direction, (len(dabs.radii), 1)), dabs.radii, dabs.levels])
    _store(obj.data, np.concatenate([_read(obj.data), _moved(rows, np.array(obj.matrix_world.inverted_safe()))]))


def follow_edit(mesh: Mesh) -> None:
    """Anchors tell one change at a time, so they are taken anew after each."""
    if RECORD in mesh and not mesh.is_editmode and not mesh.library:
        record = json.loads(mesh[RECORD])
        if record["version"] == VERSION and record["anchors"] != _anchors(mesh).tolist():
            _store(mesh, _read(mesh))


def remove_zones(mesh: Mesh) -> None:
    mesh.pop(RECORD, None)


def _store(mesh: Mesh, rows: Floats) -> None:
    mesh[RECORD] = json.dumps(
        {"version": VERSION, "anchors": _anchors(mesh).tolist(), "dabs": rows.astype(np.float32).tolist()}
    )


def _read(mesh: Mesh) -> Floats:
    """(N, 8): centre, stacking direction, radius and level."""
    if RECORD not in mesh:
        return np.empty((0, 8))
    record = json.loads(mesh[RECORD])
    if record["version"] > VERSION:
        raise SoftnessError(f"The zones of {mesh.name} are from a later Softness. Update the add-on")
    return _moved(np.array(record["dabs"]).reshape(-1, 8), _movement(np.array(record["anchors"]), _anchors(mesh)))


def _anchors(mesh: Mesh) -> Floats:
    positions = positions_of(mesh)
    return positions[np.linspace(0, len(positions) - 1, min(_ANCHORS, len(positions))).astype(int)].astype(float)


def _movement(before: Floats, after: Floats) -> Floats:
    """Applying a transform or setting the origin moves all of a mesh's vertices alike. Any other edit moves no zone."""
    matrix = np.eye(4)
    if before.shape != after.shape or np.array_equal(before, after):
        return matrix
    middle, size = before.mean(axis=0), np.ptp(before)
    # Solving for the change leaves a flat mesh's third direction as it was.
    change = np.linalg.lstsq(before - middle, after - after.mean(axis=0) - (before - middle), rcond=1e-6)[0]
    matrix[:3, :3] += change.T
    matrix[:3, 3] = after.mean(axis=0) - matrix[:3, :3] @ middle
    return (
        matrix
        if np.allclose(transformed(before, matrix), after, atol=1e-4 * float(max(size, np.ptp(after))))
        else np.eye(4)
    )


def _moved(rows: Floats, matrix: Floats) -> Floats:
    along = rows[:, 3:6] @ matrix[:3, :3].T
    # A disc's area grows by the volume's factor, less that along its axis.
    stretch = np.linalg.norm(along, axis=1) / np.linalg.norm(rows[:, 3:6], axis=1)
    radii = rows[:, 6] * np.sqrt(abs(np.linalg.det(matrix[:3, :3])) / np.maximum(stretch, 1e-30))
    return np.column_stack([transformed(rows[:, :3], matrix), unit(along), radii, rows[:, 7]])

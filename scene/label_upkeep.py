"""Bringing a mesh's label attributes and ledger back into step after an edit."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Mesh

from ..core.arrays import Ints
from ..core.errors import count_of
from ..core.geometry.surface import Surface
from ..core.labels.label import DEFAULT_RATER
from ..core.labels.tracking import End, EndKey, collapsed, ends_from, relocate, tokens_for
from . import shapes
from .label_attributes import Cells, read_cells, slots_of, write_cells
from .label_ledger import LEDGER, VERSION, Ledger, read_ledger, write_ledger
from .meshes import corner_vertices_of, positions_of, read_ints, readable, surface_of

# By geometry: the faces that a mesh had, to tell which ones the next edit made.
_faces: dict[str, Ints] = {}
# By geometry: what became of the ends that were missing (None if lost). Blender stores an edit's undo step
# before they are put back, so returning to that step has to put them back again.
_outcomes: dict[str, dict[EndKey, End | None]] = defaultdict(dict)
# By pair, since a join or an undo brings back tokens without their ledger.
_raters: dict[int, str] = {}


@dataclass(frozen=True)
class _Reading:
    mesh: Mesh
    ledger: Ledger
    geometry: str
    diagonal: float
    faces: Ints  # a key for each, made from its corners' positions
    cells: Cells
    ends: dict[EndKey, End]


def is_labelled(mesh: Mesh) -> bool:
    return LEDGER in mesh or bool(slots_of(mesh))


def forget_file() -> None:
    for memory in (_faces, _outcomes, _raters):
        memory.clear()


def refresh(meshes: Iterable[Mesh], after_undo: bool = False) -> None:
    """Follow the labels through whatever has happened to the meshes since they were last seen."""
    readings = [_read(mesh) for mesh in meshes if _is_ours_to_keep(mesh)]
    if not readings:
        return
    ledgers = [read_ledger(mesh) for mesh in bpy.data.meshes if mesh.users]
    known = {key for ledger in ledgers for key in ledger.ends}
    for reading in readings:
        _raters.update(reading.ledger.raters)

    for family in _families(readings):
        in_family = {key for reading in family for key in reading.ends}
        missing = {key: end for key, end in family[0].ledger.ends.items() if key not in in_family}
        if len(family) > 1:
            _keep_as_one_shape([reading.mesh for reading in family])
        for reading in family:
            _settle(reading, missing, known, after_undo)

    in_use = {ledger.geometry for ledger in ledgers} | {reading.geometry for reading in readings}
    for geometry in _faces.keys() - in_use:
        del _faces[geometry]


def store(mesh: Mesh, ends: Mapping[EndKey, End], raters: Mapping[int, str]) -> None:
    """Make these the ends that a refreshed mesh carries. `raters` need only name those of new pairs."""
    _raters.update(raters)
    reading = _read(mesh)
    _write(reading, dict(ends), reading.ledger.lost)


def _is_ours_to_keep(mesh: Mesh) -> bool:
    return mesh.users > 0 and mesh.library is None and is_labelled(mesh) and read_ledger(mesh).version <= VERSION


def _read(mesh: Mesh) -> _Reading:
    ledger = read_ledger(mesh)
    with readable(mesh) as data:
        vertices, cells = positions_of(data), read_cells(data)
        keys = vertices.view(np.int32).astype(np.int64) @ np.random.default_rng(0).integers(1, 2**62, 3)
        starts = read_ints(data.polygons, "loop_start")
        faces = np.add.reduceat((keys ^ keys >> 29)[corner_vertices_of(data)], starts)
    geometry = hashlib.sha256(vertices.tobytes() + faces.tobytes()).hexdigest()[:32]
    diagonal = float(np.linalg.norm([np.ptp(axis) for axis in vertices.T])) if len(vertices) else 0.0
    ends = ends_from(((vertex, token) for (_, vertex), token in cells.items()), vertices, ledger.ends)
    return _Reading(mesh, ledger, geometry, diagonal, faces, cells, ends)


def _families(readings: list[_Reading]) -> Iterator[list[_Reading]]:
    """The pieces of a mesh that was just separated together, and every other mesh alone."""
    by_ledger = defaultdict(list)
    for reading in readings:
        changed = reading.geometry != reading.ledger.geometry
        by_ledger[reading.ledger.geometry if changed else ""].append(reading)
    for geometry, relatives in by_ledger.items():
        # Duplicates share a ledger too, but only pieces have each of its faces once between them.
        faces = [reading.faces for reading in relatives]
        if (
            len(faces) > 1
            and geometry in _faces
            and np.array_equal(np.sort(np.concatenate(faces)), np.sort(_faces[geometry]))
        ):
            yield relatives
        else:
            yield from ([reading] for reading in relatives)


def _settle(reading: _Reading, missing: dict[EndKey, End], known: set[EndKey], after_undo: bool) -> None:
    outcomes: dict[EndKey, End | None] = {}
    if after_undo:
        # Any other missing end belongs to a label that was just undone.
        outcomes = {key: end for key, end in _outcomes.get(reading.geometry, {}).items() if key in missing}
    elif missing:
        moved = relocate(missing, _new_faces(reading), reading.ledger.diagonal or 1.0)
        outcomes = {key: moved.get(key) for key in missing}
        _outcomes[reading.geometry].update(outcomes)

    found = reading.ends | {key: end for key, end in outcomes.items() if end}
    merged = collapsed(found)
    gone = {pair for pair, side in [*outcomes.keys() - found.keys(), *merged] if (pair, 1 - side) in known}
    ends = {key: found[key] for key in {**reading.ledger.ends, **found} if key in found and key not in merged}
    back = {pair for pair, _ in ends.keys() - reading.ledger.ends.keys()}
    _write(reading, ends, reading.ledger.lost - back | gone)
    if gone:
        print(f"Softness: {count_of(len(gone), 'label')} of {reading.mesh.name} went with the last edit")


def _new_faces(reading: _Reading) -> Surface:
    is_new = ~np.isin(reading.faces, _faces.get(reading.ledger.geometry, []))
    with readable(reading.mesh) as data:
        surface = surface_of(data)
        return Surface(surface.vertices, surface.triangles[is_new[read_ints(data.loop_triangle_polygons, "value")]])


def _write(reading: _Reading, ends: dict[EndKey, End], lost: frozenset[int]) -> None:
    write_cells(reading.mesh, reading.cells, tokens_for(ends))
    raters = {pair: _raters.get(pair, DEFAULT_RATER) for pair, _ in ends}
    write_ledger(reading.mesh, Ledger(reading.geometry, reading.diagonal, ends, raters, lost))
    _faces[reading.geometry] = reading.faces


def _keep_as_one_shape(pieces: list[Mesh]) -> None:
    objects = [obj for obj in bpy.data.objects if obj.data in pieces]
    owners = [next(obj for obj in objects if obj.data == mesh) for mesh in {obj.data for obj in objects}]
    shapes.join(owners, min(owners, key=lambda obj: obj.session_uid))

"""Bringing a mesh's annotations up to date with whatever has happened to it, and changing them."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.annotations.following import Followed
from ...core.annotations.record import Annotations
from ...core.annotations.tracking import ends_from, stamp_for, stamps_in, tokens_for
from ...core.arrays import Floats
from ...core.labels.label import DEFAULT_RATER
from ...core.labels.tokens import new_pair_id
from ..blender.attributes import remove_attributes
from ..blender.correction_layers import correction_layers, has_corrections, remove_corrections, write_layer
from ..blender.parts import stages_to_remember
from . import history, memory, version_1
from .memory import Seen
from .reading import REST, Reading, mesh_owners, read, write_rest
from .record import LABELS_1, RECORD, is_from_newer_version, read_annotations, record_bytes, remove_record, write_record
from .sources import follow_all
from .tokens import remove_slots, slots_of, write_cells

# Labels that an undo has taken back.
undone_labels: set[int] = set()
_depth = 0


def is_annotated(mesh: Mesh) -> bool:
    """Whether the mesh has any record, tokens or corrections."""
    has_record = any(key in mesh for key in (RECORD, LABELS_1, *version_1.KEYS))
    return has_record or bool(slots_of(mesh)) or has_corrections(mesh)


def was_annotated(obj: Object) -> bool:
    """Whether the object had annotations when last seen, on whatever mesh."""
    return obj.session_uid in memory.objects or memory.STORED in obj


def is_at_work() -> bool:
    """Whether upkeep is running. It updates the scene too, which must not start it again."""
    return _depth > 0


@contextmanager
def at_work() -> Iterator[None]:
    """Make `is_at_work` true during the block."""
    global _depth
    _depth += 1
    try:
        yield
    finally:
        _depth -= 1


def forget_file() -> None:
    """Forget all that is known of the open file."""
    for each in (memory.raters, undone_labels):
        each.clear()
    memory.forget()
    history.forget()
    gc.unfreeze()  # A large import has frozen its labels.


def refresh(meshes: Iterable[Mesh]) -> None:
    """Follow the annotations through whatever has happened to the meshes since they were last seen."""
    meshes = list(meshes)
    if not (memory.meshes or any(map(is_annotated, meshes)) or any(map(was_annotated, bpy.data.objects))):
        return
    with at_work():
        owners = mesh_owners()
        meshes = [mesh for mesh in meshes if is_annotated(mesh) or any(map(was_annotated, owners[mesh]))]
        _settle(readings := _readings(meshes, owners), owners)
        _remember_modifiers(readings)


def refresh_after_undo() -> None:
    """Give each mesh the annotations that it had in the state that an undo or redo has returned to."""
    with at_work():
        owners, earlier = mesh_owners(), {uid: seen.annotations for uid, seen in memory.meshes.items()}
        known = history.meshes_in([*owners])
        readings = _readings([mesh for mesh in owners if mesh in known or is_annotated(mesh)], owners)
        # An object that has its earlier mesh again, or is no more, was neither swapped nor joined.
        memory.objects.clear()
        _settle([each for each in readings if not _restored(each)], owners)
        _remember_modifiers(readings)
        present = {pair for seen in memory.meshes.values() for pair in seen.annotations.raters}
        undone_labels.update({pair for annotations in earlier.values() for pair in annotations.raters} - present)


def store(mesh: Mesh, annotations: Annotations, quietly: bool = False) -> None:
    """Make these the annotations of a refreshed mesh. `quietly` leaves it to the caller to tag the mesh."""
    _store({mesh: annotations}, quietly)


@contextmanager
def changing_corrections(meshes: Iterable[Mesh]) -> Iterator[None]:
    """Wrap a change of refreshed meshes' corrections, which would otherwise be taken for an edit's doing."""
    with at_work():
        before = {mesh: correction_layers(mesh) for mesh in meshes}
        yield
        changed = [mesh for mesh, layers in before.items() if not _are_same(layers, correction_layers(mesh))]
        _store({mesh: read_annotations(mesh) for mesh in changed}, quietly=False)


def _are_same(first: dict[str, Floats], second: dict[str, Floats]) -> bool:
    return first.keys() == second.keys() and all(np.array_equal(first[name], second[name]) for name in first)


def _store(wanted: dict[Mesh, Annotations], quietly: bool) -> None:
    with at_work():
        for reading in (readings := _readings(wanted, mesh_owners())):
            _write(reading, Followed(replace(wanted[reading.mesh], revision=new_pair_id()), {}), quietly=quietly)
        if not quietly:
            _remember_modifiers(readings)


def remove_annotations(mesh: Mesh) -> None:
    """Take all labels, ranked points, zones and corrections off a mesh."""
    remove_record(mesh)
    for key in version_1.KEYS:
        mesh.pop(key, None)
    remove_slots(mesh)
    remove_attributes(mesh, [REST])
    remove_corrections(mesh)
    memory.forget_mesh(mesh)


def _readings(meshes: Iterable[Mesh], owners: dict[Mesh, list[Object]]) -> list[Reading]:
    seen = memory.meshes
    return [
        read(mesh, owners[mesh], seen[mesh.session_uid].snapshot if mesh.session_uid in seen else None)
        for mesh in meshes
        if owners[mesh] and not is_from_newer_version(mesh)
    ]


def _settle(readings: Sequence[Reading], owners: dict[Mesh, list[Object]]) -> None:
    present = [obj for each in owners.values() for obj in each]
    gone = [memory.objects[uid] for uid in memory.objects.keys() - {obj.session_uid for obj in present}]
    for obj in (obj for reading in readings for obj in reading.owners):
        memory.recall_from_file(obj)
    outcomes = follow_all([reading for reading in readings if not _is_as_last_seen(reading)], gone)
    for reading, followed, unplaced in outcomes:
        found_in = history.state_of(reading, reading.tokens, record_bytes(reading.mesh))
        history.note(found_in, _write(reading, followed, unplaced), followed.corrections)
    memory.forget(present)


def _remember_modifiers(readings: Sequence[Reading]) -> None:
    for obj in (obj for reading in readings for obj in reading.owners):
        if seen := memory.objects.get(obj.session_uid):
            seen.stages = stages_to_remember(obj, REST) if seen.seen.annotations.are_on_surface else ()


def _is_as_last_seen(reading: Reading) -> bool:
    mesh, snapshot, record = reading.mesh, reading.snapshot, record_bytes(reading.mesh)
    seen, worn = memory.meshes.get(mesh.session_uid), [memory.objects.get(obj.session_uid) for obj in reading.owners]
    if not seen or any(each and each.mesh != mesh.session_uid for each in worn):
        return False
    lacks_rest = (
        seen.annotations.are_on_surface and _takes_rest(reading) and snapshot.rest is not snapshot.surface.vertices
    )
    is_settled = history.is_settled(history.state_of(reading, reading.tokens, record), record)
    if lacks_rest or not is_settled or snapshot.corrections.keys() != seen.snapshot.corrections.keys():
        return False
    memory.remember(mesh, reading.owners, Seen(read_annotations(mesh), snapshot, seen.unplaced))
    return True


def _takes_rest(reading: Reading) -> bool:
    """Only Object Mode writes an attribute quickly, and only there can a modifier be applied."""
    return all(obj.mode == "OBJECT" for obj in reading.owners)


def _restored(reading: Reading) -> bool:
    """After an undo: put back what the mesh had in this state, if that is known."""
    record = record_bytes(reading.mesh)
    if outcome := history.outcome_of(history.state_of(reading, reading.tokens, record)):
        _write(reading, outcome)
        return True
    annotations = read_annotations(reading.mesh)
    stamps = stamps_in(reading.tokens)
    if reading.mesh.is_editmode and (not reading.has_slots or (stamps and annotations.revision not in stamps)):
        # The record is from after a change that has been undone, so only the tokens count.
        ends = ends_from(reading.tokens, reading.snapshot.surface.vertices, annotations.ends)
        _write(reading, Followed(Annotations(revision=new_pair_id(), ends=ends), {}))
        return True
    return not is_annotated(reading.mesh)


def _write(reading: Reading, followed: Followed, unplaced: Seen | None = None, quietly: bool = False) -> bytes:
    """Returns the record as it is stored."""
    mesh, snapshot, found = reading.mesh, reading.snapshot, record_bytes(reading.mesh)
    corrections = snapshot.corrections | followed.corrections
    annotations = version_1.taken_in(followed.annotations, mesh, snapshot.surface, reading.owners)
    memory.raters.update(annotations.raters)
    raters = {pair: memory.raters.get(pair, DEFAULT_RATER) for pair, _ in annotations.ends}
    annotations = replace(
        annotations,
        geometry=reading.geometry,
        revision=annotations.revision or new_pair_id(),
        raters=annotations.raters if raters == annotations.raters else raters,  # What is kept by identity stays.
        corrected=bool(corrections),
    )
    tokens, has_vertices = tokens_for(annotations.ends), len(snapshot.surface.vertices) > 0
    if has_vertices and (annotations.are_on_surface or mesh.is_editmode):
        tokens |= {(0, stamp_for(annotations))}
    changed = write_cells(mesh, reading.cells, tokens)
    if not mesh.is_editmode:
        for name, values in followed.corrections.items():
            write_layer(mesh, name, values)
    if _takes_rest(reading):
        if not annotations.are_on_surface and (reading.has_slots or snapshot.rest is not None):
            remove_slots(mesh)
            remove_attributes(mesh, [REST])
            snapshot = replace(snapshot, rest=None)
        elif annotations.are_on_surface and snapshot.rest is not snapshot.surface.vertices:
            write_rest(reading)
            snapshot, changed = replace(snapshot, rest=snapshot.surface.vertices), True
    record = write_record(mesh, annotations)
    if (changed or record != found) and not quietly:
        mesh.update_tag()

    memory.remember(mesh, reading.owners, Seen(annotations, replace(snapshot, corrections=corrections), unplaced))
    history.note(history.state_of(reading, tokens, record), record, {})
    return record

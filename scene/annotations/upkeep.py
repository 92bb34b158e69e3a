"""Bringing a mesh's annotations up to date with whatever has happened to it, and changing them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.annotations.edits import Edit, edit_between, join_of
from ...core.annotations.following import Followed, follow, merged
from ...core.annotations.record import Annotations
from ...core.annotations.snapshot import Snapshot
from ...core.annotations.tracking import ends_from, stamp_for, stamps_in, tokens_for
from ...core.labels.label import DEFAULT_RATER
from ...core.labels.tokens import new_pair_id
from .. import shapes
from ..attributes import remove_attributes
from ..corrections import correction_layers, has_corrections, layer_of, remove_corrections, write_layer
from ..parts import is_probe, stages_to_remember
from . import history, memory, version_1
from .memory import Seen, SeenObject
from .reading import REST, Reading, read, write_rest
from .record import LABELS_1, RECORD, is_from_newer_version, read_annotations, record_bytes, remove_record, write_record
from .tokens import remove_slots, slots_of, write_cells

# By pair, since a join brings tokens without their record.
_raters: dict[int, str] = {}
# Labels that an undo has taken back.
undone_labels: set[int] = set()
_depth = 0


def is_annotated(mesh: Mesh) -> bool:
    has_record = any(key in mesh for key in (RECORD, LABELS_1, *version_1.KEYS))
    return has_record or bool(slots_of(mesh)) or has_corrections(mesh)


def was_annotated(obj: Object) -> bool:
    return obj.session_uid in memory.objects or memory.STORED in obj


def is_at_work() -> bool:
    """Upkeep updates the scene too, which must not start it again."""
    return _depth > 0


@contextmanager
def at_work() -> Iterator[None]:
    global _depth
    _depth += 1
    try:
        yield
    finally:
        _depth -= 1


def forget_file() -> None:
    for each in (_raters, undone_labels):
        each.clear()
    memory.forget()
    history.forget()


def refresh(meshes: Iterable[Mesh]) -> None:
    """Follow the annotations through whatever has happened to the meshes since they were last seen."""
    with at_work():
        owners = _owners()
        meshes = [mesh for mesh in meshes if is_annotated(mesh) or any(map(was_annotated, owners[mesh]))]
        _settle(readings := _readings(meshes, owners), owners)
        _remember_modifiers(readings)


def refresh_after_undo() -> None:
    with at_work():
        owners, earlier = _owners(), {uid: seen.annotations for uid, seen in memory.meshes.items()}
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
    with at_work():
        (reading,) = _readings([mesh], _owners())
        _write(reading, Followed(replace(annotations, revision=new_pair_id()), {}), quietly=quietly)
        if not quietly:
            _remember_modifiers([reading])


@contextmanager
def changing_corrections(meshes: Iterable[Mesh]) -> Iterator[None]:
    """Around a change of refreshed meshes' corrections, which would otherwise be taken for an edit's doing."""
    with at_work():
        before = {mesh: correction_layers(mesh) for mesh in meshes}
        yield
        for mesh, layers in before.items():
            after = correction_layers(mesh)
            if after.keys() != layers.keys() or not all(np.array_equal(after[name], layers[name]) for name in after):
                store(mesh, read_annotations(mesh))


def remove_annotations(mesh: Mesh) -> None:
    remove_record(mesh)
    for key in version_1.KEYS:
        mesh.pop(key, None)
    remove_slots(mesh)
    remove_attributes(mesh, [REST])
    remove_corrections(mesh)
    memory.forget_mesh(mesh)


def _owners() -> dict[Mesh, list[Object]]:
    """A deleted object lingers while another points at it, so only those in a collection count."""
    collections = [*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)]
    owners = defaultdict(list)
    for obj in dict.fromkeys(obj for collection in collections for obj in collection.objects):
        if obj.type == "MESH" and not is_probe(obj):
            owners[obj.data].append(obj)
    return owners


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
    sources = {reading: _sources(reading) for reading in readings if not _is_as_last_seen(reading)}
    outcomes = []
    for pieces in _families(sources):
        before = sources[pieces[0]][0]
        edits = [_edit(sources[piece][0], piece) for piece in pieces]
        spelled = [
            ends_from(piece.tokens, piece.snapshot.surface.vertices, before.annotations.ends) for piece in pieces
        ]
        for piece, followed in zip(pieces, follow(before.annotations, edits, spelled), strict=True):
            outcomes.append((piece, *_with_other_sources(piece, followed, sources[piece], gone)))
        if len(pieces) > 1:
            leaders = [piece.owners[0] for piece in pieces]
            shapes.join(leaders, min(leaders, key=lambda obj: obj.session_uid))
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


def _sources(reading: Reading) -> list[Seen]:
    """What the mesh has come from: first what its own record says, and then what its objects wore before."""
    own, uid = read_annotations(reading.mesh), reading.mesh.session_uid
    worn = [memory.objects[obj.session_uid] for obj in reading.owners if obj.session_uid in memory.objects]
    swapped = [each.seen for each in {each.mesh: each for each in worn if each.mesh != uid}.values()]
    # A piece or a copy has a new object, and the record of the mesh that it was made from.
    relatives = (each.seen for each in (*worn, *memory.objects.values()))
    candidates = (*sorted(swapped, key=lambda seen: not seen.snapshot.stages), *relatives, *memory.meshes.values())
    first = next((seen for seen in candidates if seen.is_of(own)), None) if own.geometry else None
    if not first and swapped and not (own.are_on_surface or own.geometry):
        first = swapped[0]
    elif not first:
        first = Seen(own, reading.snapshot if own.geometry == reading.geometry else Snapshot.of_anchors(own))
    others = [seen for seen in swapped if not seen.is_of(first.annotations)]
    unplaced = [seen.unplaced for seen in (first, *others) if seen.unplaced and _was_rebuilt(reading, first)]
    for seen in (first, *others, *unplaced):
        _raters.update(seen.annotations.raters)
    return [first, *others, *unplaced]


def _was_rebuilt(reading: Reading, before: Seen) -> bool:
    return reading.geometry != before.annotations.geometry and not reading.has_slots


def _families(sources: dict[Reading, list[Seen]]) -> Iterator[list[Reading]]:
    """The pieces of a mesh that was just separated together, and every other mesh alone."""
    by_source = defaultdict(list)
    for reading, (before, *_) in sources.items():
        changed = reading.geometry != before.annotations.geometry and reading.has_slots
        by_source[(before.annotations.geometry, before.annotations.revision) if changed else reading].append(reading)
    for relatives in by_source.values():
        # Duplicates share a record too, but only pieces have its faces once between them.
        whole = sources[relatives[0]][0].snapshot
        if sum(len(each.snapshot.surface.triangles) for each in relatives) == len(whole.surface.triangles):
            yield sorted(relatives, key=lambda each: each.mesh.session_uid)
        else:
            yield from ([reading] for reading in relatives)


def _edit(before: Seen, reading: Reading) -> Edit:
    # Version 1 kept corrections without any token, and a mesh that never had annotations has nothing to lose.
    kept_attributes = reading.has_slots or not (before.annotations.geometry or before.annotations.ends)
    return edit_between(before.snapshot, reading.snapshot, kept_attributes)


def _with_other_sources(
    reading: Reading, followed: Followed, sources: Sequence[Seen], gone: Sequence[SeenObject]
) -> tuple[Followed, Seen | None]:
    """Also returns what has found no place."""
    first, *others = sources
    unplaced = None if reading.geometry != first.annotations.geometry else first.unplaced
    if first.annotations.are_on_surface and not reading.has_slots and not _has_found_anything(followed):
        unplaced = first
        followed = _unless_still_worn(followed, first, reading)
    for seen in others:
        annotations = replace(seen.annotations, lost_labels=frozenset(), lost_kinds=frozenset())
        (other,) = follow(annotations, [edit_between(seen.snapshot, _bare(reading.snapshot), False)], [{}])
        if _has_found_anything(other) and seen is first.unplaced:
            followed = replace(followed, annotations=replace(followed.annotations, lost_kinds=frozenset()))
        elif seen.annotations.are_on_surface and not _has_found_anything(other):
            unplaced, other = seen, _unless_still_worn(other, seen, reading)
        followed = merged(followed, other, reading.snapshot)
    if reading.geometry != first.annotations.geometry:
        followed = _with_joined(reading, followed, sources, gone)
    return followed, unplaced and replace(unplaced, unplaced=None)


def _bare(snapshot: Snapshot) -> Snapshot:
    return replace(snapshot, rest=None, corrections={})


def _has_found_anything(followed: Followed) -> bool:
    return bool(followed.annotations.spots or followed.corrections)


def _unless_still_worn(followed: Followed, before: Seen, reading: Reading) -> Followed:
    """Nothing is lost if the mesh that was swapped out is still on another object."""
    others = _owners().keys() - {reading.mesh}
    if not any(RECORD in mesh and before.is_of(read_annotations(mesh)) for mesh in others):
        return followed
    return replace(followed, annotations=replace(followed.annotations, lost_labels=frozenset(), lost_kinds=frozenset()))


def _with_joined(reading: Reading, followed: Followed, sources: Sequence[Seen], gone: Sequence[SeenObject]) -> Followed:
    """Labels and corrections come along in a join. The rest is in the records, of which it keeps one."""
    stamps, layer = stamps_in(reading.tokens), layer_of(reading.owners[0])
    for part in (each for each in gone if each.seen.annotations.revision in stamps):
        _raters.update((seen := part.seen).annotations.raters)
        edit = join_of(replace(seen.snapshot, corrections={}), reading.snapshot)
        (joined,) = follow(Annotations(ranked=seen.annotations.ranked, dabs=seen.annotations.dabs), [edit], [{}])
        followed = merged(followed, Followed(replace(joined.annotations, lost_kinds=frozenset()), {}), reading.snapshot)
        if part.layer != layer:
            nothing = np.zeros((len(seen.snapshot.surface.vertices), 2), np.float32)
            values, is_on_part = edit.transfer(seen.snapshot.corrections.get(part.layer, nothing))
            present = (reading.snapshot.corrections | followed.corrections).get(layer, 0 * values)
            followed.corrections[layer] = np.where(is_on_part[:, None], values, present)
    accounted = {seen.annotations.revision for seen in (*sources, *(each.seen for each in gone))}
    strays = {kind for revision, kinds in stamps.items() if revision not in accounted for kind in kinds}
    annotations = followed.annotations
    return replace(followed, annotations=replace(annotations, lost_kinds=annotations.lost_kinds | strays))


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
    _raters.update(annotations.raters)
    annotations = replace(
        annotations,
        geometry=reading.geometry,
        revision=annotations.revision or new_pair_id(),
        raters={pair: _raters.get(pair, DEFAULT_RATER) for pair, _ in annotations.ends},
        corrected=bool(corrections),
    )
    tokens, has_vertices = tokens_for(annotations.ends), len(snapshot.surface.vertices) > 0
    if has_vertices and (annotations.are_on_surface or mesh.is_editmode):
        tokens.add((0, stamp_for(annotations)))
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
    write_record(mesh, record := annotations.to_bytes())
    if (changed or record != found) and not quietly:
        mesh.update_tag()

    memory.remember(mesh, reading.owners, Seen(annotations, replace(snapshot, corrections=corrections), unplaced))
    history.note(history.state_of(reading, tokens, record), record, {})
    return record

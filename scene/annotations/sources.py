"""What each mesh has come from, after an edit, a swap, a separation or a join, and so what annotations it has now."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ...core.annotations.edits import Edit
from ...core.annotations.following import Followed, follow, merged
from ...core.annotations.recognising import edit_between, join_of
from ...core.annotations.record import Annotations
from ...core.annotations.snapshot import Snapshot
from ...core.annotations.tracking import ends_from, stamps_in
from ..blender import hierarchy
from ..blender.correction_layers import layer_of
from . import memory
from .memory import Seen, SeenObject
from .reading import Reading, mesh_owners
from .record import RECORD, read_annotations


def follow_all(readings: Sequence[Reading], gone: Sequence[SeenObject]) -> list[tuple[Reading, Followed, Seen | None]]:
    """Each mesh's annotations, and those that have found no place on it. `gone` are objects that are no more."""
    sources, outcomes = {reading: _sources(reading) for reading in readings}, []
    for pieces in _families(sources):
        before = sources[pieces[0]][0].annotations
        edits = [_edit(sources[piece][0], piece) for piece in pieces]
        spelled = [ends_from(piece.tokens, piece.snapshot.surface.vertices, before.ends) for piece in pieces]
        for piece, followed in zip(pieces, follow(before, edits, spelled), strict=True):
            outcomes.append((piece, *_with_other_sources(piece, followed, sources[piece], gone)))
        if len(pieces) > 1:
            leaders = [piece.owners[0] for piece in pieces]
            hierarchy.join(leaders, min(leaders, key=lambda obj: obj.session_uid))
    return outcomes


def _sources(reading: Reading) -> list[Seen]:
    """What the mesh has come from: first what its own record says, and then what its objects wore before."""
    own, uid = read_annotations(reading.mesh), reading.mesh.session_uid
    worn = [memory.objects[obj.session_uid] for obj in reading.owners if obj.session_uid in memory.objects]
    swapped = [each.seen for each in {each.mesh: each for each in worn if each.mesh != uid}.values()]
    # A piece or a copy has a new object, and the record of the mesh that it was made from.
    relatives = (each for each in chain(worn, memory.objects.values()) if memory.meshes[each.mesh].is_of(own))
    candidates = chain(swapped, (each.seen for each in relatives), memory.meshes.values())
    first = next((seen for seen in candidates if seen.is_of(own)), None) if own.geometry else None
    if not first and swapped and not (own.are_on_surface or own.geometry):
        first = swapped[0]
    elif not first:
        first = Seen(own, reading.snapshot if own.geometry == reading.geometry else Snapshot.of_anchors(own))
    # A library that was reloaded says for itself what its mesh has.
    others = [seen for seen in swapped if not seen.is_of(first.annotations) and not reading.mesh.library]
    unplaced = [seen.unplaced for seen in (first, *others) if seen.unplaced and _was_rebuilt(reading, first)]
    for seen in (first, *others, *unplaced):
        memory.raters.update(seen.annotations.raters)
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
    """`followed` merged with what the mesh's other sources bring, and the source that found no place on it, if any."""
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
    others = mesh_owners().keys() - {reading.mesh}
    if not any(RECORD in mesh and before.is_of(read_annotations(mesh)) for mesh in others):
        return followed
    return replace(followed, annotations=replace(followed.annotations, lost_labels=frozenset(), lost_kinds=frozenset()))


def _with_joined(reading: Reading, followed: Followed, sources: Sequence[Seen], gone: Sequence[SeenObject]) -> Followed:
    """Labels and corrections come along in a join. The rest is in the records, of which it keeps one."""
    stamps, layer = stamps_in(reading.tokens), layer_of(reading.owners[0])
    for part in (each for each in gone if each.seen.annotations.revision in stamps):
        memory.raters.update((seen := part.seen).annotations.raters)
        edit = join_of(replace(seen.snapshot, corrections={}), reading.snapshot)
        pinned = Annotations(ranked=seen.annotations.ranked, graded=seen.annotations.graded, dabs=seen.annotations.dabs)
        (joined,) = follow(pinned, [edit], [{}])
        if _has_found_anything(joined):  # Otherwise it was a duplicate, and has only been deleted.
            followed = merged(followed, joined, reading.snapshot)
        if part.layer != layer:
            nothing = np.zeros((len(seen.snapshot.surface.vertices), 2), np.float32)
            values, is_on_part = edit.transfer(seen.snapshot.corrections.get(part.layer, nothing))
            present = (reading.snapshot.corrections | followed.corrections).get(layer, 0 * values)
            followed.corrections[layer] = np.where(is_on_part[:, None], values, present)
    accounted = {seen.annotations.revision for seen in (*sources, *(each.seen for each in gone))}
    strays = {kind for revision, kinds in stamps.items() if revision not in accounted for kind in kinds}
    annotations = followed.annotations
    return replace(followed, annotations=replace(annotations, lost_kinds=annotations.lost_kinds | strays))

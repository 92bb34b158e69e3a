"""The labels of a shape: reading, adding and deleting them."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import product

import bpy

from ...core.annotations.record import End, GradedPoint
from ...core.annotations.tracking import tokens_for
from ...core.errors import SoftnessError
from ...core.geometry.shape import Shape
from ...core.labels.label import Label, Place, label_set
from ...core.labels.pairs import Answer, LabelSet
from ...core.labels.tokens import new_pair_id
from ..annotations import upkeep
from ..annotations.reading import mesh_owners
from ..annotations.record import read_annotations
from ..annotations.tokens import check_room
from ..shapes.groups import Group
from ..shapes.reading import refresh

MOST_LABELS = 20_000  # of a shape

# The labels that a measure has learned from since Blender started.
_learned: set[int] = set()


def last_seen(group: Group) -> list[Label]:
    """The labels as of the last refresh. Changes nothing, so it is safe while drawing."""
    records = {obj.name_full: read_annotations(mesh) for mesh, obj in group.meshes.items()}
    holders: dict[int, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for name, record in records.items():
        for pair, side in record.ends:
            holders[pair][side].append(name)
    labels = []
    for pair, (have_a, have_b) in holders.items():
        if have_a and have_b:
            # A copy of a part has the same ends. Both on one object win over one on each.
            name_a, name_b = min(product(have_a, have_b), key=lambda names: names[0] != names[1])
            a, b = records[name_a].ends[pair, 0], records[name_b].ends[pair, 1]
            labels.append(
                Label(Place(name_a, a.spot), Place(name_b, b.spot), a.answer, records[name_a].raters[pair], pair)
            )
    return labels


def labels_of(groups: Sequence[Group]) -> dict[Group, list[Label]]:
    """Each shape's labels. One that duplicates share counts for the first of them only."""
    refresh(groups)
    counted: set[int] = set()
    labels = {}
    for group in groups:
        labels[group] = [label for label in last_seen(group) if label.id not in counted]
        counted.update(label.id for label in labels[group])
    return labels


def label_sets(groups: Sequence[Group], shapes: Sequence[Shape]) -> list[LabelSet]:
    """For each shape, the labels that its map is to follow. Here a duplicate's labels count for it too."""
    refresh(groups)
    return [label_set(shape, last_seen(group)) for group, shape in zip(groups, shapes, strict=True)]


def change(
    groups: Sequence[Group], add: Sequence[Label] = (), delete: Collection[int] = (), quietly: bool = False
) -> None:
    """Add labels to refreshed shapes, and delete those with the given ids: all of it or, on an error, none.

    `quietly` spares Blender from evaluating the meshes again. The caller then tags them when it is done.
    """
    mesh_of = {obj.name_full: obj.data for group in groups for obj in group.objects}
    ends = {
        mesh: {key: end for key, end in read_annotations(mesh).ends.items() if key[0] not in delete}
        for mesh in mesh_of.values()
    }
    for label in add:
        for side, place in enumerate((label.a, label.b)):
            ends[mesh_of[place.part]][label.id, side] = End(label.answer, place.spot)
    for group in groups:
        if add and (count := len({pair for mesh in group.meshes for pair, _ in ends[mesh]})) > MOST_LABELS:
            raise SoftnessError(f"{group.name} would have {count:,} labels; the most is {MOST_LABELS:,}")
    changed = {mesh: wanted for mesh, wanted in ends.items() if wanted != read_annotations(mesh).ends}
    for mesh, wanted in changed.items():
        if mesh.library:
            raise SoftnessError(f"{mesh.name} is linked from another file. Make it local to change its labels")
        check_room(mesh.name, tokens_for(wanted))
    for mesh, wanted in changed.items():
        before = read_annotations(mesh)
        raters = before.raters | {label.id: label.rater for label in add}
        upkeep.store(mesh, replace(before, ends=wanted, raters=raters), quietly)
    _note_deleted(delete)


def graded_ids(group: Group) -> list[tuple[int, float]]:
    """The id and softness of each of the shape's absolute answers, as of the last refresh."""
    return sorted((each.id, each.softness) for mesh in group.meshes for each in read_annotations(mesh).graded)


def change_grades(
    group: Group, add: tuple[Place, float] | None = None, delete: Collection[int] = (), quietly: bool = False
) -> int:
    """Add an absolute answer to a refreshed shape, and delete those with the given ids. Returns the new one's id."""
    new, holder = new_pair_id(), next((obj.data for obj in group.objects if add and obj.name_full == add[0].part), None)
    for mesh in (mesh for mesh in group.meshes if not mesh.library):
        before = read_annotations(mesh)
        graded = [each for each in before.graded if each.id not in delete]
        if add and mesh == holder:
            graded = [*(each for each in graded if each.spot != add[0].spot), GradedPoint(add[0].spot, add[1], new)]
        if (*graded,) != before.graded:
            upkeep.store(mesh, replace(before, graded=(*graded,)), quietly)
    return new


def revise(pair: int, answer: Answer | None) -> None:
    """Change a label's answer, or delete it with None, on every duplicate too: there it is the same label."""
    for mesh in bpy.data.meshes:
        if mesh.users and not mesh.library and any(pair in side for side in read_annotations(mesh).sides):
            upkeep.refresh([mesh])
            ends = dict(read_annotations(mesh).ends)
            for key in ends.keys() & {(pair, 0), (pair, 1)}:
                if answer is None:
                    del ends[key]
                else:
                    ends[key] = End(answer, ends[key].spot)
            upkeep.store(mesh, replace(read_annotations(mesh), ends=ends))
    _note_deleted([pair] if answer is None else [])


def note_learned(pairs: Iterable[int]) -> None:
    """Note the ids of labels that a measure has learned from, so that `deleted` can report their undoing."""
    _learned.update(pairs)


def deleted() -> list[int]:
    """The ids of labels that the artist has deleted from this file or taken back, for a personal measure to forget."""
    # An undo also takes back an import, whose labels may have been learned from the file that they came from.
    _note_deleted(upkeep.undone_labels & _learned)
    present = {pair for mesh in mesh_owners() for pair in read_annotations(mesh).raters}
    noted = {pair for scene in bpy.data.scenes for pair in json.loads(scene.softness.deleted_labels or "[]")}
    return sorted(noted - present)


def _note_deleted(pairs: Collection[int]) -> None:
    if pairs:
        settings = bpy.context.scene.softness
        settings.deleted_labels = json.dumps(sorted({*json.loads(settings.deleted_labels or "[]"), *pairs}))

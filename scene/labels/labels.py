"""The labels of a shape: reading, adding and deleting them."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

import bpy
from bpy.types import Mesh

from ...core.annotations.record import Annotations, End, GradedPoint
from ...core.annotations.tracking import tokens_for
from ...core.errors import SoftnessError
from ...core.geometry.shape import Shape
from ...core.labels.label import Label, Place, label_set
from ...core.labels.pairs import Answer, LabelSet
from ...core.labels.tokens import new_pair_id
from ...core.memo import by_identity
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
    return list(paired([(obj.name_full, read_annotations(mesh)) for mesh, obj in group.meshes.items()]))


def paired(records: Sequence[tuple[str, Annotations]]) -> tuple[Label, ...]:
    """The labels of a shape whose named objects have those annotations."""
    return _paired(*(each for name, record in records if record.ends for each in (name, record.ends, record.raters)))


@by_identity
def _paired(*names_ends_and_raters: Any) -> tuple[Label, ...]:
    objects = [names_ends_and_raters[start : start + 3] for start in range(0, len(names_ends_and_raters), 3)]
    labels = dict.fromkeys(pair for _, ends, _ in objects for pair, _ in ends)
    # A copy of a part has the same ends. Both on one object win over one on each.
    for (name_a, with_a, raters), (name_b, with_b, _) in [
        *zip(objects, objects, strict=True),
        *permutations(objects, 2),
    ]:
        for pair, side in with_a:
            if not side and not labels[pair] and (b := with_b.get((pair, 1))):
                a = with_a[pair, 0]
                labels[pair] = Label(Place(name_a, a.spot), Place(name_b, b.spot), a.answer, raters[pair], pair)
    return tuple(filter(None, labels.values()))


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
    store(changed_by(groups, add, delete), quietly)
    _note_deleted(delete)


def changed_by(groups: Sequence[Group], add: Sequence[Label], delete: Collection[int] = ()) -> dict[Mesh, Annotations]:
    """The annotations that `change` would give the meshes that it changes."""
    mesh_of = {obj.name_full: obj.data for group in groups for obj in group.objects}
    before = {mesh: read_annotations(mesh) for mesh in mesh_of.values()}
    ends = {mesh: {key: end for key, end in each.ends.items() if key[0] not in delete} for mesh, each in before.items()}
    ends_of = {name: ends[mesh] for name, mesh in mesh_of.items()}
    for label in add:
        for side, place in enumerate((label.a, label.b)):
            ends_of[place.part][label.id, side] = End(label.answer, place.spot)
    for group in groups:
        if add and (count := len({pair for mesh in group.meshes for pair, _ in ends[mesh]})) > MOST_LABELS:
            raise SoftnessError(f"{group.name} would have {count:,} labels; the most is {MOST_LABELS:,}")
    changed, new_raters = {}, {label.id: label.rater for label in add}
    for mesh, wanted in ((mesh, wanted) for mesh, wanted in ends.items() if wanted != before[mesh].ends):
        if mesh.library:
            raise SoftnessError(f"{mesh.name} is linked from another file. Make it local to change its labels")
        raters = before[mesh].raters | new_raters
        changed[mesh] = replace(before[mesh], ends=wanted, raters={pair: raters[pair] for pair, _ in wanted})
    return changed


def store(changed: Mapping[Mesh, Annotations], quietly: bool = False) -> None:
    """Give refreshed meshes what `changed_by` has found: all of them or, on an error, none."""
    for mesh, annotations in changed.items():
        check_room(mesh.name, tokens_for(annotations.ends))
    for mesh, annotations in changed.items():
        upkeep.store(mesh, annotations, quietly)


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

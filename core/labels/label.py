"""A label on a shape."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import transformed
from ..errors import error_context
from ..geometry.shape import Shape
from .pairs import Answer, LabelledShape, LabelSet
from .spots import Position, Spot, points_of
from .tokens import new_pair_id

DEFAULT_RATER = "artist"


class Place(NamedTuple):
    """Where on a shape one end of a label lies."""

    part: str  # the object's name
    spot: Spot


@dataclass(frozen=True)
class Label:
    """A rater's answer to which of two places is softer."""

    a: Place
    b: Place
    answer: Answer
    rater: str = DEFAULT_RATER
    id: int = field(default_factory=new_pair_id)

    def __hash__(self) -> int:
        return self.id

    @cached_property
    def points(self) -> tuple[tuple[str, Position], ...]:
        """The part and position of A and of B, which are equal for the vertices on either side of a seam."""
        return (self.a.part, self.a.spot.coordinates), (self.b.part, self.b.spot.coordinates)

    @cached_property
    def meaning(self) -> tuple[object, ...]:
        """A key that is equal for labels that say the same, whichever end is called A."""
        if self.answer == Answer.SAME:
            return frozenset(self.points), self.rater
        softer_first = self.points if self.answer == Answer.A else self.points[::-1]
        return softer_first, self.rater


def labels_not_in(existing: Sequence[Label], arriving: Iterable[Label]) -> list[Label]:
    """The arriving labels that are not there already, by id or by meaning. An answer given twice counts twice."""
    unmatched = {label.id: label for label in existing}
    taken, meanings = set(unmatched), Counter(label.meaning for label in existing)
    new = []
    for label in arriving:
        twin = unmatched.pop(label.id, None)
        meaning = twin.meaning if twin and twin.answer == label.answer else label.meaning
        if left := meanings.get(meaning):
            meanings[meaning] = left - 1
        else:
            new.append(replace(label, id=new_pair_id()) if label.id in taken else label)
            taken.add(label.id)
    return new


def label_set(shape: Shape, labels: Sequence[Label]) -> LabelSet:
    """The labels as arrays, carried from the editable meshes to the surface that is shown, in the world."""
    places = [place for label in labels for place in (label.a, label.b)]
    rows, ends = defaultdict(list), np.empty((len(places), 3))
    for row, place in enumerate(places):
        rows[place.part].append(row)
    parts = {part.name: part for part in shape.parts}
    for name, own in rows.items():
        ends[own] = transformed(parts[name].carry(points_of([places[row].spot for row in own])), parts[name].matrix)
    answers, ids = np.array([(label.answer, label.id) for label in labels], np.int64).reshape(-1, 2).T
    return LabelSet(ends.reshape(-1, 2, 3), answers, ids)


def for_training(shape: Shape, labels: Sequence[Label]) -> LabelledShape:
    """The shape's surface with its labels on it. Raises if its coordinates are too coarse to measure."""
    with error_context(shape.name):
        shape.check_precision()
    return LabelledShape(**vars(label_set(shape, labels)), name=shape.name, surface=shape.surface)

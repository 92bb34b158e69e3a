"""A label on a shape."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..geometry.shape import Shape
from .pairs import Answer, LabelledShape, LabelSet
from .spots import Position, Spot, as_position
from .tokens import new_pair_id

DEFAULT_RATER = "artist"


class Place(NamedTuple):
    part: str  # the object's name
    spot: Spot


@dataclass(frozen=True)
class Label:
    a: Place
    b: Place
    answer: Answer
    rater: str = DEFAULT_RATER
    id: int = field(default_factory=new_pair_id)

    @property
    def points(self) -> tuple[tuple[str, Position], ...]:
        """Equal for the vertices on either side of a seam."""
        return tuple((place.part, as_position(place.spot.position)) for place in (self.a, self.b))

    @property
    def meaning(self) -> tuple[object, ...]:
        """Equal for labels that say the same, whichever end is called A."""
        if self.answer == Answer.SAME:
            return frozenset(self.points), self.rater
        return self.points[:: 1 if self.answer == Answer.A else -1], self.rater


def beyond(existing: Sequence[Label], arriving: Iterable[Label]) -> list[Label]:
    """The arriving labels that are not there already, by id or by meaning. An answer given twice counts twice."""
    unmatched = {label.id: label for label in existing}
    taken, meanings = set(unmatched), Counter(label.meaning for label in existing)
    new = []
    for label in arriving:
        twin = unmatched.pop(label.id, None)
        meaning = twin.meaning if twin and twin.answer == label.answer else label.meaning
        meanings[meaning] -= 1
        if meanings[meaning] < 0:
            new.append(replace(label, id=new_pair_id()) if label.id in taken else label)
            taken.add(label.id)
    return new


def label_set(shape: Shape, labels: Sequence[Label]) -> LabelSet:
    """Carry the labels from the editable meshes to the surface that is shown."""
    parts = {part.name: part for part in shape.parts}
    ends = [[place.spot.among(parts[place.part].places) for place in (label.a, label.b)] for label in labels]
    answers, ids = np.array([(label.answer, label.id) for label in labels], np.int64).reshape(-1, 2).T
    return LabelSet(np.reshape(ends, (-1, 2, 3)), answers, ids)


def for_training(shape: Shape, labels: Sequence[Label]) -> LabelledShape:
    return LabelledShape(**vars(label_set(shape, labels)), name=shape.name, surface=shape.surface)

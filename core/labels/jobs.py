"""The job that finds a CSV's labels on shapes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Ints
from ..geometry.shape import Shape
from ..jobs.progress import Progress
from .label import Label, Place
from .matching import labels_from, rows_for
from .pairs import Answer
from .spots import Anchor, Spot
from .table import read_rows

_MOST_PACKED = 2000  # which take Blender a few hundredths of a second to unpack


class PackedLabels(NamedTuple):
    """Some labels of one shape as arrays, which travel far more quickly."""

    parts: Ints  # (2L,): for A and B in turn, the number of its part
    anchors: Ints  # (2L, 3, 2): vertices and their shares. One without a share is none
    facts: Ints  # (L, 3): the answer, the place in `raters`, and the id
    raters: list[str]

    @classmethod
    def of(cls, labels: Sequence[Label], shape: Shape) -> "PackedLabels":
        numbers = {part.name: number for number, part in enumerate(shape.parts)}
        places = [place for label in labels for place in (label.a, label.b)]
        raters = {rater: number for number, rater in enumerate({label.rater for label in labels})}
        return cls(
            np.array([numbers[place.part] for place in places]),
            np.array([[*(each[:2] for each in place.spot.anchors), (0, 0), (0, 0)][:3] for place in places]),
            np.array([(label.answer, raters[label.rater], label.id) for label in labels], np.int64),
            [*raters],
        )

    def on(self, shape: Shape) -> list[Label]:
        places = []
        for number, anchors in zip(self.parts.tolist(), self.anchors.tolist(), strict=True):
            vertices = (part := shape.parts[number]).mesh.vertices
            own = [Anchor(vertex, share, tuple(vertices[vertex].tolist())) for vertex, share in anchors if share]
            places.append(Place(part.name, Spot(tuple(own))))
        rows = zip(places[::2], places[1::2], self.facts.tolist(), strict=True)
        return [Label(a, b, Answer(answer), self.raters[rater], pair) for a, b, (answer, rater, pair) in rows]


def place_labels(
    progress: Progress, path: Path, shapes: list[Shape], names: Mapping[str, Sequence[str]]
) -> tuple[list[list[PackedLabels]], int]:
    """Each shape's labels in a CSV, and how many rows that has. `names` are as for `rows_by_shape`."""
    progress.part(0, 0.5, "Reading the labels")
    by_name, packed = rows_for(rows := read_rows(path), names, path), []
    for shape, _ in progress.part(0.5, 1, "Placing the labels").each(shapes):
        labels = labels_from(by_name[shape.name], shape) if shape.name in by_name else []
        starts = range(0, len(labels), _MOST_PACKED)
        packed.append([PackedLabels.of(labels[start : start + _MOST_PACKED], shape) for start in starts])
    return packed, len(rows)

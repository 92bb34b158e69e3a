"""Following the ends of labels through edits of a mesh."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..geometry.surface import Surface
from .pairs import Answer
from .spots import WHOLE, Anchor, Spot, as_position, spots_near
from .tokens import Token

EndKey = tuple[int, int]  # the pair's id, and the side

# As shares of the mesh's diagonal: a new surface may lie one of its faces from the old, within these bounds.
_LEAST_REACH, _MOST_REACH = 0.005, 0.04
_SNAP = 0.002
_SAME_PLACE = 1e-5


@dataclass(frozen=True)
class End:
    answer: Answer
    spot: Spot


def tokens_for(ends: Mapping[EndKey, End]) -> set[tuple[int, Token]]:
    """Each token that the mesh should carry, with its vertex."""
    return {
        (anchor.vertex, Token(pair, side, end.answer, corner, anchor.share))
        for (pair, side), end in ends.items()
        for corner, anchor in enumerate(end.spot.anchors)
    }


def ends_from(tokens: Iterable[tuple[int, Token]], vertices: Floats, before: Mapping[EndKey, End]) -> dict[EndKey, End]:
    """The ends that the tokens spell out in full, in the order of `before`, with new ones last."""
    copies: dict[EndKey, dict[int, list[Anchor]]] = {key: defaultdict(list) for key in before}
    answers = {}
    for vertex, token in sorted(tokens):
        key = token.pair, token.side
        anchor = Anchor(vertex, token.share, as_position(vertices[vertex]))
        copies.setdefault(key, defaultdict(list))[token.corner].append(anchor)
        answers[key] = token.answer
    ends = {}
    for key, by_corner in copies.items():
        earlier = dict(enumerate(before[key].spot.anchors)) if key in before else {}
        anchors: list[Anchor] = []
        while len(anchors) in by_corner and sum(anchor.share for anchor in anchors) < WHOLE:
            anchors.append(_original(by_corner[len(anchors)], earlier.get(len(anchors))))
        if sum(anchor.share for anchor in anchors) == WHOLE and answers[key] in tuple(Answer):
            ends[key] = End(Answer(answers[key]), Spot(tuple(anchors)))
    return ends


def _original(copies: list[Anchor], earlier: Anchor | None) -> Anchor:
    """Extrude, duplicate and mirror copy a token. Blender adds the copies after the vertex that they came from."""
    if earlier is None:
        return copies[0]
    return min(copies, key=lambda copy: (math.dist(copy.position, earlier.position), copy.vertex != earlier.vertex))


def relocate(missing: Mapping[EndKey, End], new_faces: Surface, diagonal: float) -> dict[EndKey, End]:
    """Put ends whose vertex is gone on the same spot, where there still is one.

    `new_faces` has all the mesh's vertices but only the faces that the edit made or changed. A face that
    was there before did not replace the label's surface, however near it lies: it is the mattress under a
    deleted blanket.
    """
    if not len(new_faces.vertices):
        return {}
    positions = np.array([end.spot.position for end in missing.values()])
    moved = {}
    for (key, end), near in zip(missing.items(), spots_near(new_faces, positions, _SNAP * diagonal), strict=True):
        reach = np.clip(near.face_size / diagonal, _LEAST_REACH, _MOST_REACH) if near.face_size else _SAME_PLACE
        if near.distance <= reach * diagonal:
            moved[key] = End(end.answer, near.spot)
    return moved


def collapsed(ends: Mapping[EndKey, End]) -> list[EndKey]:
    """The ends of pairs whose A and B were merged into one point."""
    return [(pair, side) for (pair, side), end in ends.items() if ends.get((pair, 1 - side)) == end]

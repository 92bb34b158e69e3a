"""Annotations as tokens, which Blender carries along with their vertices.

Each end of a label is spelled out in full. One more token, the stamp, says which revision of the annotations the
mesh had, since neither a join nor Edit Mode's undo brings back anything but attributes.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from ..arrays import Floats
from ..labels.pairs import Answer
from ..labels.spots import WHOLE, Anchor, Spot, as_position
from ..labels.tokens import Token
from ..memo import by_identity
from .record import RANKED, ZONES, Annotations, End, EndKey

_STAMP = 3  # in place of an answer


@by_identity
def tokens_for(ends: Mapping[EndKey, End]) -> frozenset[tuple[int, Token]]:
    """Each token that the mesh should carry for its labels, with its vertex."""
    return frozenset(
        (anchor.vertex, Token(pair, side, end.answer, corner, anchor.share))
        for (pair, side), end in ends.items()
        for corner, anchor in enumerate(end.spot.anchors)
    )


def stamp_for(annotations: Annotations) -> Token:
    """The token that records the revision, and whether it has ranked or graded points, and zones."""
    return Token(
        annotations.revision, 0, _STAMP, bool(annotations.ranked or annotations.graded) + 2 * bool(annotations.dabs), 0
    )


def stamps_in(tokens: Iterable[tuple[int, Token]]) -> dict[int, set[str]]:
    """For each revision that is stamped among the tokens, the kinds that it had and that tokens do not spell out."""
    return {
        token.pair: {kind for kind, bit in ((RANKED, 1), (ZONES, 2)) if token.corner & bit}
        for _, token in tokens
        if token.answer == _STAMP
    }


def ends_from(tokens: Iterable[tuple[int, Token]], vertices: Floats, before: Mapping[EndKey, End]) -> dict[EndKey, End]:
    """The ends that the tokens spell out in full, in the order of `before`, with new ones last."""
    copies: dict[EndKey, dict[int, list[Anchor]]] = {key: defaultdict(list) for key in before}
    answers = {}
    for vertex, token in sorted(each for each in tokens if each[1].answer != _STAMP):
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
        if sum(anchor.share for anchor in anchors) == WHOLE:
            ends[key] = End(Answer(answers[key]), Spot(tuple(anchors)))
    return ends


def _original(copies: list[Anchor], earlier: Anchor | None) -> Anchor:
    """Extrude, duplicate and mirror copy a token. Blender adds the copies after the vertex that they came from."""
    if earlier is None:
        return copies[0]
    return min(copies, key=lambda copy: (math.dist(copy.position, earlier.position), copy.vertex != earlier.vertex))

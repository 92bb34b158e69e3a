"""The annotations of one mesh, and their stored form."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ..labels.pairs import Answer
from ..labels.spots import Anchor, Position, Spot
from ..memo import by_identity

VERSION = 2
# The kinds other than labels, as a notice names them.
RANKED, GRADED, ZONES, CORRECTIONS = "ranked points", "absolute answers", "zones", "corrections"

EndKey = tuple[int, int]  # the pair's id, and the side


class End(NamedTuple):
    """One end of a label."""

    answer: Answer
    spot: Spot


class RankedPoint(NamedTuple):
    """One of the points that a rater has put in order."""

    spot: Spot
    rater: str
    rank: int  # from 1, the softest. Points that tie share one


class GradedPoint(NamedTuple):
    """An absolute answer: how soft a place is."""

    spot: Spot
    softness: float  # from 0 to 1
    id: int


class Dab(NamedTuple):
    """One disc of a felt zone, in the mesh's own space."""

    spot: Spot
    offset: Position  # from where the spot is shown to the centre
    direction: Position  # of the stacking that it was drawn for
    radius: float
    level: float  # from 0, the hardest class, to 1; negative to erase
    order: int  # through all meshes of the shape. A later one covers an earlier


@dataclass(frozen=True)
class Annotations:
    """A mesh's label ends, ranked and graded points, and dabs.

    Corrections have a value at every vertex, so they are not here but in an attribute.
    """

    geometry: str = ""  # a digest of the mesh that the spots are on
    revision: int = 0  # random, and new after each change that is not an edit of the mesh
    ends: dict[EndKey, End] = field(default_factory=dict)
    raters: dict[int, str] = field(default_factory=dict)  # by pair
    ranked: tuple[RankedPoint, ...] = ()
    dabs: tuple[Dab, ...] = ()
    corrected: bool = False
    # What edits took, until the artist has seen the notice: labels by their ids, and the other kinds by name.
    lost_labels: frozenset[int] = frozenset()
    lost_kinds: frozenset[str] = frozenset()
    graded: tuple[GradedPoint, ...] = ()

    @property
    def are_on_surface(self) -> bool:
        """Whether there is anything that must follow the surface through an edit."""
        return bool(self.ends or self.ranked or self.graded or self.dabs or self.corrected)

    @cached_property
    def sides(self) -> tuple[frozenset[int], ...]:
        """The pairs whose A is here, and those whose B is."""
        return tuple(frozenset(pair for pair, side in self.ends if side == wanted) for wanted in (0, 1))

    @property
    def spots(self) -> list[Spot]:
        """The spots of the ends, the ranked points, the dabs and the graded points, in that order."""
        return [each.spot for kind in (self.ends.values(), self.ranked, self.dabs, self.graded) for each in kind]

    def to_bytes(self) -> bytes:
        record = {
            "geometry": self.geometry,
            "revision": self.revision,
            "ranked": [[each.spot.anchors, *each[1:]] for each in self.ranked],
            "dabs": [[each.spot.anchors, *each[1:]] for each in self.dabs],
            "corrected": self.corrected,
            "lost_labels": sorted(self.lost_labels),
            "lost_kinds": sorted(self.lost_kinds),
            "graded": [[each.spot.anchors, *each[1:]] for each in self.graded],
        }
        others = json.dumps(record, separators=(",", ":")).removesuffix("}")
        return f'{others},"ends":{ends_json(self.ends, self.raters)}}}'.encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Annotations":
        record = json.loads(data)
        return cls(
            record["geometry"],
            record["revision"],
            *ends_and_raters(record["ends"]),
            tuple(RankedPoint(_spot(anchors), *rest) for anchors, *rest in record["ranked"]),
            tuple(Dab(_spot(at), tuple(offset), tuple(along), *rest) for at, offset, along, *rest in record["dabs"]),
            record["corrected"],
            frozenset(record["lost_labels"]),
            frozenset(record["lost_kinds"]),
            tuple(GradedPoint(_spot(anchors), *rest) for anchors, *rest in record.get("graded", ())),
        )


@by_identity
def ends_json(ends: dict[EndKey, End], raters: dict[int, str]) -> str:
    """The stored rows of the label ends."""
    quoted = {rater: json.dumps(rater) for rater in {*raters.values()}}
    rows = (
        f"[{pair},{side},{int(end.answer)},{quoted[raters[pair]]},{end.spot.as_json}]"
        for (pair, side), end in ends.items()
    )
    return f"[{','.join(rows)}]"


def ends_and_raters(rows: list[Any]) -> tuple[dict[EndKey, End], dict[int, str]]:
    """The label ends, and each pair's rater, from the stored rows."""
    ends = {(pair, side): End(Answer(answer), _spot(anchors)) for pair, side, answer, _, anchors in rows}
    return ends, {pair: rater for pair, _, _, rater, _ in rows}


def _spot(anchors: list[Any]) -> Spot:
    return Spot(tuple(Anchor(vertex, share, tuple(position)) for vertex, share, position in anchors))

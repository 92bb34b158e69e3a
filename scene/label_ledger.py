"""A mesh's record of where its labels were when last seen.

The attributes are the labels. The ledger is what brings back those that an edit wiped from them, and what
the sidebar and overlays read, since it is quick in any mode.
"""

import json
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from bpy.types import Mesh

from ..core.errors import SoftnessError
from ..core.labels.pairs import Answer
from ..core.labels.spots import Anchor, Spot
from ..core.labels.tracking import End, EndKey

LEDGER = "softness_labels"
VERSION = 1


@dataclass(frozen=True)
class Ledger:
    geometry: str = ""  # a digest of the mesh
    diagonal: float = 0.0
    ends: dict[EndKey, End] = field(default_factory=dict)
    raters: dict[int, str] = field(default_factory=dict)  # by pair
    lost: frozenset[int] = frozenset()  # pairs that an edit took, until the artist has seen the notice
    version: int = VERSION

    @cached_property
    def sides(self) -> tuple[frozenset[int], ...]:
        """The pairs whose A is here, and those whose B is."""
        return tuple(frozenset(pair for pair, side in self.ends if side == wanted) for wanted in (0, 1))


def read_ledger(mesh: Mesh) -> Ledger:
    return _parse(str(mesh.get(LEDGER, "")))


def check_version(mesh: Mesh) -> None:
    if read_ledger(mesh).version > VERSION:
        raise SoftnessError(f"The labels of {mesh.name} were saved by a newer Softness. Update the add-on to use them")


def write_ledger(mesh: Mesh, ledger: Ledger) -> None:
    if not ledger.ends and not ledger.lost:
        mesh.pop(LEDGER, None)
    elif ledger != read_ledger(mesh):
        ends = [
            [pair, side, end.answer, ledger.raters[pair], end.spot.anchors] for (pair, side), end in ledger.ends.items()
        ]
        header = {"version": VERSION, "geometry": ledger.geometry, "diagonal": ledger.diagonal}
        mesh[LEDGER] = json.dumps({**header, "ends": ends, "lost": sorted(ledger.lost)}, separators=(",", ":"))


@lru_cache(maxsize=256)
def _parse(text: str) -> Ledger:
    try:
        record = json.loads(text)
        if record["version"] > VERSION:
            return Ledger(version=record["version"])
        ends = {
            (pair, side): End(Answer(answer), Spot(tuple(Anchor(v, share, tuple(xyz)) for v, share, xyz in anchors)))
            for pair, side, answer, _, anchors in record["ends"]
        }
        raters = {pair: rater for pair, _, _, rater, _ in record["ends"]}
        return Ledger(record["geometry"], record["diagonal"], ends, raters, frozenset(record["lost"]))
    except (ValueError, KeyError, TypeError):
        return Ledger()  # None yet, or edited by hand: the attributes will fill it again.

"""What became of the annotations in each state that an undo can return to.

Blender stores an edit's undo step before they have followed the edit, and Edit Mode's undo restores only attributes.
"""

from collections import OrderedDict
from collections.abc import Hashable

from bpy.types import Mesh

from ...core.annotations.following import Followed
from ...core.annotations.record import Annotations
from ...core.arrays import Floats
from ...core.labels.tokens import Token
from .reading import Reading

_MOST_STATES, _MOST_BYTES = 65_536, 256 << 20
State = tuple[int, Hashable]

_outcomes: OrderedDict[State, tuple[bytes, dict[str, Floats]]] = OrderedDict()
_bytes = 0


def state_of(reading: Reading, tokens: frozenset[tuple[int, Token]], record: bytes) -> State:
    """A key for the mesh as it is now, which is the same again when an undo returns here."""
    owners = frozenset(obj.session_uid for obj in reading.owners)
    facts = owners, reading.geometry, hash(tokens), None if reading.mesh.is_editmode else hash(record)
    return reading.mesh.session_uid, facts


def note(state: State, record: bytes, corrections: dict[str, Floats]) -> None:
    """Remember the record that a state led to, and the corrections that had to be written. The oldest are dropped."""
    global _bytes
    _bytes += _size((record, corrections)) - _size(_outcomes.pop(state, (b"", {})))
    _outcomes[state] = record, corrections
    while len(_outcomes) > _MOST_STATES or (_bytes > _MOST_BYTES and len(_outcomes) > 2):
        _bytes -= _size(_outcomes.popitem(last=False)[1])


def outcome_of(state: State) -> Followed | None:
    """What was noted for the state, if anything."""
    if state not in _outcomes:
        return None
    record, corrections = _outcomes[state]
    return Followed(Annotations.from_bytes(record), corrections)


def is_settled(state: State, record: bytes) -> bool:
    """Whether a mesh with this record needs nothing done in this state."""
    return state in _outcomes and _outcomes[state][0] == record and not _outcomes[state][1]


def meshes_in(candidates: list[Mesh]) -> set[Mesh]:
    """Those of the meshes for which any state is noted."""
    known = {uid for uid, _ in _outcomes}
    return {mesh for mesh in candidates if mesh.session_uid in known}


def forget() -> None:
    global _bytes
    _outcomes.clear()
    _bytes = 0


def _size(outcome: tuple[bytes, dict[str, Floats]]) -> int:
    return len(outcome[0]) + sum(values.nbytes for values in outcome[1].values())

"""Label ends as values of a float vector attribute.

Blender copies attributes with their vertex through most edits, and blends them on new vertices. A token
is 69 bits in three floats, which hold 23 bits each exactly. Its checksum tells a copy from a blend.
"""

import secrets
import zlib
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints

_FLOAT_BITS = 23
_CHECK_BITS = 16
_FIELD_BITS = (40, 1, 2, 2, 8)
_SHIFTS = np.array([sum(_FIELD_BITS[place + 1 :]) for place in range(len(_FIELD_BITS))], np.int64)
_SPARE = _FLOAT_BITS - _CHECK_BITS  # of the last float


class Token(NamedTuple):
    """One anchor of one end of a label."""

    pair: int
    side: int  # 0 for A, 1 for B
    answer: int
    corner: int  # which anchor of the spot
    share: int


def new_pair_id() -> int:
    """A random id, so that pairs from different meshes and files can meet in a join."""
    return secrets.randbits(_FIELD_BITS[0])


def encode(fields: Ints) -> Floats:
    """(N, 3) floats, for (N, 5) tokens and their checksums."""
    payloads = (fields.astype(np.int64) << _SHIFTS).sum(axis=1)
    parts = payloads >> (_FLOAT_BITS + _SPARE), payloads >> _SPARE, payloads << _CHECK_BITS | _checksums(payloads)
    return (np.column_stack(parts) & (2**_FLOAT_BITS - 1)).astype(np.float32)


def decode(vectors: Floats) -> list[tuple[int, Token]]:
    """The row and token of each of (N, 3) values that is a token, and no blend."""
    rows: Ints = np.unique(np.flatnonzero(vectors.ravel()) // 3)
    values = vectors[rows]
    whole = ((values == np.rint(values)) & (values >= 0) & (values < 2**_FLOAT_BITS)).all(axis=1)
    high, middle, low = values[whole].astype(np.int64).T
    payloads = (high << _FLOAT_BITS | middle) << _SPARE | low >> _CHECK_BITS
    intact = _checksums(payloads) == low % 2**_CHECK_BITS
    fields = payloads[intact] >> _SHIFTS[:, None] & (1 << np.array(_FIELD_BITS, np.int64)[:, None]) - 1
    return [*zip(rows[whole][intact].tolist(), map(Token, *fields.tolist()), strict=True)]


def _checksums(payloads: Ints) -> Ints:
    return np.fromiter(map(zlib.crc32, payloads.astype(">u8").view("V8").tolist()), np.int64) % 2**_CHECK_BITS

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


def encode(token: Token) -> tuple[float, ...]:
    """The token and its checksum as three floats."""
    payload = 0
    for value, bits in zip(token, _FIELD_BITS, strict=True):
        payload = payload << bits | value
    return tuple(float(part) for part in _split(payload << _CHECK_BITS | _checksum(payload), (_FLOAT_BITS,) * 3))


def decode(vectors: Floats) -> list[tuple[int, Token]]:
    """The row and token of each of (N, 3) values that is a token, and no blend."""
    written: Ints = np.unique(np.flatnonzero(vectors.ravel()) // 3)
    values = vectors[written]
    whole = ((values == np.rint(values)) & (values >= 0) & (values < 2**_FLOAT_BITS)).all(axis=1)
    tokens = []
    for row, (high, middle, low) in zip(written[whole].tolist(), values[whole].astype(int).tolist(), strict=True):
        payload, check = divmod((high << _FLOAT_BITS | middle) << _FLOAT_BITS | low, 1 << _CHECK_BITS)
        if check == _checksum(payload):
            tokens.append((row, Token(*_split(payload, _FIELD_BITS))))
    return tokens


def _checksum(payload: int) -> int:
    return zlib.crc32(payload.to_bytes(8, "big")) % (1 << _CHECK_BITS)


def _split(number: int, widths: tuple[int, ...]) -> list[int]:
    parts = []
    for bits in reversed(widths):
        number, part = divmod(number, 1 << bits)
        parts.append(part)
    return parts[::-1]

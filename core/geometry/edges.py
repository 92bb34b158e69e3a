"""Which faces meet along which edges."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Ints
from .surface import Surface


@dataclass(frozen=True)
class SharedEdges:
    """The edges that have exactly two faces."""

    faces: Ints  # (E, 2)
    starts: Ints  # (E, 2): the vertex at which each face's side of the edge starts
    ends: Ints  # (E, 2)


def shared_edges(surface: Surface) -> SharedEdges:
    starts = surface.triangles.ravel().astype(np.int64)
    ends = np.roll(surface.triangles, -1, axis=1).ravel().astype(np.int64)
    keys = np.minimum(starts, ends) * len(surface.vertices) + np.maximum(starts, ends)
    order = np.argsort(keys, kind="stable")
    runs = np.flatnonzero(np.diff(keys[order], prepend=-1))
    twice = runs[np.diff(runs, append=len(keys)) == 2]
    sides = np.column_stack([order[twice], order[twice + 1]])
    return SharedEdges(sides // 3, starts[sides], ends[sides])

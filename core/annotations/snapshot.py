"""A mesh as it was when last seen: what annotations are followed from after the next edit."""

import io
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..geometry.origins import Stage
from ..geometry.surface import Surface
from ..labels.spots import points_of
from .record import Annotations

# A file keeps no more than these of a mesh's triangles.
_MOST_STORED = 50_000


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A mesh at one moment, in its own space."""

    surface: Surface  # in single precision, as Blender has it
    topology: str  # a digest of its faces' vertex numbers
    # Where each vertex was when the mesh was last seen in Object Mode. Edits carry this attribute along.
    rest: Floats | None = None
    corrections: dict[str, Floats] = field(default_factory=dict)  # (V, 2), by attribute
    matrix: Floats = field(default_factory=lambda: np.eye(4))  # of its object
    stages: tuple[Stage, ...] = ()  # of its object's modifiers, where applying them would lose track of the vertices
    kept: Ints | None = None  # if it has only some of the mesh's triangles: their vertices. The others are zeros
    is_from_file: bool = False  # Then any number of edits may have been made since.

    @property
    def known(self) -> Ints | slice:
        """Indexes the vertices whose positions it has."""
        return slice(None) if self.kept is None else self.kept

    @cached_property
    def diagonal(self) -> float:
        return diagonal_of(self.surface.vertices[self.known])

    @classmethod
    def of_anchors(cls, annotations: Annotations) -> "Snapshot":
        """All that is known of a mesh that was edited without the add-on, and has no snapshot in its file."""
        anchors = {anchor.vertex: anchor.position for spot in annotations.spots for anchor in spot.anchors}
        kept, vertices = np.array(list(anchors), int), np.zeros((max(anchors, default=0) + 1, 3), np.float32)
        vertices[kept] = np.reshape(list(anchors.values()), (-1, 3))
        return cls(Surface(vertices, np.empty((0, 3), int)), "", vertices, kept=kept, is_from_file=True)

    def to_bytes(self, annotations: Annotations) -> bytes:
        """As an .npz file. Of a dense mesh it keeps a sample of the faces, with those that the annotations lie on."""
        triangles, kept = self.surface.triangles, np.arange(len(self.surface.vertices))
        if len(triangles) > _MOST_STORED:
            # Drawn by area, with the annotations' own faces.
            areas, is_anchor = self.surface.face_areas.cumsum(dtype=float), np.zeros(len(kept), bool)
            is_anchor[points_of(annotations.spots).corners] = True
            drawn = np.searchsorted(areas, np.linspace(0, areas[-1], _MOST_STORED))
            triangles = triangles[np.union1d(drawn, np.flatnonzero(is_anchor[triangles].any(axis=1)))]
            kept = np.union1d(triangles, np.flatnonzero(is_anchor))
        by_vertex = {"vertices": self.surface.vertices, "rest": self.rest, **self.corrections}
        arrays = {name: values[kept] for name, values in by_vertex.items() if values is not None}
        arrays |= {"triangles": triangles, "kept": kept.astype(np.int32), "matrix": self.matrix}
        is_whole = len(triangles) == len(self.surface.triangles)
        arrays |= {"facts": np.array([len(self.surface.vertices), is_whole]), "topology": np.array(self.topology)}
        np.savez(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Snapshot":
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            arrays = dict(file)
        kept, (count, is_whole) = arrays.pop("kept"), arrays.pop("facts")
        triangles, matrix, topology = arrays.pop("triangles"), arrays.pop("matrix"), str(arrays.pop("topology"))
        for name, values in arrays.items():
            arrays[name] = np.zeros((count, values.shape[1]), np.float32)
            arrays[name][kept] = values
        snapshot = cls(Surface(arrays.pop("vertices"), triangles), topology, arrays.pop("rest", None), arrays, matrix)
        return replace(snapshot, kept=None if is_whole else kept, is_from_file=True)


def diagonal_of(positions: Floats) -> float:
    """The diagonal of the box around (N, 3) positions, or 1 where that would be 0."""
    return float(np.linalg.norm([np.ptp(axis) for axis in positions.T])) or 1.0 if len(positions) else 1.0

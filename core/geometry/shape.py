"""A shape: the objects that a person sees as one thing."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, transformed
from .surface import Surface

# By axis: the rotation that turns it to Z.
TO_Z_UP = {
    "X": [[0, 0, -1], [0, 1, 0], [1, 0, 0]],
    "Y": [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
    "Z": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "-X": [[0, 0, 1], [0, 1, 0], [-1, 0, 0]],
    "-Y": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    "-Z": [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
}


def turn_upright(up: str, assumed: str = "Z") -> Floats:
    """(3, 3): stands on its `up` axis what was brought in as though the `assumed` one were up."""
    return np.array(TO_Z_UP[up], float) @ np.transpose(TO_Z_UP[assumed])


@dataclass(frozen=True, eq=False)
class Part:
    """One object. Its surfaces are in its own space."""

    name: str
    matrix: Floats  # (4, 4), to the world
    mesh: Surface  # what Edit Mode edits, and attributes are stored on
    modified: Surface | None = None  # what modifiers and shape keys make of it, if anything else
    # Where on the mesh each modified vertex came from. None if they are still the mesh's own vertices.
    origins: Floats | None = None
    # (V, 2) hand corrections of the mesh, and what modifiers make of them if they carry them along.
    corrections: Floats | None = None
    shown_corrections: Floats | None = None

    @property
    def shown(self) -> Surface:
        return self.modified or self.mesh

    @cached_property
    def in_world(self) -> Surface:
        return Surface(transformed(self.shown.vertices, self.matrix), self.shown.triangles)

    @cached_property
    def places(self) -> Floats:
        """Where each vertex of the mesh ends up in the world."""
        if self.origins is None:
            return self.in_world.vertices
        if not len(self.origins):
            return transformed(self.mesh.vertices, self.matrix)
        from scipy.spatial import KDTree  # Blender imports this module at start-up.

        # Mirror and array copies share an origin; the small weight on position picks the one that stayed.
        own, shown = self.mesh.vertices, self.shown.vertices
        nearest = KDTree(np.c_[self.origins, 1e-3 * shown]).query(np.c_[own, 1e-3 * own])[1]
        return transformed(own + (shown - self.origins)[nearest], self.matrix)


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    parts: list[Part]

    @cached_property
    def surface(self) -> Surface:
        """As the viewport shows it."""
        return Surface.joined([part.in_world for part in self.parts])

    @property
    def unmodified_vertices(self) -> Floats:
        """Where the meshes' own vertices end up, for the parts where they are not among those shown."""
        return np.concatenate([np.empty((0, 3)), *(part.places for part in self.parts if part.origins is not None)])

    def upright(self, up: str, assumed: str = "Z") -> "Shape":
        if up == assumed:
            return self
        turn = np.eye(4)
        turn[:3, :3] = turn_upright(up, assumed)
        return self.transformed(turn)

    def transformed(self, matrix: Floats) -> "Shape":
        return Shape(self.name, [replace(part, matrix=matrix @ part.matrix) for part in self.parts])

    @property
    def digest(self) -> str:
        return " ".join(f"{part.mesh.digest} {part.shown.digest} {part.matrix.tobytes().hex()}" for part in self.parts)

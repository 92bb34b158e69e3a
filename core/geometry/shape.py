"""A shape: the objects that a person sees as one thing."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Bools, Floats, transformed
from ..errors import SoftnessError
from .appearance import CUES, Appearance, ObjectAppearance
from .origins import REACH, Tracer
from .surface import Surface, SurfacePoints

if TYPE_CHECKING:
    from .nearest import Locator

# As a share of the diagonal. Rounded to five times this, some real shapes' maps are lost.
_COARSEST = 2e-4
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
    """One object of a shape. Its surfaces are in its own space."""

    name: str
    matrix: Floats  # (4, 4), to the world
    mesh: Surface  # what Edit Mode edits, and attributes are stored on
    modified: Surface | None = None  # what modifiers and shape keys make of it, if anything else
    # Where on the mesh each modified vertex came from. None if they are still the mesh's own vertices.
    origins: Floats | None = None
    # (V, 2) hand corrections of the mesh, and what modifiers make of them if they carry them along.
    corrections: Floats | None = None
    shown_corrections: Floats | None = None
    rounding: float = 0.0  # in world units: to what Blender has kept its place among the other parts
    appearance: ObjectAppearance | None = None  # of the surface that is shown
    graded: Floats = field(default_factory=lambda: np.empty((0, 4)))  # absolute answers: a position, and its softness

    @property
    def shown(self) -> Surface:
        """The surface after shape keys and modifiers."""
        return self.modified or self.mesh

    @cached_property
    def in_world(self) -> Surface:
        return Surface(transformed(self.shown.vertices, self.matrix), self.shown.triangles)

    @cached_property
    def places(self) -> Floats:
        """(V, 3): where each vertex of the mesh ends up in the world."""
        return self.in_world.vertices if self.origins is None else transformed(self._own_vertices[0], self.matrix)

    def carry(self, points: SurfacePoints) -> Floats:
        """(N, 3): where points of the mesh end up on the surface that is shown, in the object's space."""
        if self.origins is None:
            return points.interpolate(self.shown.vertices)
        moved, is_shown = self._own_vertices
        carried = points.interpolate(moved)
        between = (points.weights.max(axis=1) < 1) | ~is_shown[points.corners[:, 0]]
        if between.any() and len(self.shown.triangles):
            origins = points[between].interpolate(self.mesh.vertices)
            found = self._tracer.trace(origins, carried[between])
            # What a modifier has cut away keeps its place among its vertices.
            is_there = np.linalg.norm(found.interpolate(self.origins) - origins, axis=1) < REACH * self.mesh.diagonal
            carried[between] = np.where(is_there[:, None], found.interpolate(self.shown.vertices), carried[between])
        return carried

    @cached_property
    def _own_vertices(self) -> tuple[Floats, Bools]:
        """Where each of the mesh's vertices ends up, and whether it is still a vertex there."""
        own, shown = self.mesh.vertices, self.shown.vertices
        if self.origins is None or not len(self.origins):
            return own, np.zeros(len(own), bool)
        from scipy.spatial import KDTree  # Blender imports this module at start-up.

        # Mirror and array copies share an origin; the small weight on position picks the one that stayed.
        nearest = KDTree(np.c_[self.origins, 1e-3 * shown]).query(np.c_[own, 1e-3 * own])[1]
        return own + (shown - self.origins)[nearest], np.isclose(own, self.origins[nearest], atol=1e-6).all(axis=1)

    @cached_property
    def _tracer(self) -> Tracer:
        assert self.origins is not None
        return Tracer(self.shown, self.origins)


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    parts: list[Part]
    cues: tuple[str, ...] = CUES  # that it is to be measured by
    posed: "Shape | None" = None  # what a rig, an animation or a simulation makes of it now. It is itself at rest

    @property
    def as_posed(self) -> "Shape":
        """What the viewport shows."""
        return self.posed or self

    def places_in(self, other: "Shape") -> Floats:
        """(V, 3): where its vertices are in another pose of the same objects."""
        return np.concatenate(
            [
                theirs.in_world.vertices
                if len(theirs.shown.vertices) == len(own.shown.vertices)
                else transformed(own.mesh.vertices if own.origins is None else own.origins, theirs.matrix)
                for own, theirs in zip(self.parts, other.parts, strict=True)
            ]
        )

    def carried(self, positions: Floats, other: "Shape") -> Floats:
        """(N, 3): where positions on its surface are in another pose."""
        if other is self or not len(positions):
            return positions
        return self._locator.locate(positions).interpolate(self.places_in(other))

    @cached_property
    def _locator(self) -> "Locator":
        from .nearest import Locator  # scipy: Blender imports this module at start-up.

        return Locator(self.surface)

    @cached_property
    def surface(self) -> Surface:
        """All parts as one surface in the world, after their modifiers."""
        joined, objects = Surface.joined([part.in_world for part in self.parts]), [p.appearance for p in self.parts]
        return replace(joined, appearance=Appearance([*filter(None, objects)], self.cues)) if all(objects) else joined

    @property
    def unmodified_vertices(self) -> Floats:
        """Where the meshes' own vertices end up, for the parts where they are not among those shown."""
        return np.concatenate([np.empty((0, 3)), *(part.places for part in self.parts if part.origins is not None)])

    @property
    def graded(self) -> Floats:
        """(G, 4): its parts' absolute answers, in the world."""
        return np.concatenate(
            [np.c_[transformed(each.graded[:, :3], each.matrix), each.graded[:, 3]] for each in self.parts]
        )

    def check_precision(self) -> None:
        """Raise if single precision has made a mesh far from its origin into steps, which a measure takes for form."""
        for part in (part for part in self.parts if len(part.shown.triangles)):
            largest = np.float32(np.abs(part.shown.vertices).max())
            step = max(float(np.spacing(largest) * np.linalg.norm(part.matrix[:3, :3], 2)), part.rounding)
            if step > _COARSEST * self.surface.diagonal > 0:
                raise SoftnessError(
                    f"Its coordinates are so far from the origin that they are rounded to {step:.2g} units, too coarse"
                    " for a map. Bring it in again nearer the origin, and place it by its object or one parent"
                )

    def upright(self, up: str, assumed: str = "Z") -> "Shape":
        """The shape stood on its `up` axis, after it was brought in as though the `assumed` one were up."""
        if up == assumed:
            return self
        turn = np.eye(4)
        turn[:3, :3] = turn_upright(up, assumed)
        return self.transformed(turn)

    def transformed(self, matrix: Floats) -> "Shape":
        parts = [replace(part, matrix=matrix @ part.matrix) for part in self.parts]
        return replace(self, parts=parts, posed=self.posed and self.posed.transformed(matrix))

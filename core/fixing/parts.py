"""What a click on a shape stands for."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..geometry.surface import Surface

# From the least to the most, as the artist steps through them.
REACHES = {
    "region": "What the measure sees as one",
    "piece": "The loose part",
    "material": "All that wears its material",
    "object": "The object",
}
# Within one segment, places are of one region if their scores and colours are no further apart than these.
_LIKE_SCORE, _LIKE_COLOUR = 0.15, 0.3


@dataclass(frozen=True, eq=False)
class Parts:
    """A shape's surface, divided in several ways. Arrays are by vertex unless they say otherwise."""

    segments: Ints  # one material on one loose part
    twins: Ints  # by segment: equal for those of one size, shape and material
    colours: Floats  # (V, 3), about as they are seen
    pieces: Ints
    objects: Ints
    face_materials: Ints  # by triangle

    def nearest(self, surface: Surface, number: int, position: Floats) -> tuple[int, int]:
        """The triangle of that object which a position on it lies in, and its nearest corner that is of its segment."""
        gaps = np.linalg.norm(surface.face_centres - position, axis=1)
        gaps[self.objects[surface.triangles[:, 0]] != number] = np.inf
        # A large triangle's middle may be far away, so those that could reach the position are all tried.
        faces = np.flatnonzero(gaps <= np.maximum(_reaches(surface), gaps.min()))
        corners = surface.vertices[surface.triangles[faces]] - position
        spanned = np.linalg.norm(np.cross(corners, np.roll(corners, 1, axis=1)), axis=2).sum(axis=1) / 2
        best = int(np.argmin((spanned - surface.face_areas[faces]) / np.sqrt(surface.face_areas[faces] + 1e-300)))
        vertices = surface.triangles[faces[best]]
        is_usual = (self.segments[vertices, None] == self.segments[vertices]).sum(axis=1)
        return int(faces[best]), int(vertices[np.lexsort((np.linalg.norm(corners[best], axis=1), -is_usual))[0]])

    def at(self, surface: Surface, scores: Floats, face: int, vertex: int, reach: str, twins: bool) -> Bools:
        """The vertices of the part that has that triangle and that corner of it. `scores` are from 0 to 1."""
        if reach == "material":
            worn = surface.triangles[self.face_materials == self.face_materials[face]]
            return np.bincount(worn.ravel(), minlength=len(scores)) > 0
        if reach == "region":
            kinds = self.twins[self.segments] if twins else self.segments
            is_like = np.abs(scores - scores[vertex]) < _LIKE_SCORE
            return (
                (kinds == kinds[vertex])
                & is_like
                & (np.abs(self.colours - self.colours[vertex]).max(axis=1) < _LIKE_COLOUR)
            )
        wholes = self.pieces if reach == "piece" else self.objects
        own = wholes == wholes[vertex]
        if not twins:
            return own
        # Another is its twin if all of that is twin to some of this.
        is_foreign = ~np.isin(self.twins[self.segments], self.twins[self.segments[own]])
        return np.bincount(wholes, is_foreign)[wholes] == 0


@lru_cache(maxsize=1)
def _reaches(surface: Surface) -> Floats:
    """For each triangle, how far its furthest corner is from its middle."""
    return np.linalg.norm(surface.vertices[surface.triangles] - surface.face_centres[:, None], axis=2).max(axis=1)

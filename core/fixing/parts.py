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
_LIKE_SIZE = 0.06  # the share by which twins may differ in any direction
_MIRRORED, _NEAR_ITS_IMAGE = 0.7, 0.025  # of a segment's vertices, and of the diagonal


@dataclass(frozen=True, eq=False)
class Parts:
    """A shape's surface, divided in several ways. Arrays are by vertex unless they say otherwise."""

    segments: Ints  # one material on one loose part
    traits: Floats  # (segment, K): twins differ by under 1 in each
    images: Ints  # (2, V): the vertex at its mirror image across each of the shape's own level axes, or -1
    colours: Floats  # (V, 3), about as they are seen
    pieces: Ints
    objects: Ints
    face_materials: Ints  # by triangle: the same on every shape, and 0 for none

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
            return self._wearing(surface, self.face_materials[face])
        if reach == "region":
            own = self._like(self.segments[[vertex]]) if twins else self.segments == self.segments[vertex]
            is_like = np.abs(scores - scores[vertex]) < _LIKE_SCORE
            return own & is_like & (np.abs(self.colours - self.colours[vertex]).max(axis=1) < _LIKE_COLOUR)
        wholes = self.pieces if reach == "piece" else self.objects
        own = wholes == wholes[vertex]
        if not twins:
            return own
        # Another is its twin if all of that is twin to some of this.
        return np.bincount(wholes, ~self._like(np.unique(self.segments[own])))[wholes] == 0

    def like(self, surface: Surface, other: "Parts", chosen: Bools, face: int, reach: str, twins: bool) -> Bools:
        """The vertices that go with a part of another shape, given by its vertices and the triangle pointed at."""
        if reach == "material":
            # A mesh without one shares it with no other shape.
            return self._wearing(surface, other.face_materials[face] or -1)
        return (twins & self._twins_of(other.traits[np.unique(other.segments[chosen])]))[self.segments]

    def _wearing(self, surface: Surface, material: int) -> Bools:
        return np.bincount(surface.triangles[self.face_materials == material].ravel(), minlength=len(self.segments)) > 0

    def _twins_of(self, traits: Floats) -> Bools:
        """By segment."""
        from scipy.spatial import KDTree  # Blender imports this module at start-up.

        return KDTree(traits).query(self.traits, p=np.inf)[0] < 1

    def _like(self, segments: Ints) -> Bools:
        """The vertices of those segments and of their twins."""
        is_twin, sizes = self._twins_of(self.traits[segments]), np.bincount(self.segments)
        # A mirror image is a twin too, though it may be cut into other segments.
        for images in self.images:
            lands = np.isin(self.segments[images], segments) & (images >= 0)
            is_twin |= (np.bincount(self.segments, lands) > _MIRRORED * sizes) & np.isin(
                self.traits[:, 4], self.traits[segments, 4]
            )
        return is_twin[self.segments]


def traits_of(surface: Surface, segments: Ints, materials: Ints, colours: Floats) -> Floats:
    """(segment, K): area, three extents, material and colour. Cushions that are creased unalike are still twins."""
    owners, count = segments[surface.triangles[:, 0]], segments.max() + 1
    areas = np.bincount(owners, surface.face_areas, count) + 1e-30

    def means(by_face: Floats) -> Floats:
        return (
            np.column_stack([np.bincount(owners, surface.face_areas * each, count) for each in by_face.T])
            / areas[:, None]
        )

    corners = surface.vertices[surface.triangles] - means(surface.face_centres)[owners, None]
    # Exact for triangles, so that it does not depend on how a part is divided.
    moments = np.einsum("fci,fcj->fij", corners, corners) + np.einsum("fi,fj->fij", *[corners.sum(axis=1)] * 2)
    spreads = np.linalg.eigvalsh(means(moments.reshape(-1, 9) / 12).reshape(-1, 3, 3)).clip(min=0)
    sizes = np.c_[np.sqrt(areas), np.sqrt(spreads + 0.01 * spreads[:, -1:] + 1e-30)]
    traits = np.c_[np.log(sizes) / _LIKE_SIZE, means(np.c_[9.0 * materials, colours[surface.triangles[:, 0]] / 0.15])]
    traits[:, 4] = traits[:, 4].round()
    # One that no triangle starts on has no twin.
    return np.c_[traits, 2 * np.arange(count) * (areas < 1e-20)]


def images_in(surface: Surface, frame: Floats) -> Ints:
    """For `Parts.images`. `frame` has the shape's own axes as rows."""
    from scipy.spatial import KDTree

    places = surface.vertices @ frame.T
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    tree, reach = KDTree(places, balanced_tree=False), _NEAR_ITS_IMAGE * surface.diagonal
    found = np.array(
        [
            tree.query(places * flip, eps=0.5, distance_upper_bound=reach, workers=-1)[1]
            for flip in ([-1, 1, 1], [1, -1, 1])
        ]
    )
    return np.where(found < len(places), found, -1)


@lru_cache(maxsize=1)
def _reaches(surface: Surface) -> Floats:
    """For each triangle, how far its furthest corner is from its middle."""
    return np.linalg.norm(surface.vertices[surface.triangles] - surface.face_centres[:, None], axis=2).max(axis=1)

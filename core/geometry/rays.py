"""Casting rays at a surface."""

from dataclasses import dataclass

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from ..arrays import Bools, Floats, Ints, fitted, unit
from .surface import Surface, SurfacePoints

# How far from its own surface a ray starts, as a share of the diagonal.
_CLEARANCE = 2e-4


@dataclass(frozen=True)
class Hits:
    """Where rays first met a surface."""

    found: Bools  # (N,): which rays hit. The other fields have a row for each of those.
    distances: Floats
    faces: Ints
    points: SurfacePoints

    @classmethod
    def none(cls, rays: int) -> "Hits":
        return cls(np.zeros(rays, bool), np.empty(0), np.empty(0, int), SurfacePoints.at_vertices(np.empty(0, int)))


class RayCaster:
    """Casts rays at one surface, with Embree. Directions are unit vectors: one for all rays, or one a ray."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self._scene = EmbreeScene(robust=True)
        TriangleMesh(self._scene, self._fitted(surface.vertices), surface.triangles.astype(np.int32))
        # The first ray builds the tree, which threads must not do at once.
        self.escapes(surface.vertices[:1], np.array([0.0, 0, 1]))

    def cast(self, origins: Floats, directions: Floats) -> Hits:
        """The first hit of a ray from each of (N, 3) origins."""
        result = self._scene.run(self._fitted(origins), _for_each(directions, origins), output=1)
        hit = np.flatnonzero(found := result["primID"] >= 0)
        faces = result["primID"][hit]
        u, v, distances = (result[key][hit].astype(float) for key in ("u", "v", "tfar"))
        points = SurfacePoints(self.surface.triangles.take(faces, axis=0), np.column_stack([1 - u - v, u, v]))
        return Hits(found, distances * self.surface.diagonal, faces, points)

    def first_faces(self, origins: Floats, directions: Floats) -> tuple[Floats, Ints, Floats]:
        """For rays in an array of any shape: the distance (vast for a miss), the face (-1) and its normal."""
        starts = self._fitted(origins)
        result = self._scene.run(starts.reshape(-1, 3), _for_each(directions, starts).reshape(-1, 3), output=1)
        faces = result["primID"].reshape(starts.shape[:-1])
        result["Ng"][result["primID"] < 0] = 0
        normals = unit(result["Ng"]).reshape(starts.shape)
        return result["tfar"].reshape(faces.shape).astype(float) * self.surface.diagonal, faces, normals

    def escapes(self, on_surface: Floats, directions: Floats) -> Bools:
        """Whether a ray that leaves the surface meets nothing more."""
        origins = self._fitted(on_surface + _CLEARANCE * self.surface.diagonal * directions)
        return self._scene.run(origins, _for_each(directions, origins), query="OCCLUDED") < 0

    def _fitted(self, positions: Floats) -> Floats:
        # Embree works in single precision, so huge and far-off shapes are brought to the origin.
        return fitted(positions, self.surface.bounds[0], self.surface.diagonal)


def _for_each(directions: Floats, origins: Floats) -> Floats:
    """Embree takes one direction for all, too."""
    shape = (1, 3) if directions.ndim == 1 else origins.shape
    return np.array(np.broadcast_to(directions, shape), np.float32, order="C")

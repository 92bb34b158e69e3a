"""Discrete curvatures by the Gauss-Bonnet scheme."""

import numpy as np

from ..arrays import Floats, dot, unit
from .edges import shared_edges
from .surface import Surface


def curvatures(surface: Surface) -> tuple[Floats, Floats]:
    """Gaussian and mean curvature at each vertex of a tidy surface. Convex is positive."""
    count = len(surface.vertices)
    areas = np.maximum(surface.sum_at_vertices(np.repeat(surface.face_areas, 3)) / 3, 1e-300)

    edges = shared_edges(surface)
    starts, ends = edges.starts[:, 0], edges.ends[:, 0]
    along = surface.vertices[ends] - surface.vertices[starts]
    left, right = surface.face_normals[edges.faces.T]
    bends = np.arctan2(dot(np.cross(left, right), unit(along)), dot(left, right)) * np.linalg.norm(along, axis=1)
    mean = np.bincount(np.r_[starts, ends], np.r_[bends, bends], count) / 4 / areas

    # The angle deficit means nothing on a rim, or where more than two faces share an edge.
    faces_around = np.bincount(surface.triangles.ravel(), minlength=count)
    interior = np.bincount(np.r_[starts, ends], minlength=count) == faces_around
    gaussian = interior * (2 * np.pi - surface.sum_at_vertices(surface.corner_angles)) / areas
    return gaussian, mean

"""A surface with the normals that it is shaded by."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..arrays import dot
from .edges import shared_edges
from .surface import Surface
from .tidy import wound_alike

# Faces that meet at more than this many degrees keep a crisp edge, as a box's do.
CREASE = 75


def creased(surface: Surface) -> Surface:
    """Welded at seams and split at creases, so that `vertex_normals` shade it alike however it was stored."""
    surface = wound_alike(surface)
    edges = shared_edges(surface)
    smooth = dot(*surface.face_normals[edges.faces.T]) > np.cos(np.radians(CREASE))
    faces = edges.faces[smooth]
    # The corners that two smooth neighbours have at each end of their edge become one vertex.
    links = [
        3 * faces + (surface.triangles[faces] == end[smooth, :1, None]).argmax(axis=2)
        for end in (edges.starts, edges.ends)
    ]
    first, second = np.concatenate(links).T
    graph = coo_array((np.ones(len(first), bool), (first, second)), shape=(surface.triangles.size,) * 2)
    count, vertex_of = connected_components(graph, directed=False)
    vertices = np.empty((count, 3))
    vertices[vertex_of] = surface.vertices[surface.triangles.ravel()]
    return Surface(vertices, vertex_of.reshape(-1, 3))

"""The form that a person sees, and its shading, whatever the vertex order, seams and winding of the mesh."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..arrays import Floats, Ints, dot
from ..errors import SoftnessError
from .connectivity import cell_keys, shared_edges
from .rays import RayCaster
from .sampling import sample_by_area
from .surface import Surface
from .views import sphere_directions

_VOTING_RAYS = 60_000

# Faces that meet at more than this many degrees keep a crisp edge, as a box's do.
CREASE = 75


def tidy(surface: Surface) -> Surface:
    """Weld seams, drop doubled and empty faces, and turn every face outward."""
    surface.check_has_area()
    return _turned_outward(*_wound_alike(_welded(surface)))


def wound_alike(surface: Surface) -> Surface:
    """The surface welded, with neighbouring faces wound alike. Unlike `tidy`, it may leave them facing inward."""
    surface.check_has_area()
    return _wound_alike(_welded(surface))[0]


def _welded(surface: Surface) -> Surface:
    keys = cell_keys(surface)
    used = np.flatnonzero(np.bincount(surface.triangles.ravel()))
    _, first, merged = np.unique(keys[used], return_index=True, return_inverse=True)
    renumbered = np.zeros(len(keys), np.int64)
    renumbered[used] = merged
    # Sorting the corners forgets the author's winding, so flipping a face changes nothing.
    triangles = np.sort(renumbered[surface.triangles], axis=1)
    triangles = triangles[np.lexsort(triangles.T)]
    distinct = np.diff(triangles, axis=0, prepend=-1).any(axis=1) & np.diff(triangles, axis=1).all(axis=1)
    if not distinct.any():
        raise SoftnessError("The mesh's faces are too small beside its overall size")
    kept, corners = np.unique(triangles[distinct].ravel(), return_inverse=True)
    return Surface(surface.vertices[used[first[kept]]].astype(float), corners.reshape(-1, 3))


def _wound_alike(surface: Surface) -> tuple[Surface, Ints]:
    """Make neighbours agree. Also returns each face's sheet: the faces that it is joined to."""
    count = len(surface.triangles)
    edges = shared_edges(surface)
    disagree = edges.starts[:, 0] == edges.starts[:, 1]
    # Each face is two nodes, as it is and flipped. Nodes that agree across an edge are linked.
    first, second = edges.faces.T
    links = np.r_[first, first + count], np.r_[second + count * disagree, second + count * ~disagree]
    graph = coo_array((np.ones(len(links[0]), bool), links), shape=(2 * count, 2 * count))
    as_is, flipped = connected_components(graph, directed=False)[1].reshape(2, count)
    sheets = np.unique(np.minimum(as_is, flipped), return_inverse=True)[1]
    triangles = np.where((flipped < as_is)[:, None], surface.triangles[:, ::-1], surface.triangles)
    return Surface(surface.vertices, triangles), sheets


def _turned_outward(surface: Surface, sheets: Ints) -> Surface:
    """Turn each sheet so that more rays escape from its front than from its back."""
    count = sheets.max() + 1
    samples, faces = sample_by_area(surface, _VOTING_RAYS)
    origins = samples.interpolate(surface.vertices)
    directions = np.random.default_rng(0).permutation(sphere_directions(_VOTING_RAYS))
    rays = RayCaster(surface)
    lead = rays.escapes(origins, directions).astype(float) - rays.escapes(origins, -directions)
    votes = np.bincount(sheets[faces], lead * dot(directions, surface.face_normals[faces]), count)
    openness = votes / np.maximum(np.bincount(sheets[faces], minlength=count), 1)

    def sheet_mean(by_face: Floats) -> Floats:
        areas = np.maximum(np.bincount(sheets, surface.face_areas), 1e-300)
        return np.bincount(sheets, by_face * surface.face_areas) / areas

    # A buried or free-standing sheet is a tie: it bulges outward, or else faces up and away from the middle.
    middles = np.column_stack([sheet_mean(axis) for axis in surface.face_centres.T])
    bulge = sheet_mean(dot(surface.face_normals, surface.face_centres - middles[sheets])) / surface.diagonal
    away = (surface.face_centres - surface.bounds.mean(axis=0)) / surface.diagonal + [0, 0, 1]
    outward = openness + 0.01 * np.tanh(1e3 * bulge) + 1e-4 * sheet_mean(dot(surface.face_normals, away))
    triangles = np.where((outward < 0)[sheets, None], surface.triangles[:, ::-1], surface.triangles)
    return Surface(surface.vertices, triangles)


def split_at_creases(surface: Surface) -> Surface:
    """The surface welded at seams and split at creases, so that it shades alike however it was stored."""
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

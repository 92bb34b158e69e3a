"""The form that a person sees, and its shading, whatever the vertex order, seams and winding of the mesh."""

import numpy as np

from ..arrays import Bools, Floats, Ints, dot, unit
from ..errors import SoftnessError
from .connectivity import cell_keys, components, shared_edges
from .rays import RayCaster
from .sampling import sample_by_area
from .surface import Surface
from .views import sphere_directions

_VOTING_RAYS = 60_000

# Faces that meet at more than this many degrees keep a crisp edge, as a box's do.
CREASE = 75


def tidy(surface: Surface, rays: RayCaster | None = None) -> Surface:
    """Weld seams, drop doubled and empty faces, and turn every face outward. Its `rays` save building them again."""
    surface.check_has_area()
    return _turned_outward(*_wound_alike(_welded(surface)), rays)


def wound_alike(surface: Surface) -> Surface:
    """The surface welded, with neighbouring faces wound alike. Unlike `tidy`, it may leave them facing inward."""
    surface.check_has_area()
    return _wound_alike(_welded(surface))[0]


def _welded(surface: Surface) -> Surface:
    surface = surface.part(slice(None))[0]
    _, first, merged = np.unique(cell_keys(surface), return_index=True, return_inverse=True)
    # Sorting the corners forgets the author's winding, so flipping a face changes nothing.
    a, b, c = (merged.astype(np.int64).take(corner) for corner in surface.triangles.T)
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    middle = a + b + c - low - high
    if not (is_whole := (low < middle) & (middle < high)).any():
        raise SoftnessError("The mesh's faces are too small beside its overall size")
    # Three corners do not fit one number, but an edge's rank and a corner do.
    edges, ranks = np.unique((high * len(first) + middle)[is_whole], return_inverse=True)
    ranks, low = np.divmod(np.unique(ranks * len(first) + low[is_whole]), len(first))
    high, middle = np.divmod(edges[ranks], len(first))
    return Surface(surface.vertices.take(first, axis=0), np.column_stack([low, middle, high])).part(slice(None))[0]


def _wound_alike(surface: Surface) -> tuple[Surface, Ints]:
    """Make neighbours agree. Also returns each face's sheet: the faces that it is joined to."""
    count = len(surface.triangles)
    edges = shared_edges(surface)
    disagree = edges.starts[:, 0] == edges.starts[:, 1]

    # Each face is two nodes, as it is and flipped. Nodes that agree across an edge are linked.
    links = np.empty((2, len(disagree), 2), np.int32)
    links[:, :, 0], links[:, :, 1] = edges.faces[:, 0], edges.faces[:, 1]
    links[1, :, 0] += count
    links[:, :, 1] += np.int32(count) * np.array([disagree, ~disagree])
    as_is, flipped = components(links.reshape(-1, 2), 2 * count).reshape(2, count)
    lowest = np.minimum(as_is, flipped)
    return _flipped(surface, flipped < as_is), (np.cumsum(np.bincount(lowest) > 0) - 1)[lowest]


def _flipped(surface: Surface, faces: Bools) -> Surface:
    (first, second, third) = surface.triangles.T
    return Surface(
        surface.vertices, np.column_stack([np.where(faces, third, first), second, np.where(faces, first, third)])
    )


def _turned_outward(surface: Surface, sheets: Ints, rays: RayCaster | None) -> Surface:
    """Turn each sheet so that more rays escape from its front than from its back."""
    count = sheets.max() + 1
    samples, faces = sample_by_area(surface, _VOTING_RAYS)
    origins = samples.interpolate(surface.vertices)
    directions = np.random.default_rng(0).permutation(sphere_directions(_VOTING_RAYS))
    rays = rays or RayCaster(surface)
    lead = rays.escapes(origins, directions).astype(float) - rays.escapes(origins, -directions)
    votes = np.bincount(sheets[faces], lead * dot(directions, unit(surface.area_vectors[faces])), count)
    openness = votes / np.maximum(np.bincount(sheets[faces], minlength=count), 1)

    def sheet_mean(weighted: Floats) -> Floats:
        return np.bincount(sheets, weighted) / areas

    # A buried or free-standing sheet is a tie: it bulges outward, or else faces up and away from the middle.
    areas, vectors = np.maximum(np.bincount(sheets, surface.face_areas), 1e-300), surface.area_vectors
    offsets = (surface.face_centres - surface.bounds.mean(axis=0)) / surface.diagonal
    middles = np.column_stack([sheet_mean(axis * surface.face_areas) for axis in offsets.T])
    normals, away = np.column_stack([*map(sheet_mean, vectors.T)]), sheet_mean(dot(vectors, offsets))
    outward = openness + 0.01 * np.tanh(1e3 * (away - dot(normals, middles))) + 1e-4 * (away + normals[:, 2])
    return _flipped(surface, (outward < 0)[sheets])


def split_at_creases(surface: Surface) -> Surface:
    """The surface welded at seams and split at creases, so that it shades alike however it was stored."""
    surface = wound_alike(surface)
    edges = shared_edges(surface)
    smooth = dot(*surface.face_normals.take(edges.faces.T, axis=0)) > np.cos(np.radians(CREASE))
    faces = edges.faces[smooth]
    # The corners that two smooth neighbours have at each end of their edge become one vertex.
    links = [
        3 * faces + (surface.triangles.take(faces, axis=0) == end[smooth, :1, None]).argmax(axis=2)
        for end in (edges.starts, edges.ends)
    ]
    vertex_of = components(np.concatenate(links), surface.triangles.size)
    sources = np.empty(vertex_of.max() + 1, np.intp)
    sources[vertex_of] = surface.triangles.ravel()
    return Surface(surface.vertices.take(sources, axis=0), vertex_of.reshape(-1, 3))

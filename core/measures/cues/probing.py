"""Putting probes on what can be seen of a surface."""

import numpy as np

from ...arrays import Ints, dot
from ...geometry.rays import RayCaster
from ...geometry.sampling import in_spatial_order, sample_by_area
from ...geometry.surface import Surface
from ...geometry.views import sphere_directions
from ..cloud import Probes

# Small parts get more than their share of probes, down to this share of the area: legs and caps matter.
_SMALL_PART, _FAVOUR = 0.0002, -0.35
_SIGHT_LINES = 6


def candidate_probes(surface: Surface, face_parts: Ints, count: int) -> Probes:
    """`count` points all over the surface, hidden or not. Normals may point to either side."""
    part_areas = np.bincount(face_parts, surface.face_areas)
    density = np.maximum(part_areas / part_areas.sum(), _SMALL_PART) ** _FAVOUR
    ordered, order = in_spatial_order(surface, face_parts)
    points, drawn = sample_by_area(ordered, count, density[face_parts[order]])
    faces, positions = order[drawn], points.interpolate(surface.vertices)
    shares = 1 / density[face_parts[faces]]
    return Probes(positions, ordered.face_normals[drawn], faces, face_parts[faces], shares / shares.sum())


def visible_probes(candidates: Probes, rays: RayCaster, count: int, random: np.random.Generator) -> Probes:
    """An even selection of the candidates that can be seen, each facing the side that is more open."""
    tried = np.linspace(0, len(candidates.positions) - 1, 2 * count).astype(int)
    positions, normals = candidates.positions[tried], candidates.normals[tried]
    # First face up, or at least one way, so that the author's winding is forgotten.
    normals = normals * np.where(normals @ [0.013, 0.007, 1] < 0, -1, 1)[:, None]
    lines = sphere_directions(997)[random.integers(997, size=(len(tried), _SIGHT_LINES))]
    lines *= np.where(dot(lines, normals[:, None]) < 0, -1, 1)[..., None]
    lines[:, 0] = normals
    origins, lines = np.repeat(positions, _SIGHT_LINES, axis=0), lines.reshape(-1, 3)
    front, back = (rays.escapes(origins, side * lines).reshape(len(tried), -1).sum(axis=1) for side in (1, -1))
    flipped = back > front + random.uniform(-0.5, 0.5, len(tried))
    seen = np.flatnonzero(front + back) if (front + back).any() else np.arange(len(tried))
    kept = seen[np.linspace(0, len(seen) - 1, min(count, len(seen))).astype(int)]
    shares = candidates.shares[tried[kept]]
    return Probes(
        positions[kept],
        np.where(flipped[:, None], -normals, normals)[kept],
        candidates.faces[tried[kept]],
        candidates.parts[tried[kept]],
        shares / shares.sum(),
    )

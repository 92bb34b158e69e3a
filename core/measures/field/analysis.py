"""All that the field measure needs to know of a shape: its probes and their features. No weights come into it."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...arrays import Floats, Ints, dot
from ...fingerprint import checksum
from ...geometry.connectivity import coarsened, loose_parts
from ...geometry.rays import RayCaster
from ...geometry.sampling import in_spatial_order, sample_by_area
from ...geometry.surface import Surface
from ...geometry.views import sphere_directions
from ...jobs.messages import read_message, write_message
from .cloud import Cloud, Probes
from .features import RayFeatures, neighbourhood_columns, part_columns, shape_columns

PROBES = 2048
FEATURE_COUNT = 197
# A mesh with more triangles is measured on a coarser copy. Its cells are still far finer than the probes.
MOST_TRIANGLES, _CELLS_ALONG = 600_000, 300
_MOST_CACHED = 64

# Small parts get more than their share of probes, down to this share of the area: legs and caps matter.
_SMALL_PART, _FAVOUR = 0.0002, -0.35
_SIGHT_LINES = 6


@dataclass(frozen=True, eq=False)
class Analysis:
    """A shape's probes, and the features of each."""

    features: Floats  # (N, FEATURE_COUNT)
    cloud: Cloud

    @property
    def probes(self) -> Probes:
        return self.cloud.probes


def analyse(surface: Surface, count: int = PROBES, seed: int = 0) -> Analysis:
    """Put up to `count` probes on the visible surface, and compute their features."""
    merged = None
    if len(surface.triangles) > MOST_TRIANGLES:
        surface, merged = coarsened(surface, _CELLS_ALONG)
    surface.check_has_area()
    vertex_parts = loose_parts(surface)
    face_parts, rays = vertex_parts[surface.triangles[:, 0]], RayCaster(surface)
    everywhere = candidate_probes(surface, face_parts, 6 * PROBES)
    probes = visible_probes(everywhere, rays, count, np.random.default_rng(seed))
    centre = probes.shares @ probes.positions
    radius = float(np.sqrt(probes.shares @ ((probes.positions - centre) ** 2).sum(axis=1)))

    columns = RayFeatures(face_parts, rays, probes, radius).columns()
    probes, everywhere = (replace(each, positions=(each.positions - centre) / radius) for each in (probes, everywhere))
    columns += shape_columns(probes, everywhere) + neighbourhood_columns(probes)
    columns += part_columns(probes, everywhere, surface.face_areas.sum() / radius**2)
    return Analysis(
        np.array(columns, np.float32).T.copy(), Cloud(probes, centre, radius, surface, vertex_parts, merged)
    )


def analyse_once(surface: Surface, cache: Path | None) -> Analysis:
    """The surface's analysis, from the `cache` folder if it is there. The latest are kept, by the geometry's digest."""
    if cache is None:
        return analyse(surface)
    # The digest alone is of single precision, in which a small edit far from the origin is none.
    offset = surface.vertices[:1]
    path = cache / f"{Surface(surface.vertices - offset, surface.triangles).digest}{checksum(offset.tobytes())}.npz"
    if path.exists():
        return read_message(path)
    analysis = analyse(surface)
    with suppress(OSError):  # A full disk is no reason not to paint.
        cache.mkdir(exist_ok=True)
        write_message(unfinished := path.with_stem(f"{os.getpid()}"), analysis)
        unfinished.replace(path)
        for old in sorted(cache.glob("*.npz"), key=lambda each: -each.stat().st_mtime)[_MOST_CACHED:]:
            old.unlink()
    return analysis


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

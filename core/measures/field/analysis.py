"""All that the field measure needs to know of a shape. It does not depend on the weights."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...arrays import Floats
from ...fingerprint import checksum
from ...geometry.connectivity import coarsened, loose_parts
from ...geometry.rays import RayCaster
from ...geometry.surface import Surface
from ...jobs.messages import read_message, write_message
from .cloud import Cloud, Probes
from .form_features import neighbourhood_columns, part_columns, shape_columns
from .probes import spread, visible
from .ray_features import RayFeatures

PROBES = 2048
FEATURE_COUNT = 197
# A mesh with more triangles is measured on a coarser copy. Its cells are still far finer than the probes.
MOST_TRIANGLES, _CELLS_ALONG = 600_000, 300
_MOST_CACHED = 64


@dataclass(frozen=True, eq=False)
class Analysis:
    features: Floats  # (N, FEATURE_COUNT)
    cloud: Cloud

    @property
    def probes(self) -> Probes:
        return self.cloud.probes


def analyse(surface: Surface, count: int = PROBES, seed: int = 0) -> Analysis:
    merged = None
    if len(surface.triangles) > MOST_TRIANGLES:
        surface, merged = coarsened(surface, _CELLS_ALONG)
    surface.check_has_area()
    vertex_parts = loose_parts(surface)
    face_parts, rays = vertex_parts[surface.triangles[:, 0]], RayCaster(surface)
    everywhere = spread(surface, face_parts, 6 * PROBES)
    probes = visible(everywhere, rays, count, np.random.default_rng(seed))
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
    """Keeps the latest analyses in a folder, by the geometry's digest."""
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

"""All that the field measure needs to know of a shape. It does not depend on the weights."""

from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save
from scipy.spatial import KDTree

from ...arrays import Floats, Ints, dot
from ...errors import SoftnessError
from ...files import write_atomically
from ...geometry.connectivity import loose_parts
from ...geometry.nearest import Locator
from ...geometry.rays import RayCaster
from ...geometry.surface import Surface
from .form_features import neighbourhood_columns, part_columns, shape_columns
from .probes import Probes, spread, visible
from .ray_features import RayFeatures

PROBES = 2048
FEATURE_COUNT = 197
_NEAREST = 8
_SMOOTHED_OVER, _SMOOTHING_ROUNDS = 12, 2
_MOST_CACHED = 64
# Further than anything in a shape of radius 1, so the nearest probes are those of a point's own part.
_PARTS_APART = 100.0


@dataclass(frozen=True, eq=False)
class Analysis:
    features: Floats  # (N, FEATURE_COUNT)
    probes: Probes  # about the centre, in radii
    centre: Floats
    radius: float
    vertex_parts: Ints

    def blend(self, positions: Floats, parts: Ints) -> tuple[Ints, Floats]:
        """For positions in the surface's own space: (M, K) probes, and the weights with which to blend them."""
        positions, probes = (positions - self.centre) / self.radius, self.probes
        probed = np.bincount(probes.parts, minlength=parts.max(initial=0) + 1)[parts] > 0
        distances, nearest = np.empty((len(parts), _NEAREST)), np.empty((len(parts), _NEAREST), np.intp)
        within_parts, anywhere = self._trees
        distances[probed], nearest[probed] = within_parts.query(
            np.c_[positions[probed], _PARTS_APART * parts[probed]], _NEAREST, workers=-1
        )
        # A buried or tiny part has no probes, and takes after what is around it.
        distances[~probed], nearest[~probed] = anywhere.query(positions[~probed], _NEAREST, workers=-1)
        # A probe on the far side of a thin wall is near, but its tangent plane is not.
        off_plane = dot(probes.normals[nearest], positions[:, None]) - dot(probes.normals, probes.positions)[nearest]
        # The furthest probe has no weight, so the blend does not jump where one probe takes over from another.
        reach = np.minimum(distances[:, -1:], distances[:, :1] + 1) + 1e-9
        fading = np.maximum(1 - distances / reach, 0)
        weights = fading**2 / (0.02 * reach**2 + 0.25 * distances**2 + off_plane**2)
        return nearest, weights / weights.sum(axis=1, keepdims=True)

    def smoothed(self, values: Floats, step: float) -> Floats:
        """Even out (M, N) values between neighbouring probes of a part, but not across a jump of about `step`."""
        tree = self._trees[0]
        distances, nearest = tree.query(tree.data, _SMOOTHED_OVER)
        nearest = np.where(distances < _PARTS_APART / 2, nearest, np.arange(len(nearest))[:, None])
        for _ in range(_SMOOTHING_ROUNDS):
            mean = values.mean(axis=0)
            weights = np.exp(-(((mean[nearest] - mean[:, None]) / step) ** 2))
            values = np.einsum("mnk,nk->mn", values[:, nearest], weights / weights.sum(axis=1, keepdims=True))
        return values

    def parts_at(self, surface: Surface, positions: Floats) -> Ints:
        if not len(positions):
            return np.empty(0, int)
        return self.vertex_parts[Locator(surface).locate(positions).corners[:, 0]]

    @cached_property
    def _trees(self) -> tuple[KDTree, KDTree]:
        positions = self.probes.positions
        return KDTree(np.c_[positions, _PARTS_APART * self.probes.parts]), KDTree(positions)


def analyse(surface: Surface, count: int = PROBES, seed: int = 0) -> Analysis:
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
    return Analysis(np.array(columns, np.float32).T.copy(), probes, centre, radius, vertex_parts)


def analyse_once(surface: Surface, cache: Path | None) -> Analysis:
    """Keeps the latest analyses in a folder, by the geometry's digest."""
    if cache is None:
        return analyse(surface)
    path = cache / f"{surface.digest}.analysis"
    if path.exists():
        arrays = load(path.read_bytes())
        probes = Probes(*(arrays.pop(field.name) for field in fields(Probes)))
        return Analysis(arrays["features"], probes, arrays["centre"], arrays["radius"].item(), arrays["vertex_parts"])
    analysis = analyse(surface)
    arrays = {**vars(analysis), **vars(analysis.probes)}
    del arrays["probes"]
    with suppress(SoftnessError, OSError):  # A full disk is no reason not to paint.
        write_atomically({path: save({name: np.ascontiguousarray(array) for name, array in arrays.items()})})
        for old in sorted(cache.glob("*.analysis"), key=lambda each: -each.stat().st_mtime)[_MOST_CACHED:]:
            old.unlink()
    return analysis

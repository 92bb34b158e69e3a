"""A probe's features: where it lies in its neighbourhood, its loose part and the shape, and what rays find around it.

Lengths are in shape radii.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, dot, unit
from ...geometry.rays import RayCaster
from ...geometry.surface import Surface
from ...geometry.views import upright_frames
from ..cloud import Probes
from .probing import candidate_probes, visible_probes

FEATURE_COUNT = 197
_CANDIDATES = 12288

_NEIGHBOURHOOD_RADII = (0.15, 0.35, 0.8)
_NEIGHBOURS = 768
_SLAB = 0.06

# Lengths are in units of the shape's radius.
_NEAR, _FAR = 0.004, 4.0
_CONE_ANGLES, _CONE_RAYS = np.radians([25, 55, 78]), 6
_RING_RADII, _RING_RAYS = (0.012, 0.035, 0.09, 0.22), 8


class Form(NamedTuple):
    features: Floats  # (N, FEATURE_COUNT)
    probes: Probes  # about the centre, in radii
    centre: Floats
    radius: float


def form_of(surface: Surface, rays: RayCaster, face_parts: Ints, face_segments: Ints, count: int, seed: int) -> Form:
    """Up to `count` probes on the visible surface, and their features. Small segments get more than their share."""
    everywhere = candidate_probes(surface, face_segments, _CANDIDATES)
    everywhere = replace(everywhere, parts=face_parts[everywhere.faces])
    probes = visible_probes(everywhere, rays, count, np.random.default_rng(seed))
    centre = probes.shares @ probes.positions
    radius = float(np.sqrt(probes.shares @ ((probes.positions - centre) ** 2).sum(axis=1)))

    columns = RayFeatures(face_parts, rays, probes, radius).columns()
    probes, everywhere = (replace(each, positions=(each.positions - centre) / radius) for each in (probes, everywhere))
    columns += shape_columns(probes, everywhere) + neighbourhood_columns(probes)
    columns += part_columns(probes, everywhere, surface.face_areas.sum() / radius**2)
    return Form(np.array(columns, np.float32).T.copy(), probes, centre, radius)


def shape_columns(probes: Probes, everywhere: Probes) -> list[Floats]:
    """(N,) features of where each probe lies and faces in the whole shape. `everywhere` samples all of the surface."""
    positions, normals = probes.positions, probes.normals
    heights, (low, high) = positions[:, 2], (everywhere.positions[:, 2].min(), everywhere.positions[:, 2].max())
    level = (heights - low) / max(high - low, 1e-3)
    outward = np.linalg.norm(positions[:, :2], axis=1)
    spreads, axes = np.linalg.eigh(positions[:, :2].T * probes.shares @ positions[:, :2])
    spreads = np.sqrt(spreads.clip(min=1e-4))
    # A round footprint has no long axis, so what is measured along it fades out there.
    oblong = 1 - spreads[0] / spreads[1]
    across, along = np.abs(positions[:, :2] @ axes / spreads).T
    facing_across, facing_along = np.abs(normals[:, :2] @ axes).T
    # From the middle towards the taller end: the back of a chair, the heel of a boot, the head of a bed.
    lean = (probes.shares * heights) @ positions[:, :2] / spreads[1]
    whole = [
        np.log(high - low + 0.02),
        *np.log(spreads),
        high,
        np.linalg.norm(lean),
        probes.shares @ normals[:, 2] ** 2,
    ]
    return [
        level,
        np.log(level + 0.02),
        np.log(1.02 - level),
        heights,
        outward,
        np.hypot(across, along),
        normals[:, 2],
        np.abs(normals[:, 2]),
        dot(normals[:, :2], positions[:, :2]),
        dot(normals[:, :2], positions[:, :2]) / (outward + 0.05),
        oblong * (along - across),
        oblong * (facing_along - facing_across),
        np.tanh(5 * positions[:, :2] @ lean),
        np.tanh(5 * normals[:, :2] @ lean),
        *_slab_columns(probes, outward),
        *(np.full(len(positions), value) for value in whole),
    ]


def _slab_columns(probes: Probes, outward: Floats) -> list[Floats]:
    """The shape's outline from the side: how wide and how full it is below, at and above the probe's height."""
    heights = probes.positions[:, 2]
    levels = np.linspace(heights.min() - 0.5, heights.max() + 0.5, 128)
    weights = np.exp(-(((levels[:, None] - heights) / _SLAB) ** 2)) * probes.shares
    area = weights.sum(axis=1)
    width = weights @ outward / (area + 1e-4)
    profiles = np.sqrt(area), width, weights @ probes.normals[:, 2] / (area + 1e-3)
    below = np.interp(heights, levels, np.cumsum(area) / area.sum())
    around = [np.interp(heights + step, levels, profile) for profile in profiles for step in (-0.25, 0, 0.25)]
    return [below, np.interp(heights, levels, width) / (width.max() + 1e-3), *around]


def neighbourhood_columns(probes: Probes) -> list[Floats]:
    """(N,) features from the moments of the positions and normals around each probe, at three radii."""
    chosen = np.linspace(0, len(probes.shares) - 1, _NEIGHBOURS).astype(int)
    here, normals = probes.positions.astype(np.float32), probes.normals.astype(np.float32)
    there, facing = here[chosen], normals[chosen]
    squared = dot(here, here)[:, None] + dot(there, there) - 2 * here @ there.T
    sums = np.column_stack([np.ones(len(there)), there, facing, _outer(there), _outer(facing)])
    sums = (sums * (probes.shares[chosen] / probes.shares[chosen].sum())[:, None]).astype(np.float32)
    columns = []
    for radius in _NEIGHBOURHOOD_RADII:
        totals = np.maximum(1 - squared / np.float32(radius**2), 0) @ sums
        # The probe itself counts a little, so that no neighbourhood is empty.
        totals += 1e-4 * np.column_stack([np.ones(len(here)), here, normals, _outer(here), _outer(normals)])
        _, middle, mean_normal, moments, normal_moments = np.split(totals / totals[:, :1], [1, 4, 7, 16], axis=1)
        covariance = (moments - _outer(middle)) / radius**2
        offset = (middle - here) / radius
        columns += [
            np.log(totals[:, 0] + 1e-3),
            dot(offset, normals),
            offset[:, 2],
            np.linalg.norm(offset, axis=1),
            dot(mean_normal, normals),
            mean_normal[:, 2],
            np.sqrt(dot(covariance, _outer(normals)).clip(min=0)),
            np.sqrt(covariance[:, 8].clip(min=0)),
            np.sqrt(dot(covariance, covariance)),
            dot(normal_moments, _outer(normals)),
            dot(normal_moments, normal_moments),
            normal_moments[:, 8],
        ]
    return columns


def part_columns(probes: Probes, everywhere: Probes, area: float) -> list[Floats]:
    """(N,) features of each probe's loose part, and of its place in that part.

    `everywhere` samples all of the surface, of which the probes are some. `area` is the surface's.
    """
    names, parts = np.unique(everywhere.parts, return_inverse=True)
    own, counts = np.searchsorted(names, probes.parts), np.bincount(parts)
    positions, normals = everywhere.positions, everywhere.normals

    def mean(values: Floats) -> Floats:
        return _sums(parts, values.reshape(len(parts), -1)) / counts[:, None]

    share = np.bincount(parts, everywhere.shares)
    middle = mean(positions)
    covariance = (mean(_outer(positions)) - _outer(middle)).reshape(-1, 3, 3)
    spreads = np.sqrt(np.linalg.eigvalsh(covariance).clip(min=0)) + 0.004
    size = np.linalg.norm(spreads, axis=1)
    normal_moments = mean(_outer(normals))
    offsets = positions - middle[parts]
    bulge = np.abs(dot(offsets, normals))
    order = np.lexsort((positions[:, 2], parts))
    low, high = (positions[order[index], 2] for index in (np.cumsum(counts) - counts, np.cumsum(counts) - 1))
    # How often two points of a part are parallel or square to each other tells boards from cushions.
    grouped = np.argsort(parts, kind="stable")
    partner = grouped[(np.cumsum(counts) - counts)[parts] + np.random.default_rng(0).integers(counts[parts])]
    alignment = np.abs(dot(normals, normals[partner]))
    by_part = np.column_stack(
        [
            np.log(share + 1e-4),
            np.log(share * area / size**2 + 0.05),
            np.log(spreads),
            np.log(np.sqrt(covariance[:, 2, 2].clip(min=0)) + 0.004),
            middle[:, 2],
            np.linalg.norm(middle[:, :2], axis=1),
            np.log(low - low.min() + 0.02),
            np.log(high.max() - high + 0.02),
            np.linalg.eigvalsh(normal_moments.reshape(-1, 3, 3))[:, 1:],
            normal_moments[:, 8],
            mean(np.column_stack([alignment > 0.9998, alignment > 0.98, alignment < 0.02, alignment**4])),
            mean(np.abs(normals[:, 2]) > 0.9998),
            np.log(mean(bulge) + 0.004),
            np.bincount(own, probes.shares, len(names)) / (share + 1e-3),
        ]
    )
    offset = probes.positions - middle[own]
    return [
        *by_part[own].T,
        np.full(len(own), np.log(1 / (share @ share))),
        (probes.positions[:, 2] - low[own] + 0.005) / ((high - low)[own] + 0.01),
        np.linalg.norm(offset, axis=1) / size[own],
        dot(unit(offset), probes.normals),
    ]


def _outer(vectors: Floats) -> Floats:
    """(N, 9)"""
    return (vectors[:, :, None] * vectors[:, None]).reshape(-1, 9)


def _sums(groups: Ints, columns: Floats) -> Floats:
    return np.column_stack([np.bincount(groups, column) for column in columns.T])


class RayFeatures:
    """What rays find around each probe: the space before it, the solid behind it, and the relief beside it."""

    def __init__(self, face_parts: Ints, rays: RayCaster, probes: Probes, radius: float) -> None:
        self._face_parts, self._rays = face_parts, rays
        self._probes, self._radius = probes, radius
        self._frames = upright_frames(probes.normals)
        # Each probe's rays start at another angle, so no direction of the scene is favoured.
        self._spins = np.arange(len(probes.normals))[:, None] * 2.399963

    def columns(self) -> list[Floats]:
        """(N,) features from rays along the normal and the vertical, in cones, and on rings."""
        normals = self._probes.normals
        up = np.broadcast_to([0.0, 0.0, 1.0], normals.shape)
        return [
            *self._along(normals),
            *self._along(-normals),
            *self._along(up, lift=0.02),
            *self._along(-up, lift=0.02),
            *self._along(up, lift=-0.01),
            *self._along(-up, lift=-0.01),
            *(column for side in (1, -1) for angle in _CONE_ANGLES for column in self._cone(side, angle)),
            *(column for radius in _RING_RADII for column in self._ring(radius)),
        ]

    def _along(self, directions: Floats, lift: float = 0.0) -> list[Floats]:
        distances, same_part, normals = self._cast(lift * self._probes.normals[:, None], directions[:, None])
        return [_log(distances[:, 0]), same_part[:, 0], np.abs(dot(normals[:, 0], directions))]

    def _cone(self, side: int, angle: float) -> list[Floats]:
        around = self._around(_CONE_RAYS)
        directions = side * np.cos(angle) * self._probes.normals[:, None] + np.sin(angle) * around
        distances, same_part, _ = self._cast(np.zeros(3), directions)
        reach = _log(distances)
        escaped = (distances >= _FAR).mean(axis=1)
        upward = (reach * around[..., 2]).mean(axis=1)
        return [reach.mean(axis=1), reach.min(axis=1), reach.max(axis=1), upward, escaped, same_part.mean(axis=1)]

    def _ring(self, radius: float) -> list[Floats]:
        """Drop rays on a ring around the probe, and see how the surface there lies against its tangent plane."""
        around, normals = self._around(_RING_RAYS), self._probes.normals[:, None]
        distances, same_part, found = self._cast(radius * (around + 0.7 * normals), -normals)
        drop = distances / radius - 0.7
        on_surface = drop < 1
        # The root makes a slight bulge, which tells a cushion from a board, count.
        relief = np.sign(drop) * np.sqrt(np.abs(drop).clip(max=1))
        tilt = np.sqrt(np.sqrt(1 - np.abs(dot(found, normals)).clip(max=1))) * on_surface
        half = _RING_RAYS // 2
        bends = (relief[:, :half] + relief[:, half:]) / 2
        count = np.maximum(on_surface.sum(axis=1), 1)
        return [
            on_surface.mean(axis=1),
            (same_part & on_surface).mean(axis=1),
            (np.abs(drop) < 0.004).mean(axis=1),
            (relief * on_surface).sum(axis=1) / count,
            np.abs(relief * on_surface).sum(axis=1) / count,
            relief.min(axis=1),
            bends.min(axis=1),
            bends.max(axis=1),
            np.abs(bends).min(axis=1),
            tilt.sum(axis=1) / count,
            tilt.max(axis=1),
            (relief * around[..., 2]).mean(axis=1),
            (relief * (2 * around[..., 2] ** 2 - 1 + normals[..., 2] ** 2)).mean(axis=1),
        ]

    def _around(self, count: int) -> Floats:
        """(N, count, 3) directions in each probe's tangent plane."""
        angles = self._spins + np.arange(count) * (2 * np.pi / count)
        return np.stack([np.cos(angles), np.sin(angles)], axis=-1) @ self._frames[:, :2]

    def _cast(self, offsets: Floats, directions: Floats) -> tuple[Floats, np.ndarray, Floats]:
        """For (N, R) rays from beside each probe: the distance, whether it hit the probe's part, and the normal."""
        origins = self._probes.positions[:, None] + self._radius * (offsets + 0.1 * _NEAR * directions)
        distances, faces, normals = self._rays.first_faces(origins, directions)
        same_part = (faces >= 0) & (self._face_parts[faces] == self._probes.parts[:, None])
        return np.minimum(distances / self._radius + 0.1 * _NEAR, _FAR), same_part, normals


def _log(distances: Floats) -> Floats:
    return np.log(distances + _NEAR)

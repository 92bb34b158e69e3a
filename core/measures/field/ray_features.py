"""What rays find around a probe: the space before it, the solid behind it, and the relief beside it."""

import numpy as np

from ...arrays import Floats, Ints, dot
from ...geometry.directions import upright_frames
from ...geometry.rays import RayCaster
from .probes import Probes

# Lengths are in units of the shape's radius.
_NEAR, _FAR = 0.004, 4.0
_CONE_ANGLES, _CONE_RAYS = np.radians([25, 55, 78]), 6
_RING_RADII, _RING_RAYS = (0.012, 0.035, 0.09, 0.22), 8


class RayFeatures:
    def __init__(self, face_parts: Ints, rays: RayCaster, probes: Probes, radius: float) -> None:
        self._face_parts, self._rays = face_parts, rays
        self._probes, self._radius = probes, radius
        self._frames = upright_frames(probes.normals)
        # Each probe's rays start at another angle, so no direction of the scene is favoured.
        self._spins = np.arange(len(probes.normals))[:, None] * 2.399963

    def columns(self) -> list[Floats]:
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

"""The map, carried into a stack's volume."""

from dataclasses import dataclass

import numpy as np
from shapely import MultiPolygon

from ...arrays import Bools, Floats, Ints, dot
from ..probing import ProbedShape
from ..settings import FIRM, FeltSettings
from ..stack import Stack
from .frame import frame_sinking
from .pressing import Stiffness
from .spots import Spots
from .voxels import Voxels, nearest_among

# An underside is seldom pressed, so a voxel goes with it only if it is this many times nearer than the other sides.
_UNDERSIDE = 2.5
# A top is pressed most, so depth under it counts for this share of the distance. A rigid one needs its whole column.
_UNDER_A_TOP, _UNDER_A_RIGID_TOP = 0.25, 0.05
RIGID = 0.15  # What is harder gets all the card that fits.


@dataclass(frozen=True, eq=False)
class Volume:
    """Each voxel that may be treated belongs to a spot."""

    voxels: Voxels
    plain: Floats  # the moduli of the stack without treatments
    room: Bools
    spots: Spots
    # For the room's voxels, in order.
    owners: Ints
    depths: Floats
    needs_core: Bools  # lies in a part that was widened for one

    @classmethod
    def of(
        cls,
        stack: Stack,
        rooms: list[MultiPolygon],
        probed: ProbedShape,
        wanted: Floats,
        stiffness: Stiffness,
        settings: FeltSettings,
    ) -> "Volume":
        """`wanted` is the softness of each probed point, and `rooms` are by layer."""
        voxels = Voxels.around(stack.outlines, stack.thickness)
        plain, room = np.float32(stiffness.felt) * voxels.filled(stack.outlines), voxels.filled(rooms)
        for layer, cover in stack.covers.items():
            # A cover fills a voxel that is thicker than itself, so it must be that much stiffer.
            plain[layer + 1, voxels.covered(cover)] = stiffness.felt * stack.thickness / (settings.cover or 1)
        spots = Spots.on(probed, wanted, voxels, plain > 0)
        owners, depths = _owners(spots, voxels, plain > 0, room)
        under_a_soft_top = (spots.normals[owners, 2] >= 0.5) & (spots.softness[owners] >= FIRM)
        return cls(voxels, plain, room, spots, owners, depths, voxels.filled(stack.cored)[room] & ~under_a_soft_top)

    def filled(self, in_room: Floats) -> Floats:
        """The moduli of all voxels, if the room's had those."""
        moduli = self.plain.copy()
        moduli[self.room] = in_room
        return moduli

    def sinking(self, moduli: Floats, stiffness: Stiffness) -> Floats:
        """(N,) mm a newton at each spot, if the voxels had those moduli."""
        return np.maximum(self.spots.cones.sinking(moduli, stiffness), self.frame_sinking(moduli, stiffness))

    def frame_sinking(self, moduli: Floats, stiffness: Stiffness) -> Floats:
        """(N,): 0 but on top."""
        cones, on_top = self.spots.cones, self.spots.normals[:, 2] == 1
        pressed = cones.voxels[0, on_top, (cones.lengths[on_top] > 0).argmax(axis=1)]
        sinking = np.zeros(len(on_top))
        sinking[on_top] = frame_sinking(moduli, pressed, self.voxels, stiffness) if on_top.any() else 0
        return sinking


def _owners(spots: Spots, voxels: Voxels, solid: Bools, room: Bools) -> tuple[Ints, Floats]:
    """For each of the room's voxels, the spot that it belongs to, and how deep under that it lies."""
    centres, upward = voxels.centres(room), spots.normals[:, 2]
    layers = np.arange(len(solid))[:, None, None]
    tops = voxels.thickness * np.minimum.accumulate(np.where(solid, len(solid), layers)[::-1])[::-1][room]
    to_top, on_top = nearest_among(upward > 0.5, spots.points, np.c_[centres[:, :2], tops], 0.3)
    to_side, on_side = nearest_among(np.abs(upward) <= 0.5, spots.points, centres, 0.3)
    to_underside, on_underside = nearest_among(upward < -0.5, spots.points, centres, 0.3)
    if np.isfinite(to_top).any():
        shares = np.where(spots.softness[on_top] < RIGID, _UNDER_A_RIGID_TOP, _UNDER_A_TOP)
        to_top = (to_top - np.median(to_top)).clip(min=0) + shares * (tops - centres[:, 2])
    nearest = np.argmin([to_top, to_side, _UNDERSIDE * to_underside], axis=0)
    owners = np.choose(nearest, [on_top, on_side, on_underside])
    return owners, np.abs(dot(spots.points[owners] - centres, spots.normals[owners]))

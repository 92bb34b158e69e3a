"""Whether the finished thing stands, and what would make it."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import ConvexHull

from ..arrays import Floats, unit
from .pieces import Piece
from .stack import Stack

# In grams a cubic cm.
_DENSITIES = {"felt": 0.2, "card": 0.7, "foam": 0.04, "dowel": 0.65}
# It may settle this far, as on a foot that is a layer short. Once settled it must bear that much of a nudge.
_SETTLING, _NUDGE = np.radians([4, 1])
_BASE_MARGIN = 10.0


class Fall(NamedTuple):
    note: str
    base: Piece  # of card, as it lies on the table, with the feet's place marked


def why_it_falls(stack: Stack, pieces: list[Piece]) -> Fall | None:
    """None if it stands as the shape does in the scene."""
    slabs = [(each.finished, *each.z, each.material) for each in pieces]
    slabs += [
        (each.room_in(layer), layer * stack.thickness, (layer + 1) * stack.thickness, each.material)
        for each in stack.supports
        for layer in each.layers
    ]
    outlines, bottoms, tops, materials = map(np.array, zip(*slabs, strict=True))
    upright = unit(stack.from_shape[:3, :3])
    grams = shapely.area(outlines) * (tops - bottoms) * np.array([_DENSITIES[each] for each in materials]) / 1000
    centres = np.c_[shapely.get_coordinates(shapely.centroid(outlines)), (bottoms + tops) / 2] @ upright
    centre = grams @ centres / grams.sum()
    corners, owners = shapely.get_coordinates(shapely.convex_hull(outlines), return_index=True)
    points = np.concatenate([np.c_[corners, heights[owners]] for heights in (bottoms, tops)]) @ upright
    if _rests(points - centre):
        return None

    floor = points[:, 2].min()
    feet = shapely.multipoints(points[points[:, 2] < floor + stack.thickness / 2, :2]).convex_hull
    low, high = np.reshape(
        (feet | shapely.Point(centre[:2]).buffer(_BASE_MARGIN + 0.1 * (centre[2] - floor))).bounds, (2, 2)
    )
    towards = centre[:2] - np.array(feet.centroid.coords[0])
    axis = int(np.abs(towards).argmax())
    side, (width, depth) = "+-"[int(towards[axis] < 0)] + "XY"[axis], np.ceil(high - low)
    note = (
        f"It will not stand: its weight pulls it over towards {side}. Glue it to a base of card, {width:.0f} x"
        f" {depth:.0f} mm in X and Y, that reaches out on that side"
    )
    outline = shapely.box(*low, *low + np.array([width, depth]))
    place = shapely.get_parts(feet.buffer(0.01, quad_segs=1).exterior & outline.buffer(-0.5))
    return Fall(note, Piece("Base", outline, material="card", guides=[each for each in place if each.length]))


def _rests(points: Floats) -> bool:
    """Whether the centre of mass, at the origin, is well over a face of the points' hull that is nearly level."""
    planes = ConvexHull(points, qhull_options="QJ").equations
    # Each way that it could lie, and pulled a little aside in eight directions: gravity must leave by that same face.
    turns = np.arange(8) * np.pi / 4
    aside = math.tan(_NUDGE) * np.c_[np.cos(turns), np.sin(turns), 0 * turns]
    for normal in np.unique(planes[planes[:, 2] < -math.cos(_SETTLING), :3].round(4), axis=0):
        left_by = (planes[:, :3] @ (normal + aside).T / -planes[:, 3:]).argmax(axis=0)
        if (planes[left_by, :3] @ unit(normal) > math.cos(_NUDGE)).all():
            return True
    return False

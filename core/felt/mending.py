"""Making a section fit to cut: no hairline that felt would part at, and no speck or pinhole."""

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from .regions import TOLERANCE, grown, mitred, polygons_of, with_room_for

# A piece or a hole must be this wide somewhere, and so must what joins two parts of a piece.
NARROWEST = 1.0
_HAIRLINE = 10 * TOLERANCE


def without_hairlines(region: MultiPolygon) -> MultiPolygon:
    """Slits are closed, such as those between a section and the shadow of the same face. Corners stay sharp."""
    closed = mitred(region, _HAIRLINE / 2, -_HAIRLINE / 2)
    # The union puts back what the mitres' limit took from a sharp corner.
    return polygons_of((closed | region).simplify(TOLERANCE / 2))


def with_stout_necks(piece: Polygon, width: float) -> Polygon:
    """Necks are made that wide. Hairs that lead nowhere are cut off."""
    cores = shapely.get_parts(grown(piece, -NARROWEST / 2))
    if len(cores) > 1:
        bodies = shapely.buffer(cores, 0.55 * NARROWEST, quad_segs=3)
        rest = shapely.get_parts(piece - shapely.union_all(bodies))
        joined = np.bincount(shapely.STRtree(bodies).query(rest, "dwithin", TOLERANCE)[0], minlength=len(rest))
        # Where two bodies touch, the neck has no length.
        first, second = shapely.STRtree(bodies).query(bodies, "intersects")
        pinches = shapely.intersection(bodies[first[first < second]], bodies[second[first < second]])
        necks = shapely.union_all([*rest[joined > 1], *shapely.intersection(pinches, piece)])
        piece = piece | grown(necks, width / 2)
    trimmed = mitred(piece, -_HAIRLINE / 4, _HAIRLINE / 4).geoms
    return trimmed[0] if len(trimmed) == 1 and trimmed[0].length < piece.length - 1 else piece


def pinholes_in(piece: Polygon, kerf: float) -> list[Polygon]:
    holes = MultiPolygon([Polygon(ring) for ring in piece.interiors])
    return with_room_for(holes, NARROWEST + kerf)[1]


def mended(region: MultiPolygon, bridge: float, kerf: float) -> tuple[MultiPolygon, int]:
    """Also returns how many pieces were too small to keep."""
    pieces, crumbs = with_room_for(without_hairlines(region), NARROWEST)
    stout = polygons_of(shapely.union_all([with_stout_necks(piece, bridge) for piece in pieces]))
    pinholes = [hole for piece in stout.geoms for hole in pinholes_in(piece, kerf)]
    return polygons_of(shapely.union_all([stout, *pinholes])), len(crumbs)

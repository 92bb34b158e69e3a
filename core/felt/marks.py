"""What is engraved on a piece. All of it lies under the next layer."""

from dataclasses import dataclass, replace

import numpy as np
import shapely
from shapely import Geometry, LineString, MultiPolygon, Polygon

from ..arrays import Floats
from .lettering import strokes_of, text_size
from .nesting.placement import turned
from .regions import grown, polygons_of

_HEIGHTS = (5.0, 3.5, 2.5)
# The next layer's outline is drawn this far inside, to be covered; a number keeps twice as far from any edge.
INSET = 0.5
_SHORTEST_STROKE = 2.0


@dataclass(frozen=True, eq=False)
class Spot:
    """Where a piece's number goes."""

    middle: Floats
    height: float
    angle: float

    def box(self, text: str) -> Polygon:
        corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * text_size(text, self.height) / 2
        return Polygon(turned(corners, self.angle) + self.middle)

    def strokes(self, text: str) -> list[LineString]:
        return strokes_of(text, self.middle, self.height, self.angle, underlined=True)

    def mirrored(self) -> "Spot":
        return replace(self, middle=self.middle * [-1, 1], angle=-self.angle)


def spot_for(text: str, covered: Geometry, wanted_for_treatment: Geometry) -> Spot | None:
    """The roomiest place in what is covered, and if it can be, not where a treatment goes."""
    if covered.area < text_size(text, _HEIGHTS[-1]).prod():
        return None
    room = grown(covered, -2 * INSET)
    if wanted_for_treatment.is_empty:
        return _spot_in(text, room, _HEIGHTS)
    return _spot_in(text, polygons_of(room - wanted_for_treatment), _HEIGHTS) or _spot_in(text, room, _HEIGHTS[1:])


def next_outline(felt: Polygon, above: MultiPolygon) -> list[LineString]:
    """Nothing is drawn where the two share an edge, which is guide enough."""
    shapely.prepare(felt)
    resting = [each for each in above.geoms if felt.intersects(each)]
    lines = shapely.line_merge(grown(MultiPolygon(resting), -INSET).boundary & grown(felt, -1.5 * INSET))
    return [line for line in shapely.get_parts(shapely.simplify(lines, 0.05)) if line.length >= _SHORTEST_STROKE]


def pin_rings(holes: list[Polygon], felt: Polygon, above: MultiPolygon, bridge: float) -> list[LineString]:
    """A ring tells a pin hole from a perforation."""
    rings = [LineString(hole.buffer(min(bridge / 2, 0.8), quad_segs=1).exterior) for hole in holes]
    return [ring for ring in rings if above.contains(ring) and felt.contains(ring)]


def _spot_in(text: str, room: MultiPolygon, heights: tuple[float, ...]) -> Spot | None:
    if room.is_empty:
        return None
    middle, nearest_edge = shapely.get_coordinates(shapely.maximum_inscribed_circle(room, 0.2))
    x, y = nearest_edge - middle
    along_edge = float(np.arctan2(y, x) % np.pi - np.pi / 2)
    spots = (Spot(middle, height, angle) for height in heights for angle in (0.0, along_edge))
    return next((spot for spot in spots if room.contains(spot.box(text))), None)

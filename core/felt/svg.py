"""One sheet as a true-size SVG, seen from above."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
import shapely

from ..maps import colours_of
from .numerals import numeral_inside
from .plan import FeltPlan
from .slicing import polygons_of

# Zones are drawn this far inside their borders, so each has a line of its own colour and none lies on a cut.
_ZONE_INSET = 1.0


def class_colours(count: int) -> list[str]:
    """Blue for the hardest to red for the softest."""
    colours = np.rint(255 * colours_of(np.linspace(0.12, 0.88, count), "turbo")).astype(np.uint8)
    return [f"#{colour.tobytes().hex()}" for colour in colours]


def sheet_svg(plan: FeltPlan, sheet: int) -> bytes:
    width, height = plan.settings.sheet_width, plan.settings.sheet_height
    size = {"width": f"{width:g}mm", "height": f"{height:g}mm", "viewBox": f"0 0 {width:g} {height:g}"}
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **size})
    # Marks come first: a piece that is already cut free can shift.
    engrave = SubElement(svg, "g", {"id": "engrave", "fill": "none", "stroke-width": "0.3"})
    cut = SubElement(svg, "g", {"id": "cut", "fill": "none", "stroke": "#000000", "stroke-width": "0.3"})
    classes = [
        SubElement(engrave, "g", id=f"class_{number}", stroke=colour)
        for number, colour in enumerate(class_colours(len(plan.zones)))
    ]
    numbers = SubElement(engrave, "g", id="numbers", stroke="#808080")

    for layer in plan.layers:
        placement = plan.placements.get(layer.number)
        if placement is None or placement.sheet != sheet:
            continue
        layer_group = SubElement(cut, "g", id=f"layer_{layer.number}")
        # A piece inside another's hole must be cut before that hole, and is always the smaller.
        for piece in sorted(placement.apply(layer.cut).geoms, key=lambda piece: shapely.Polygon(piece.exterior).area):
            _add_paths(SubElement(layer_group, "g"), [*piece.interiors, piece.exterior], height)
        felt = polygons_of(layer.outline & layer.cut)
        for group, zone in zip(classes, plan.zones, strict=True):
            inset = polygons_of(polygons_of(zone & felt).buffer(-_ZONE_INSET, join_style="mitre"))
            _add_paths(group, list(shapely.get_rings(shapely.get_parts(placement.apply(inset)))), height)
        _add_paths(numbers, numeral_inside(layer.number, placement.apply(felt)), height)

    indent(svg)
    return tostring(svg, "utf-8", xml_declaration=True)


def _add_paths(group: Element, lines: list[shapely.LineString], sheet_height: float) -> None:
    for line in lines:
        points = [f"{x:.3f},{sheet_height - y:.3f}" for x, y in line.coords]
        data = f"M {' L '.join(points[:-1])} Z" if line.is_closed else f"M {' L '.join(points)}"
        SubElement(group, "path", d=data)

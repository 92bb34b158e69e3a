"""One sheet as a true-size SVG, seen from above."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

import shapely
from shapely import LineString

from ..sheets import Sheet
from . import COLOURS, CUT, ENGRAVE

_NAMESPACES = {"xmlns": "http://www.w3.org/2000/svg", "xmlns:inkscape": "http://www.inkscape.org/namespaces/inkscape"}


def sheet_svg(sheet: Sheet) -> bytes:
    width, height = sheet.size
    size = {"width": f"{width:g}mm", "height": f"{height:g}mm", "viewBox": f"0 0 {width:g} {height:g}"}
    svg = Element("svg", {**_NAMESPACES, **size})
    for operation, (colour, _) in COLOURS.items():
        # Each path repeats its style, as some cutters' software does not inherit it.
        style = {"fill": "none", "stroke": colour, "stroke-width": "0.1"}
        layer = SubElement(
            svg, "g", {"id": operation, "inkscape:groupmode": "layer", "inkscape:label": operation, **style}
        )
        for placed in sheet.pieces:
            if lines := {CUT: placed.cuts, ENGRAVE: placed.marks}[operation]:
                group = SubElement(layer, "g", {"inkscape:label": placed.piece.name})
                for line in lines:
                    SubElement(group, "path", {"d": _path(line, height), **style})
    indent(svg)
    return bytes(tostring(svg, "utf-8", xml_declaration=True))


def _path(line: LineString, sheet_height: float) -> str:
    points = [f"{x:.3f},{sheet_height - y:.3f}" for x, y in shapely.get_coordinates(line).tolist()]
    return f"M {' L '.join(points[:-1])} Z" if line.is_closed else f"M {' L '.join(points)}"

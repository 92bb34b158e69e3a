"""One sheet as a DXF in millimetres."""

import io

import shapely
from ezdxf import units
from ezdxf.filemanagement import new

from ..sheets import Sheet
from . import COLOURS, CUT, ENGRAVE


def sheet_dxf(sheet: Sheet) -> bytes:
    # R2000 is the oldest version that declares its units.
    drawing = new("R2000", units=units.MM)
    space = drawing.modelspace()
    space.reset_extents((0, 0, 0), (*sheet.size, 0))
    space.reset_limits((0, 0), sheet.size)
    drawing.set_modelspace_vport(1.1 * max(sheet.size), [side / 2 for side in sheet.size])
    for operation, (_, colour) in COLOURS.items():
        drawing.layers.add(operation, color=colour)
        for number, placed in enumerate(sheet.pieces, 1):
            entities = []
            for line in {CUT: placed.cuts, ENGRAVE: placed.marks}[operation]:
                points = shapely.get_coordinates(line).round(3)[: -1 if line.is_closed else None]
                entities.append(space.add_lwpolyline([], close=line.is_closed, dxfattribs={"layer": operation}))
                # All at once: adding them one by one copies the array each time.
                entities[-1].lwpoints.set([(x, y, 0, 0, 0) for x, y in points.tolist()])
            if operation == CUT:
                drawing.groups.new(f"PIECE_{number}", placed.piece.name).set_data(entities)
    drawing.write(text := io.StringIO())
    return drawing.encode(text.getvalue())

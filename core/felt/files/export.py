"""Every file of an export."""

import json
import math
from dataclasses import asdict
from typing import Any

import shapely

from ...errors import count_of
from ...geometry.shape import Shape
from ...io.manifest import checksum
from ...jobs.progress import SILENT, Progress
from ..folder import FORMAT, PLAN, VERSION, identity
from ..plan import Cutting, FeltPlan
from .cut_sheets import sheet_dxf, sheet_pdf, sheet_svg
from .guide import guide_pdf


def files_of(shape: Shape, plan: FeltPlan, cutting: Cutting, progress: Progress = SILENT) -> dict[str, bytes]:
    """Every file of the export by name: each sheet as SVG, DXF and PDF, the guide, and plan.json."""
    files = {}
    for sheet, _ in progress.part(0, 0.7).each(cutting.sheets):
        files[f"{sheet.name}.svg"] = sheet_svg(sheet)
        files[f"{sheet.name}.dxf"] = sheet_dxf(sheet)
        files[f"{sheet.name}.pdf"] = sheet_pdf(sheet, plan.settings.paper)
    files["guide.pdf"] = guide_pdf(shape.name, plan, cutting)
    summary = {**_summary(shape, plan, cutting), "files": {file: checksum(data) for file, data in files.items()}}
    return {**files, PLAN: json.dumps(summary, indent=2).encode()}


def outcome_of(plan: FeltPlan, cutting: Cutting) -> str:
    """The export in a line: '12 layers on 2 sheets of felt and 1 of card'."""
    card = f" and {len(cutting.card)} of card" if cutting.card else ""
    return f"{count_of(len(plan.stack.outlines), 'layer')} on {count_of(len(cutting.felt), 'sheet')} of felt{card}"


def _summary(shape: Shape, plan: FeltPlan, cutting: Cutting) -> dict[str, Any]:
    stack = plan.stack
    return {
        "format": FORMAT,
        "version": VERSION,
        **identity(shape),
        "size_mm": stack.size.round(3).tolist(),
        "thickness_mm": plan.settings.thickness,
        "kerf_mm": plan.settings.kerf,
        "sheet_mm": plan.settings.sheet,
        "settings": asdict(plan.settings),
        "sheets": [f"{sheet.name}.svg" for sheet in cutting.felt],
        "card_sheets": [f"{sheet.name}.svg" for sheet in cutting.card],
        "limits": plan.zones.limits,
        "classes": [
            {
                "treatment": outcome.treatment,
                "treatable_area_mm2": round(outcome.treatable_area, 3),
                "removed_area_mm2": round(outcome.removed_area, 3),
            }
            for outcome in plan.classes
        ],
        "layers": [
            {
                "number": layer + 1,
                "z_mm": round(float(stack.heights[layer]), 3),
                "outline_area_mm2": round(outline.area, 3),
                "class_areas_mm2": shapely.area(shapely.intersection(plan.zones.regions, outline)).round(3).tolist(),
                "pieces": len(outline.geoms),
            }
            for layer, outline in enumerate(stack.outlines)
        ],
        "pieces": [
            {
                "name": placed.piece.name,
                "layer": placed.piece.layer + 1,
                "sheet": f"{sheet.name}.svg",
                "engraved": placed.piece.spot is not None,
                "turn_degrees": round(math.degrees(placed.at.angle) % 360, 4),
                "shift_mm": [round(placed.at.x, 4), round(placed.at.y, 4)],
            }
            for sheet in (*cutting.felt, *cutting.card)
            for placed in sheet.pieces
        ],
        "pins": [
            {"at_mm": [round(pin.x, 3), round(pin.y, 3)], "layers": [pin.layers[0] + 1, pin.layers[-1] + 1]}
            for pin in plan.pins
        ],
        "notes": plan.notes,
    }

"""Writing a plan's files into a folder."""

import json
from pathlib import Path
from typing import Any

from ..errors import SoftnessError, count_of
from ..files import write_atomically
from .plan import FeltPlan
from .svg import class_colours, sheet_svg

FORMAT = "softness-felt-plan"
VERSION = 1
_PLAN = "plan.json"


def export_plan(plan: FeltPlan, directory: Path) -> list[str]:
    """Replace an earlier export, but no other file. Returns what to tell the maker."""
    sheets = {f"sheet_{sheet:02}.svg": sheet_svg(plan, sheet) for sheet in range(1, plan.sheet_count + 1)}
    earlier = _earlier_export(directory)
    summary = json.dumps(_summary(plan, list(sheets)), indent=2).encode()
    write_atomically({directory / name: data for name, data in {**sheets, _PLAN: summary}.items()})
    for name in earlier - {*sheets, _PLAN}:
        (directory / name).unlink()
    written = f"{count_of(len(plan.placements), 'layer')} on {count_of(len(sheets), 'sheet')}"
    return [f"Wrote {written} to {directory}", *plan.notes()]


def _earlier_export(directory: Path) -> set[str]:
    present = {path.name for pattern in ("sheet_*.svg", _PLAN) for path in directory.glob(pattern)}
    try:
        summary = json.loads((directory / _PLAN).read_bytes())
        ours = {_PLAN, *summary["sheets"]} if summary["format"] == FORMAT else set()
    except (OSError, ValueError, KeyError, TypeError):
        ours = set()
    if foreign := present - ours:
        raise SoftnessError(
            f"{directory} already has a {min(foreign)} that Softness did not write. Choose another folder"
        )
    return present


def _summary(plan: FeltPlan, sheets: list[str]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "size_mm": [round(side, 3) for side in plan.size],
        "thickness_mm": plan.settings.thickness,
        "kerf_mm": plan.settings.kerf,
        "sheet_mm": [plan.settings.sheet_width, plan.settings.sheet_height],
        "sheets": sheets,
        "class_colours": class_colours(len(plan.zones)),
        "layers": [
            {
                "number": layer.number,
                "z_mm": round(layer.z, 3),
                "outline_area_mm2": round(layer.outline.area, 3),
                "class_areas_mm2": [round((zone & layer.outline).area, 3) for zone in plan.zones],
                "pieces": len(layer.cut.geoms),
                "sheet": plan.placements[layer.number].sheet if layer.number in plan.placements else None,
            }
            for layer in plan.layers
        ],
        "notes": plan.notes(),
    }

"""Every file of an export."""

import json

from ...errors import count_of
from ...geometry.shape import Shape
from ...io.manifest import checksum
from ...jobs.progress import SILENT, Progress
from ...parallel import at_once
from ..cutters import CUTTERS
from ..folder import PLAN
from ..plan import Cutting, FeltPlan
from .cut_sheets import sheet_dxf, sheet_pdf, sheet_svg
from .guide import guide_pdf
from .summary import summary_of


def files_of(shape: Shape, plan: FeltPlan, cutting: Cutting, progress: Progress = SILENT) -> dict[str, bytes]:
    """Every file of the export by name: each sheet as SVG, DXF and PDF, the guide, and plan.json."""
    files, guide = at_once(lambda: _sheet_files(plan, cutting, progress), lambda: guide_pdf(shape.name, plan, cutting))
    files["guide.pdf"] = guide
    summary = {**summary_of(shape, plan, cutting), "files": {file: checksum(data) for file, data in files.items()}}
    return {**files, PLAN: json.dumps(summary, indent=2).encode()}


def _sheet_files(plan: FeltPlan, cutting: Cutting, progress: Progress) -> dict[str, bytes]:
    files, settings = {}, plan.settings
    for sheet, _ in progress.each(cutting.sheets):
        files[f"{sheet.name}.svg"] = sheet_svg(sheet, CUTTERS[settings.cutter].compound)
        files[f"{sheet.name}.dxf"] = sheet_dxf(sheet)
        files[f"{sheet.name}.pdf"] = sheet_pdf(sheet, settings.paper, settings.cutter == "scissors")
    return files


def outcome_of(plan: FeltPlan, cutting: Cutting) -> str:
    """The export in a line: '12 layers on 2 sheets of felt and 1 of card'."""
    others = {"cover": cutting.cover, "card": cutting.card + cutting.support, "foam": cutting.foam}
    counts = [f"{count_of(len(cutting.felt), 'sheet')} of felt"]
    counts += [f"{len(sheets)} of {material}" for material, sheets in others.items() if sheets]
    listed = " and ".join(filter(None, [", ".join(counts[:-1]), counts[-1]]))
    return f"{count_of(len(plan.stack.outlines), 'layer')} on {listed}"

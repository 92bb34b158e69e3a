"""The assembly guide: feel, materials, a picture of each step, and where each piece lies on its sheet."""

import io
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from xml.sax.saxutils import escape

import numpy as np
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.units import mm
from reportlab.platypus import (
    CondPageBreak,
    Flowable,
    KeepTogether,
    ListFlowable,
    PageBreak,
    Paragraph,
    SimpleDocTemplate,
    Table,
)

from ...errors import count_of
from ...maps.display import class_colours
from ..assembly import Step
from ..coupon import GAUGE_STRIPS, RULER
from ..cutters import CUTTERS
from ..feel.calibration import GRAMS
from ..feel.pressing import FINGERTIP
from ..pieces import MIRRORED
from ..plan import Cutting, FeltPlan
from ..settings import FELT, PAPERS, TREATMENTS
from ..stack import Support
from .pictures import bounds_of, classes_picture, feel_pictures, sheet_pictures, stack_picture, step_picture
from .summary import materials_of

_STYLES = getSampleStyleSheet()
_BORDER, _WIDTH = 14 * mm, 176 * mm
_CROWDED = 12  # pieces in a step, beyond which its picture gets the page's width


def guide_pdf(name: str, plan: FeltPlan, cutting: Cutting) -> bytes:
    """The PDF that shows how to cut and assemble the plan's pieces."""
    size = " x ".join(f"{side:.0f}" for side in plan.stack.size)
    pair = ", and its mirror image" if plan.settings.mirrored_pair else ""
    half = _WIDTH / 2 - 6 * mm, 62 * mm
    # PDF's own fonts have Latin letters only. Any name shows in the viewer's title.
    is_latin = name.encode("cp1252", "ignore").decode("cp1252") == name
    story = [
        _text(name if is_latin else "Assembly guide", "Title"),
        _text(f"{size} mm, in {count_of(len(plan.stack.outlines), 'layer')}{pair}."),
        Table(
            [[stack_picture(plan, half), classes_picture(plan, half)]], style=[("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
        ),
        _classes(plan),
        *_feel(plan),
        *_section("Materials", _materials(plan, cutting), "bullet"),
        *_section("Good to know", plan.notes, "bullet"),
        *_section("Before you start", _preparation(plan), "1"),
        *_steps(plan, cutting),
        PageBreak(),
        _text("Placement map", "Heading1"),
        _text("Where each piece lies on its sheet. Pieces that carry no number are found here."),
    ]
    for sheet in (*cutting.flat, *cutting.support):
        for number, picture in enumerate(sheet_pictures(sheet, (_WIDTH, 108 * mm))):
            title = f"{sheet.name}, frame {number}" if number else "{}: {:g} x {:g} mm".format(sheet.name, *sheet.size)
            story.append(KeepTogether([_text(title, "Heading3"), picture]))
    page = [side * mm for side in PAPERS[plan.settings.paper]]
    borders = {f"{side}Margin": _BORDER for side in ("left", "right", "top", "bottom")}
    file = io.BytesIO()
    SimpleDocTemplate(file, pagesize=page, title=name, author="", invariant=True, **borders).build(story)
    return file.getvalue()


def _text(words: str, style: str = "BodyText") -> Paragraph:
    return Paragraph(escape(words), _STYLES[style])


def _section(title: str, items: list[str], bullet: str) -> list[Flowable]:
    listed = ListFlowable([_text(f"{item}.") for item in items], bulletType=bullet, bulletFontSize=9)
    return [CondPageBreak(35 * mm), _text(title, "Heading2"), listed] if items else []


def _feel(plan: FeltPlan) -> list[Flowable]:
    room, agreement = (_WIDTH / 2 - 6 * mm, 55 * mm), plan.feel.agreement
    captions = [_text("The map, from above", "Italic"), _text("How it should feel", "Italic")]
    words = (
        "Dark blue is rigid and dark red a pillow. X runs to the right and Y upwards, from the lower left corner. The"
        " feel is a calculation: no felt has been cut and pressed to check it."
    )
    if agreement is not None:
        words += (
            f" It says that {agreement:.0%} of the pairs of places that differ on the map will feel that way round."
        )
    words += "" if plan.settings.sank else " It assumes ordinary materials, until you press the coupon."
    return [KeepTogether([_text("Feel", "Heading2"), Table([feel_pictures(plan, room), captions]), _text(words)])]


def _classes(plan: FeltPlan) -> Table:
    """Those that the shape has."""
    rows, swatches, colours = list[list[object]](), [], class_colours(len(plan.classes))
    for number, (outcome, chosen) in enumerate(zip(plan.classes, plan.settings.class_treatments, strict=True)):
        if not outcome.treatable_area and number not in plan.zones.classes[plan.zones.grid.on_shape]:
            continue
        end = {0: " (hardest)", len(plan.classes) - 1: " (softest)"}.get(number, "")
        words = "; ".join(TREATMENTS[each] for each in (outcome.kinds or ["felt"] if chosen == "auto" else [chosen]))
        words += ": none in this stack" * (chosen not in ("auto", "felt") and not outcome.removed_area)
        swatches.append(("BACKGROUND", (0, len(rows)), (0, len(rows)), colours[number]))
        rows.append(["", f"Class {number + 1}{end}", _text(words.capitalize())])
    return Table(rows or [[""] * 3], [8 * mm, 35 * mm, _WIDTH - 43 * mm], style=swatches)


def _materials(plan: FeltPlan, cutting: Cutting) -> list[str]:
    settings, supports = plan.settings, plan.stack.supports
    items = [
        f"{each['material'].title()}, {each['thickness_mm']:g} mm thick: {count_of(each['sheets'], 'sheet')} of"
        " {:g} x {:g} mm,".format(*each["sheet_mm"])
        + f" for {count_of(each['pieces'], 'piece')} and {each['cut_length_mm'] / 1000:.1f} m of cuts."
        + " {} x {} mm of the last is used".format(*each["used_of_last_mm"])
        for each in materials_of(plan, cutting)
    ]
    dowels = defaultdict[str, list[str]](list)
    for each in (each for each in supports if each.material == "dowel"):
        dowels[_dowel(each, plan)] += [each.name, each.name + MIRRORED][: 1 + settings.mirrored_pair]
    items += [f"{words}: {', '.join(names)}" for words, names in sorted(dowels.items())]
    if plan.pins:
        at_once = max(Counter(layer for pin in plan.pins for layer in pin.layers).values())
        longest = max(len(pin.layers) for pin in plan.pins) * settings.thickness + 10
        items.append(f"{count_of(at_once, 'pin')} or dowels, {settings.pin:g} mm across and {longest:.0f} mm long")
    return [*items, f"Fabric glue{', hot glue for the supports' * bool(supports)}, and offcuts for the coupon"]


def _dowel(dowel: Support, plan: FeltPlan) -> str:
    (span,) = np.diff(dowel.ends(plan.stack.thickness), axis=0)
    slant = math.degrees(math.atan2(math.hypot(*span[:2]), span[2]))
    slanted = f", with its ends {slant:.0f} degrees off square" * (slant > 4 and len(dowel.sockets) < 2)
    return f"Dowel, {dowel.width:g} mm across and {np.linalg.norm(span):.0f} mm long{slanted}"


def _preparation(plan: FeltPlan) -> list[str]:
    settings, stacks = plan.settings, (FELT, *plan.treated.fillings)
    kinds = [each.name + f" ({each.kind} that take {each.share:.0%})" * bool(each.share) for each in stacks]
    gauge = (
        f". Push the {GAUGE_STRIPS} strips marked K together side by side along it: what they fall short of {RULER:g}"
        f" mm, divided by {GAUGE_STRIPS}, is your kerf. These files allow for {settings.kerf:g} mm, so export again if"
        " yours differs"
    )
    steps = [
        f"Cut the coupon first. Its ruler should measure {RULER:g} mm from first mark to last"
        + gauge * (settings.cutter != "scissors"),
        f"The coupon also has a stack of each kind that is in this job: {', '.join(kinds)}. Pile the patches of one"
        f" name between the two covers, with any inserts, and slots crossed. Stand {GRAMS} g on a rod"
        f" {2 * FINGERTIP:g} mm across in the middle, and measure how far it sinks. Type each name and its millimetres"
        " into Sank, as in FELT 1.6, with commas between them, and export again",
        CUTTERS[settings.cutter].how,
        "Keep every piece the same side up as it was cut, and leave small ones in the sheet until you need them."
        " Piece 7-2 is the second of layer 7"
        + (f", and 7-2{MIRRORED} is its mirror image" if settings.mirrored_pair else ""),
        "Follow the steps in order. A piece just covers the line that is engraved for it. Keep glue out of holes and"
        " slots, where it would stiffen them"
        + ", and off the pins, whose holes have a ring around them"
        * bool(plan.pins),
    ]
    if any(piece.beneath for piece in plan.felt):
        steps.append(
            "Dashes on a piece show what goes under it, and so do the green lines in its sheet's PDF, printed at 100%."
            " Before you glue that piece, prick through them and mark its underside"
        )
    return steps


def _steps(plan: FeltPlan, cutting: Cutting) -> list[Flowable]:
    sheets = {placed.piece.name: sheet.name for sheet in (*cutting.flat, *cutting.support) for placed in sheet.pieces}
    bounds = bounds_of(list(plan.stack.outlines))
    columns, height = (3, 80 * mm) if bounds[3] - bounds[1] > 1.4 * (bounds[2] - bounds[0]) else (2, 50 * mm)
    rows: list[list[list[Flowable] | str]] = []
    style: list[tuple[object, ...]] = [("VALIGN", (0, 0), (-1, -1), "TOP")]
    for number, step in enumerate(plan.steps, 1):
        is_crowded = len(step.pieces) + len(step.supports) > _CROWDED
        room = (_WIDTH - 5 * mm, 100 * mm) if is_crowded else (_WIDTH / columns - 5 * mm, height)
        cell = [
            _text(f"Step {number}", "Heading3"),
            _text(instruction(step, plan.steps[number - 2] if number > 1 else None, sheets)),
            step_picture(step, plan.steps[: number - 1], room),
        ]
        if is_crowded:
            style.append(("SPAN", (0, len(rows)), (-1, len(rows))))
            rows.append([cell, *[""] * (columns - 1)])
            continue
        if not rows or len(rows[-1]) == columns:
            rows.append([])
        rows[-1].append(cell)
    words = (
        "Each picture shows the work as it lies before you. Grey is what you glue to, brown is card or dowel, and green"
        " is foam. A piece for the underside goes on with its engraved face against the work."
    )
    if plan.bases:
        words += f" Last, glue it to Base ({sheets['Base']}), where that is marked."
    if plan.settings.mirrored_pair:
        words += f" Then do it all again, mirrored, with the pieces whose names end in {MIRRORED}."
    table = Table([row + [""] * (columns - len(row)) for row in rows], [_WIDTH / columns] * columns, style=style)
    return [PageBreak(), _text("Steps", "Heading1"), _text(words), table]


def instruction(step: Step, before: Step | None, sheets: Mapping[str, str]) -> str:
    """One step in words. `sheets` has where each piece is cut from, by name."""
    glue = {"table": "Lay {} on the table", "top": "Glue {} on top", "underside": "Glue {} to the underside"}[step.side]
    is_turned = before and step.side != "table" and (before.side == "underside") != (step.side == "underside")
    inserts = [each.name for each in step.inserts]
    sentences = [
        is_turned and "Turn it over, left to right",
        *(
            f"Glue the {each.plies} plies of {each.name} together"
            for each in step.supports[:_CROWDED]
            if each.plies > 1
        ),
        step.pins_in and f"Push {count_of(len(step.pins_in), 'pin')} into the holes marked red",
        glue.format(_listed(step.glued, sheets)),
        inserts and f"Glue {_listed(inserts, sheets)} into the pocket{'s' * (len({*inserts}) > 1)}",
        step.pins_out and f"Pull the {count_of(len(step.pins_out), 'pin')} marked with a cross",
    ]
    return " ".join(f"{each}." for each in sentences if each)


def _listed(names: list[str], sheets: Mapping[str, str]) -> str:
    """Each with how many of it there are, and after each run of them the sheet that they are on."""
    by_sheet = defaultdict(list)
    for name, count in Counter(names).items():
        by_sheet[sheets.get(name, "dowel")].append(f"{name} x {count}" if count > 1 else name)
    if len({*names}) > _CROWDED:
        return f"the {len(names)} pieces in the picture ({', '.join(sorted(by_sheet))})"
    return " and ".join(f"{', '.join(own)} ({sheet})" for sheet, own in by_sheet.items())

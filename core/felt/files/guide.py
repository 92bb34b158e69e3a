"""The assembly guide: materials, steps, a picture of each layer, and where each piece lies on its sheet."""

import io
from collections import Counter, defaultdict
from xml.sax.saxutils import escape

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.units import mm
from reportlab.platypus import Flowable, KeepTogether, ListFlowable, PageBreak, Paragraph, SimpleDocTemplate, Table

from ...errors import count_of
from ...maps.display import class_colours
from ..coupon import GAUGE_STRIPS, RULER
from ..pieces import MIRRORED, Piece
from ..plan import Cutting, FeltPlan
from ..settings import PAPERS, TREATMENTS
from ..sheets import Sheet
from .cut_sheets import OVERLAP
from .pictures import bounds_of, classes_picture, layer_picture, sheet_pictures, stack_picture

_STYLES = getSampleStyleSheet()
_BORDER, _WIDTH = 14 * mm, 176 * mm
_CROWDED = 12  # pieces in a layer, beyond which its picture gets the page's width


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
        *_section("Materials", _materials(plan, cutting), "bullet"),
        *_section("Good to know", plan.notes, "bullet"),
        *_section("Steps", _steps(plan), "1"),
        *_layers(plan, cutting, mirrored=False),
        *_layers(plan, cutting, mirrored=True),
        PageBreak(),
        _text("Placement map", "Heading1"),
        _text("Where each piece lies on its sheet. Pieces that carry no number are found here."),
    ]
    for sheet in (*cutting.felt, *cutting.card):
        for number, picture in enumerate(sheet_pictures(sheet, (_WIDTH, 108 * mm))):
            title = f"{sheet.name}, frame {number}" if number else sheet.name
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
    return [_text(title, "Heading2"), listed] if items else []


def _classes(plan: FeltPlan) -> Table:
    rows = []
    for number, outcome in enumerate(plan.classes, 1):
        end = {1: " (hardest)", len(plan.classes): " (softest)"}.get(number, "")
        detail = "" if outcome.treatment == "felt" or outcome.removed_area else ": none in this stack"
        if outcome.pattern and outcome.removed_area:
            share = outcome.removed_area / outcome.treatable_area
            detail = f": {outcome.pattern.width:.1f} mm wide, taking {share:.0%} of the felt there"
        rows.append(["", f"Class {number}{end}", TREATMENTS[outcome.treatment] + detail])
    swatches = [("BACKGROUND", (0, row), (0, row), colour) for row, colour in enumerate(class_colours(len(rows)))]
    return Table(rows, [8 * mm, 35 * mm, _WIDTH - 43 * mm], style=swatches)


def _materials(plan: FeltPlan, cutting: Cutting) -> list[str]:
    settings = plan.settings

    def of(sheets: list[Sheet], thickness: float) -> str:
        pieces, (width, height), used = sum(len(each.pieces) for each in sheets), sheets[0].size, sheets[-1].used
        return (
            f"{sheets[0].material.title()}, {thickness:g} mm thick: {count_of(len(sheets), 'sheet')} of {width:g} x"
            f" {height:g} mm, for {count_of(pieces, 'piece')}. {used[0]:.0f} x {used[1]:.0f} mm of the last is used"
        )

    items = [of(cutting.felt, settings.thickness)]
    if cutting.card:
        items.append(of(cutting.card, settings.card_thickness))
    if plan.pins:
        at_once = max(Counter(layer for pin in plan.pins for layer in pin.layers).values())
        longest = max(len(pin.layers) for pin in plan.pins) * settings.thickness + 10
        items.append(f"{count_of(at_once, 'pin')} or dowels, {settings.pin:g} mm across and {longest:.0f} mm long")
    return [*items, "Fabric glue, and an offcut of felt for the coupon"]


def _steps(plan: FeltPlan) -> list[str]:
    steps = [
        f"Cut the coupon first. Its ruler should measure {RULER:g} mm from first mark to last. Push the"
        f" {GAUGE_STRIPS} strips marked K together side by side along it: what they fall short of {RULER:g} mm,"
        f" divided by {GAUGE_STRIPS}, is your kerf. These files allow for {plan.settings.kerf:g} mm; if yours differs,"
        " export again. Press each patch between the two covers to feel its treatment",
        "Cut the sheets: engrave the blue lines lightly, then cut the red. With scissors, print each sheet's PDF at"
        f" 100%, overlap the pages by {OVERLAP:g} mm so that the crosses meet, and pin them to the felt",
        "Keep every piece the same side up as it was cut, and leave small ones in the sheet until you need them."
        " Piece 7-2 is the second of layer 7"
        + (f", and 7-2{MIRRORED} is its mirror image" if plan.settings.mirrored_pair else ""),
        "Glue the layers from the bottom up, each just covering the line engraved on the one below. Keep glue out of"
        " holes and slots, where it would stiffen them",
    ]
    if plan.pins:
        steps.append(
            "Thread the layers on pins through the holes that have a ring engraved around them."
            " Pull each pin before a layer covers it"
        )
    if plan.cards:
        steps.append(f"Lay {count_of(plan.settings.cards_in_a_pocket, 'card')} in each pocket before a layer covers it")
    return steps


def _layers(plan: FeltPlan, cutting: Cutting, mirrored: bool) -> list[Flowable]:
    felt: dict[int, list[Piece]] = defaultdict(list)
    cards: dict[int, list[Piece]] = defaultdict(list)
    for by_layer, pieces in ((felt, plan.felt), (cards, plan.cards)):
        for piece in (piece for piece in pieces if piece.is_mirrored == mirrored):
            by_layer[piece.layer].append(piece)
    if not felt:
        return []
    bounds = bounds_of([piece for pieces in felt.values() for piece in pieces])
    sheets: dict[Piece, set[str]] = defaultdict(set)
    for sheet in (*cutting.felt, *cutting.card):
        for placed in sheet.pieces:
            sheets[placed.piece].add(sheet.name)

    def cell(layer: int, room: tuple[float, float]) -> list[Flowable]:
        names = sorted({name for piece in (*felt[layer], *cards[layer]) for name in sheets[piece]})
        words = f"{count_of(len(felt[layer]), 'piece')}, from {', '.join(names)}." if names else "Nothing to cut."
        if ending := sum(pin.layers[-1] == layer for pin in plan.pins):
            verb = "goes" if ending == 1 else "go"
            words += f" Then pull the {count_of(ending, 'pin')} that {verb} no further."
        picture = layer_picture(felt[layer], cards[layer], felt[layer - 1], bounds, room)
        return [_text(f"Layer {layer + 1}{MIRRORED * mirrored}", "Heading3"), _text(words), picture]

    columns, height = (3, 92 * mm) if bounds[3] - bounds[1] > 1.4 * (bounds[2] - bounds[0]) else (2, 54 * mm)
    rows: list[list[list[Flowable] | str]] = []
    style: list[tuple[object, ...]] = [("VALIGN", (0, 0), (-1, -1), "TOP")]
    for layer in range(len(plan.stack.outlines)):
        if len(felt[layer]) > _CROWDED:
            style.append(("SPAN", (0, len(rows)), (-1, len(rows))))
            rows.append([cell(layer, (_WIDTH - 5 * mm, 100 * mm)), *[""] * (columns - 1)])
            continue
        if not rows or len(rows[-1]) == columns:
            rows.append([])
        rows[-1].append(cell(layer, (_WIDTH / columns - 5 * mm, height)))
    return [
        PageBreak(),
        _text("The mirror image's layers" if mirrored else "Layers", "Heading1"),
        _text("Seen from above. Grey is the layer below, brown is card, and blue is where the next layer goes."),
        Table([row + [""] * (columns - len(row)) for row in rows], [_WIDTH / columns] * columns, style=style),
    ]

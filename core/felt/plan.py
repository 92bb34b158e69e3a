"""The felt plan: every piece, and what was done to it."""

from dataclasses import dataclass

import shapely

from ..jobs.progress import SILENT, Progress
from .advice import on_loose_pieces, on_pins, on_treatments
from .coupon import coupon_sheets
from .grid import Dabs
from .nesting import check_fit
from .pieces import Piece, blank_pieces, card_pieces, finished_pieces, room_left
from .pins import Pin, place_pins
from .probing import ProbedShape
from .settings import FeltSettings
from .sheets import Sheet, on_sheets, with_kerf
from .stack import Stack
from .treatments import ClassOutcome, treat, treatable
from .zones import Zones, zones_of


@dataclass(frozen=True, eq=False)
class FeltPlan:
    settings: FeltSettings
    stack: Stack
    zones: Zones
    classes: list[ClassOutcome]
    pins: list[Pin]
    felt: list[Piece]
    cards: list[Piece]
    notes: list[str]  # what the maker might otherwise miss


@dataclass(frozen=True, eq=False)
class Cutting:
    """A plan's pieces, laid out on sheets."""

    felt: list[Sheet]
    card: list[Sheet]
    coupon: list[Sheet]

    @property
    def sheets(self) -> list[Sheet]:
        return [*self.felt, *self.card, *self.coupon]


def check_sheets(stack: Stack, settings: FeltSettings) -> None:
    """Refuse a model that is metres long by mistake before the slow steps."""
    outlines = [with_kerf(piece, settings.kerf) for piece in shapely.get_parts(stack.outlines)]
    check_fit(outlines * (1 + settings.mirrored_pair), settings.sheet, settings.gap, stack.length, "felt")


def plan_felt(stack: Stack, probed: ProbedShape, dabs: Dabs, settings: FeltSettings) -> FeltPlan:
    """From a stack and its softness to finished pieces: zones, pins, treatments and cards, with notes for the maker."""
    zones = zones_of(probed, dabs, stack, settings)
    rooms, pins = treatable(stack, zones, settings), place_pins(stack, settings)
    blanks = blank_pieces(stack, pins, rooms, settings)
    treated = treat(room_left(rooms, blanks, settings), zones, settings)
    felt = finished_pieces(blanks, treated.cutouts, stack, settings.bridge)
    cards = card_pieces(treated.pockets, settings)
    if settings.mirrored_pair:
        felt, cards = (pieces + [piece.mirror_image() for piece in pieces] for pieces in (felt, cards))
    notes = [*stack.notes, *on_loose_pieces(stack), *on_treatments(treated, zones, stack, settings)]
    notes += on_pins(pins, stack, settings)
    return FeltPlan(settings, stack, zones, treated.classes, pins, felt, cards, notes)


def lay_out(plan: FeltPlan, progress: Progress = SILENT) -> Cutting:
    """Nest the plan's felt and card on sheets, and add the coupon."""
    settings = plan.settings
    spacing = settings.gap, settings.kerf, plan.stack.length
    card = on_sheets(plan.cards, "card", "card", settings.card_sheet or settings.sheet, *spacing, progress.part(0, 0.2))
    felt = on_sheets(plan.felt, "sheet", "felt", settings.sheet, *spacing, progress.part(0.2, 1))
    return Cutting(felt, card, coupon_sheets(plan.classes, settings))

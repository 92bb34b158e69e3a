"""The felt plan: every piece, and what was done to it."""

from dataclasses import dataclass

import shapely

from ..jobs.progress import SILENT, Progress
from ..parallel import in_parallel
from .advice import on_feel, on_loose_parts, on_orders, on_pins, on_pockets
from .assembly import Step, steps_of
from .coupon import coupon_sheets
from .covers import with_covers
from .crumbs import without_crumbs
from .feel.calibration import stiffness_of
from .feel.design import designed
from .feel.prediction import Feel
from .feel.volume import Volume
from .grid import Dabs
from .joints import with_joints
from .nesting import check_area, fits
from .pieces import Piece, blank_pieces, cover_pieces, finished_pieces, insert_pieces, room_left, support_pieces
from .pins import Pin, place_pins
from .probing import ProbedShape
from .settings import FeltSettings
from .sheets import Sheet, on_sheets
from .stack import Stack
from .standing import why_it_falls
from .supports import with_sockets, with_supports
from .thickening import thickened
from .treatments import Treated, treat, treatable
from .zones import ClassOutcome, Zones, classes_at, is_ordered, orders_in, outcomes_of, wanted_softness, zones_of


@dataclass(frozen=True, eq=False)
class FeltPlan:
    settings: FeltSettings
    stack: Stack
    zones: Zones
    treated: Treated
    classes: list[ClassOutcome]
    volume: Volume
    feel: Feel
    pins: list[Pin]
    # With their mirror images, for a pair.
    felt: list[Piece]
    covers: list[Piece]
    inserts: list[Piece]
    steps: list[Step]
    stands: bool
    bases: list[Piece]  # of card, if it does not stand and a sheet holds one
    notes: list[str]  # what the maker might otherwise miss

    @property
    def pieces(self) -> list[Piece]:
        return [*self.felt, *self.covers, *self.inserts]


@dataclass(frozen=True, eq=False)
class Cutting:
    """A plan's pieces, laid out on sheets."""

    felt: list[Sheet]
    cover: list[Sheet]
    card: list[Sheet]
    foam: list[Sheet]
    support: list[Sheet]
    coupon: list[Sheet]

    @property
    def flat(self) -> list[Sheet]:
        """Those of the pieces that lie flat in the stack."""
        return [*self.felt, *self.cover, *self.card, *self.foam]

    @property
    def sheets(self) -> list[Sheet]:
        return [*self.flat, *self.support, *self.coupon]


def check_sheets(stack: Stack, settings: FeltSettings) -> None:
    """Refuse a model that is metres long by mistake before the slow steps."""
    area = shapely.area(stack.outlines).sum() * (1 + settings.mirrored_pair)
    check_area(area, settings.sheet_of("felt"), settings.gap, "felt")


def plan_felt(stack: Stack, probed: ProbedShape, dabs: Dabs, settings: FeltSettings) -> FeltPlan:
    """From a stack and its softness to finished pieces, the order to glue them in, and notes for the maker."""
    zones, stiffness = zones_of(probed.grid, dabs, settings), stiffness_of(settings)
    wanted = wanted_softness(probed, zones, settings)
    stack = thickened(stack, probed, wanted, ~is_ordered(probed, zones, settings), settings)
    stack = without_crumbs(with_supports(stack, probed, wanted, settings), settings)
    stack = with_sockets(with_joints(with_covers(stack, settings), settings), settings)

    rooms = treatable(stack, settings)
    volume = Volume.of(stack, rooms, probed, wanted, stiffness, settings)
    classes, ordered, orders = orders_in(volume, classes_at(probed, zones)[volume.spots.probed], zones, settings)
    design = designed(volume, ordered, orders, stiffness, settings)

    spared = in_parallel(volume.voxels.region, design.slender_cores(volume))
    pins = place_pins(stack, spared, settings)
    blanks = blank_pieces(stack, pins, rooms, spared, settings)
    rooms = room_left(rooms, blanks, settings)
    treated = treat(rooms, volume, design, settings)
    sinking = volume.sinking(treated.moduli(volume, stiffness, settings), stiffness)
    feel, outcomes = Feel(volume.spots, sinking, design.scale), outcomes_of(treated, volume, classes, rooms, settings)

    felt, covers = finished_pieces(blanks, treated, stack, settings.bridge), cover_pieces(stack, settings)
    by_pocket = insert_pieces(treated.pockets, settings)
    inserts = [piece for each in by_pocket for piece in each]
    steps = steps_of(stack, felt, covers, list(zip(treated.pockets, by_pocket, strict=True)), pins)
    falls = why_it_falls(stack, [*felt, *covers, *inserts])
    notes = [*stack.notes, *on_loose_parts(steps), *([falls.note] if falls else [])]
    bases = (
        [falls.base]
        if falls and fits(falls.base.outline, settings.sheet_of("card"), settings.gap + settings.kerf)
        else []
    )
    notes += [*on_orders(outcomes, treated, zones, feel, stack, settings), *on_feel(feel, stack, settings)]
    notes += [*on_pockets(treated, settings), *on_pins(pins, stack, settings)]
    if settings.mirrored_pair:
        for each in felt, covers, inserts, bases:
            each += [piece.mirror_image() for piece in each]
    return FeltPlan(
        settings,
        stack,
        zones,
        treated,
        outcomes,
        volume,
        feel,
        pins,
        felt,
        covers,
        inserts,
        steps,
        not falls,
        bases,
        notes,
    )


def lay_out(plan: FeltPlan, progress: Progress = SILENT) -> Cutting:
    """Nest each material's pieces on its sheets, and add the coupon."""
    settings = plan.settings
    by_stem = {
        "sheet": plan.felt,
        "cover": plan.covers,
        **{material: [each for each in plan.inserts if each.material == material] for material in ("card", "foam")},
        "support": support_pieces(plan.stack, settings) + plan.bases,
    }
    felt, cover, card, foam, support = (
        on_sheets(pieces, stem, settings.sheet_of(pieces[0].material), settings.gap, settings.kerf, step)
        if pieces
        else []
        for (stem, pieces), step in progress.each(list(by_stem.items()))
    )
    return Cutting(felt, cover, card, foam, support, coupon_sheets(plan.treated, settings))

"""A test cut: a ruler, a kerf gauge, and a patch of each treatment to press between two covers."""

import numpy as np
import shapely
from shapely import LineString, MultiPolygon

from .marks import NameSpot, strokes_of
from .pieces import Piece
from .settings import FeltSettings
from .sheets import Sheet, on_sheets
from .treatments import ClassOutcome, card_for

RULER, GAUGE_STRIPS = 100.0, 10
_PATCH, _NAME_STRIP = 40.0, 8.0
_SMALLEST_SHEET, _USUAL_SHEET = (130.0, 80.0), (190.0, 190.0)


def coupon_sheets(classes: list[ClassOutcome], settings: FeltSettings) -> list[Sheet]:
    """The test cut for these classes, on small sheets of felt and of card."""
    felt, cards = [_ruler(), *_gauge(settings.kerf)], []
    edge = min(max(settings.bridge, 4), 10)
    room = shapely.box(edge, _NAME_STRIP, _PATCH - edge, _PATCH + _NAME_STRIP - edge)
    blank, spot = shapely.box(0, 0, _PATCH, _PATCH + _NAME_STRIP), NameSpot(np.array([_PATCH, _NAME_STRIP]) / 2, 3, 0)
    for number, outcome in enumerate(classes, 1):
        name = f"{number} {outcome.treatment}"
        if outcome.pattern:
            felt.append(Piece(name, blank, cutouts=outcome.pattern.cut(MultiPolygon([room]), 0), spot=spot))
        elif outcome.treatment == "card":
            felt += [Piece(name, blank, cutouts=[room], spot=spot)] * settings.pocket_layers
            cards += [Piece(name, card) for card in card_for(room)] * settings.cards_in_a_pocket
        else:
            felt.append(Piece(name, blank, spot=spot))
    felt += [Piece("cover", blank, spot=spot)] * 2

    size = tuple(np.clip(sorted(settings.sheet, reverse=True), _SMALLEST_SHEET, _USUAL_SHEET).tolist())
    return [
        sheet
        for pieces, stem, material in ((felt, "coupon", "felt"), (cards, "coupon_card", "card"))
        for sheet in on_sheets(pieces, stem, material, size, 3, settings.kerf, 0)
    ]


def _ruler() -> Piece:
    ticks = [LineString([(x, 1), (x, 3 + 1.5 * (x % 5 == 0) + 1.5 * (x % 10 == 0))]) for x in range(int(RULER) + 1)]
    figures = [line for x in range(0, int(RULER) + 1, 10) for line in strokes_of(str(x), np.array([x, 9]), 3)]
    outline = shapely.box(-5, 0, RULER + 5, 20)
    return Piece("ruler mm", outline, guides=[*ticks, *figures], spot=NameSpot(np.array([RULER / 2, 15.5]), 3, 0))


def _gauge(kerf: float) -> list[Piece]:
    """Strips whose paths are a tenth of the ruler wide, whatever kerf is set: each comes out one real kerf narrower."""
    strip = shapely.box(0, 0, RULER / GAUGE_STRIPS - kerf, 20)
    return [Piece("K", strip, spot=NameSpot(np.array(strip.centroid.coords[0]), 3, 0))] * GAUGE_STRIPS

"""What every felt plan promises, checked from its finished pieces alone. Each function lists the broken promises."""

from collections import Counter

import numpy as np
import shapely
from shapely import Geometry

from softness.core.felt.plan import Cutting, FeltPlan
from softness.core.felt.treatments import FEWEST_TO_COUNT

SLACK = 0.03  # mm, for curves drawn as polygons


def broken_by_plan(plan: FeltPlan) -> list[str]:
    settings, broken = plan.settings, []
    pieces = [piece for piece in plan.felt if not piece.is_mirrored]
    layers = [
        shapely.union_all([piece.outline for piece in pieces if piece.layer == layer])
        for layer in range(-1, len(plan.stack.outlines) + 1)
    ]
    for piece in pieces:
        below, own, above = layers[piece.layer : piece.layer + 3]
        pins = [pin.hole(settings.pin) for pin in plan.pins if piece.layer in pin.layers]
        treatments = [each for each in piece.cutouts if not any(each.equals_exact(pin, 1e-9) for pin in pins)]
        covered = treatments if settings.alignment == "through" else piece.cutouts
        finished = piece.finished
        checks = {
            "is not one piece": finished.is_valid and not any(each.interiors for each in piece.cutouts),
            "has a thin bridge": _least_gap([*piece.cutouts, piece.outline.boundary]) >= settings.bridge - SLACK,
            "has a sliver in a pocket": all(_is_stout_around(each, settings.bridge) for each in treatments),
            "shows a cutout": _all_in(covered, (below & above).buffer(SLACK - settings.margin) & own),
            "shows a mark": _all_in(piece.marks, above.buffer(SLACK)),
            "has a mark off its felt": _all_in(piece.marks, finished),
        }
        broken += [f"{piece.name} {fault}" for fault, passed in checks.items() if not passed]
    for pin in plan.pins:
        hole = pin.hole(settings.pin)
        drilled = {piece.layer for piece in pieces for each in piece.cutouts if each.equals_exact(hole, 1e-9)}
        broken += [f"{pin} joins nothing"] * (len(pin.layers) < 2 or not drilled >= set(pin.layers))
    for card in (card for card in plan.cards if not card.is_mirrored):
        for layer in range(card.layer, card.layer + settings.pocket_layers):
            pockets = (each for piece in pieces if piece.layer == layer for each in piece.cutouts)
            broken += [f"{card.name} has no pocket"] * (not any(each.contains(card.outline) for each in pockets))
    shares = [
        each.removed_area / each.treatable_area
        for each in plan.classes
        if each.pattern and each.removed_area and each.treatable_area >= FEWEST_TO_COUNT * each.pattern.area_each
    ]
    return broken + ["a harder class loses more felt"] * (shares != sorted(shares))


def broken_by_sheets(plan: FeltPlan, cutting: Cutting) -> list[str]:
    placed = Counter(each.piece for sheet in (*cutting.felt, *cutting.card) for each in sheet.pieces)
    broken = ["a piece is missing or doubled"] * (placed != Counter([*plan.felt, *plan.cards]))
    for sheet in (*cutting.felt, *cutting.card):
        outlines, gap = [each.outline for each in sheet.pieces], plan.settings.gap - 1e-3
        checks = {
            "has pieces too close": _least_gap(outlines) >= gap,
            "has an overlap": shapely.union_all(outlines).area > shapely.area(outlines).sum() - 0.01,
            "has an overhang": _all_in(outlines, shapely.box(0, 0, *sheet.size).buffer(-gap)),
            "has a flipped piece": all(
                each.at.apply(each.piece.outline).exterior.is_ccw == each.piece.outline.exterior.is_ccw
                for each in sheet.pieces
            ),
        }
        broken += [f"{sheet.name} {fault}" for fault, passed in checks.items() if not passed]
    return broken


def _least_gap(geometries: list[Geometry]) -> float:
    first, second = shapely.STRtree(geometries).query(geometries, "dwithin", 10)
    items = np.array(geometries)
    return float(shapely.distance(items[first[first < second]], items[second[first < second]]).min(initial=np.inf))


def _all_in(geometries: list[Geometry], region: Geometry) -> bool:
    shapely.prepare(region)
    return bool(shapely.covers(region, geometries).all())


def _is_stout_around(cutout: Geometry, bridge: float) -> bool:
    """No felt that reaches into the cutout is narrower than a bridge."""
    if cutout.convex_hull.area < cutout.area + 1e-6:
        return True
    return bool(cutout.buffer(0.15 * bridge).covers(cutout.buffer(0.45 * bridge).buffer(-0.45 * bridge)))

"""What every felt plan promises, checked from its finished pieces alone. Each function lists the broken promises."""

from collections import Counter

import numpy as np
import shapely
from shapely import Geometry

from softness.core.felt.pieces import Piece
from softness.core.felt.pins import Pin
from softness.core.felt.plan import Cutting, FeltPlan

SLACK = 0.03  # mm, for curves drawn as polygons


def broken_by_plan(plan: FeltPlan) -> list[str]:
    own = [piece for piece in plan.pieces if not piece.is_mirrored]
    broken = [f"{piece.name} is a crumb" for piece in own if piece.finished.area < 20]
    broken += [f"{each.name} has cuts that touch" for each in own if _least_gap(shapely.get_rings(each.finished)) < 0.3]
    return broken + _broken_by_felt(plan) + _shared_space(plan, own) + broken_by_steps(plan)


def _broken_by_felt(plan: FeltPlan) -> list[str]:
    settings, broken = plan.settings, []
    pieces = [piece for piece in plan.felt if not piece.is_mirrored]
    layers = [
        shapely.union_all([piece.outline for piece in pieces if piece.layer == layer])
        for layer in range(-1, len(plan.stack.outlines) + 1)
    ]
    for piece in pieces:
        below, own, above = layers[piece.layer : piece.layer + 3]
        covers = [each.outline.buffer(SLACK) for each in plan.covers if each.layer == piece.layer]
        above = shapely.union_all([above, *covers])
        feet = [each.sections[0] for each in plan.stack.supports if each.layers.start == piece.layer + 1]
        pins = [pin.hole(settings.pin) for pin in plan.pins if piece.layer in pin.layers]
        sockets = plan.stack.sockets_in(piece.layer)
        cutouts = [each for each in piece.cutouts if each not in sockets]
        treatments = [each for each in cutouts if not any(each.equals_exact(pin, 1e-9) for pin in pins)]
        covered = treatments if settings.alignment == "through" else cutouts
        finished = piece.finished
        checks = {
            "is not one piece": finished.is_valid and not any(each.interiors for each in piece.cutouts),
            "has a thin bridge": _least_gap([*piece.cutouts, piece.outline.boundary]) >= settings.bridge - SLACK,
            "has a sliver in a pocket": all(_is_stout_around(each, settings.bridge) for each in treatments),
            "shows a cutout": _all_in(covered, (below & above).buffer(SLACK - settings.margin) & own),
            "shows a socket": _all_in(sockets, (below | above).buffer(SLACK)),
            "shows a mark": _all_in(piece.marks, shapely.union_all([above, *feet]).buffer(SLACK)),
            "has a mark off its felt": _all_in(piece.marks, finished),
        }
        broken += [f"{piece.name} {fault}" for fault, passed in checks.items() if not passed]
    for pin in plan.pins:
        hole = pin.hole(settings.pin)
        drilled = {piece.layer for piece in pieces for each in piece.cutouts if each.equals_exact(hole, 1e-9)}
        broken += [f"{pin} joins nothing"] * (len(pin.layers) < 2 or not drilled >= set(pin.layers))
    for insert in (each for each in plan.inserts if not each.is_mirrored):
        for host in np.unique(np.add(insert.z, [0.01, -0.01]) // settings.thickness):
            pockets = (each for piece in pieces if piece.layer == host for each in piece.cutouts)
            broken += [f"{insert.name} has no pocket"] * (not any(each.contains(insert.outline) for each in pockets))
    return broken


def _shared_space(plan: FeltPlan, pieces: list[Piece]) -> list[str]:
    step = plan.settings.thickness
    solids = [(each.name, each.finished, *each.z) for each in pieces]
    solids += [
        (each.name, each.room_in(layer), layer * step, (layer + 1) * step)
        for each in plan.stack.supports
        for layer in each.layers
    ]
    names, regions, bottoms, tops = map(np.array, zip(*solids, strict=True))
    first, second = np.nonzero(
        np.triu(np.minimum(tops[:, None], tops) - np.maximum(bottoms[:, None], bottoms) > 1e-6, 1)
    )
    shared = shapely.area(shapely.intersection(regions[first], regions[second])) > 0.01
    return [f"{a} and {b} share some space" for a, b in zip(names[first[shared]], names[second[shared]], strict=True)]


def broken_by_steps(plan: FeltPlan) -> list[str]:
    """Plays the steps, with nothing but each piece's outline and heights to go by."""
    step_height, broken = plan.settings.thickness, []
    # Each has its name, bottom face and height, and top face and height.
    placed: list[tuple[str, Geometry, float, Geometry, float]] = []
    standing, laid = set[Pin](), Counter[Piece]()

    def met(face: Geometry, height: float, side: int) -> list[str]:
        """What is already there, under (3) or over (1) that face."""
        return [each[0] for each in placed if abs(each[side + 1] - height) < 1e-6 and (each[side] & face).area > 0]  # type: ignore[operator]

    for number, step in enumerate(plan.steps, 1):
        faults, standing = [], standing | {*step.pins_in}
        new = [(each.name, each.outline, each.z[0], each.outline, each.z[1]) for each in step.pieces]
        new += [
            (
                each.name,
                each.sections[0],
                each.layers.start * step_height,
                each.sections[-1],
                each.layers.stop * step_height,
            )
            for each in step.supports
        ]
        held = {
            name
            for name, bottom, low, top, high in new
            if {"top": met(bottom, low, 3), "underside": met(top, high, 1), "table": True}[step.side]
        }
        for name, bottom, low, top, high in new:
            # The parts of a split piece hold each other.
            if name not in held and not any(top.dwithin(each[3], SLACK) for each in new if each[0] in held):
                faults.append(f"leaves {name} in the air")
            if met(bottom, low, 3) and met(top, high, 1):
                faults.append(f"slides {name} between two that are glued")
        for pin in plan.pins:
            over = [each for each in step.pieces if shapely.intersects_xy(each.outline, pin.x, pin.y)]
            joins = step.side != "table" and {step.layer, step.layer + (1 if step.side == "underside" else -1)} <= {
                *pin.layers
            }
            faults += ["glues before a pin is in"] * bool(over and joins and pin not in standing)
            faults += ["buries a pin"] * (
                pin in standing and any(each.finished.contains(shapely.Point(pin.x, pin.y)) for each in over)
            )
        placed += new
        for name in {each.name for each in step.inserts}:
            same = [each for each in step.inserts if each.name == name]
            low, high = same[0].z[0], np.ceil(same[-1].z[1] / step_height - 1e-6) * step_height
            faults += [f"lays {name} in a closed pocket"] * bool(
                met(same[0].outline, low, 3) and met(same[0].outline, high, 1)
            )
        standing, laid = standing - {*step.pins_out}, laid + Counter([*step.pieces, *step.inserts])
        broken += [f"step {number} {fault}" for fault in faults]
    every = Counter(each for each in plan.pieces if not each.is_mirrored)
    is_whole = laid == every and sum(len(step.supports) for step in plan.steps) == len(plan.stack.supports)
    return broken + ["the steps miss or double a piece"] * (not is_whole) + ["a pin is left in"] * bool(standing)


def broken_by_sheets(plan: FeltPlan, cutting: Cutting) -> list[str]:
    placed = Counter(each.piece for sheet in cutting.flat for each in sheet.pieces)
    broken = ["a piece is missing or doubled"] * (placed != Counter(plan.pieces))
    for sheet in (*cutting.flat, *cutting.support):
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

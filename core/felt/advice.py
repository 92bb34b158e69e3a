"""Telling the maker what a plan could not do, and what would."""

import numpy as np
import shapely

from ..arrays import Bools
from .assembly import Step
from .feel.prediction import Feel
from .pins import Pin
from .settings import GAP, MOST_LAYERS, FeltSettings
from .stack import Stack, layer_list
from .treatments import Treated
from .zones import ClassOutcome, Zones, ordered_treatments

_USUAL_THICKNESSES = (20, 15, 10, 8, 6, 5, 4, 3, 2.5, 2, 1.5, 1, 0.8, 0.5, 0.3, 0.2, 0.1)
_LEAST_SHARE = 0.03  # of the outside. Less is an edge or a crumb of the map


def on_feel(feel: Feel, stack: Stack, settings: FeltSettings) -> list[str]:
    """Where the stack will feel a grade firmer or softer than the map, and what would help."""
    spots, notes = feel.spots, []
    for way, missed in (("firmer", feel.too_firm), ("softer", feel.too_soft)):
        missed = missed & (spots.normals[:, 2] > -0.5)
        if (share := np.average(missed, weights=spots.weights)) < _LEAST_SHARE:
            continue
        shortfall = np.abs(feel.softness - spots.softness)
        missed &= shortfall >= np.median(shortfall[missed])  # The worse half tells where, and why.
        on_top = missed & (spots.normals[:, 2] > 0.5)
        mostly, side = (
            (on_top, "on top")
            if spots.weights[on_top].sum() > spots.weights[missed].sum() / 2
            else (missed & ~on_top, "at the sides")
        )
        low, high = np.percentile(spots.points[mostly], [5, 95], axis=0)
        layers = np.ceil(np.array([low[2], high[2]]) / stack.thickness - 0.5).astype(int).clip(1, len(stack.outlines))
        where = f"{side} of {layer_list([*range(layers[0], layers[1] + 1)])}"
        where += f", at X {low[0]:.0f} to {high[0]:.0f} and Y {low[1]:.0f} to {high[1]:.0f} mm"
        remedy = _remedy(feel, mostly, way, stack, settings)
        notes.append(f"{share:.0%} of it will feel {way} than the map, mostly {where}. {remedy}")
    return notes


def on_orders(
    outcomes: list[ClassOutcome], treated: Treated, zones: Zones, feel: Feel, stack: Stack, settings: FeltSettings
) -> list[str]:
    """Notes on each class or zone that got none of the treatment that the maker set, and on a shape of one class."""
    present, notes = np.unique(zones.classes[zones.grid.on_shape]).tolist(), []
    if len(present) == 1 and np.ptp(np.percentile(feel.spots.softness, [2, 98])) < GAP:
        notes.append(
            f"The shape is all of class {present[0] + 1}, so all of it aims at one feel. Draw zones to vary its feel"
        )
    tops = feel.spots.normals[:, 2] > 0.5
    if len(stack.outlines) < 3 and not any(each.treatable_area for each in outcomes):
        return [*notes, f"The stack gets no treatment. {_lack_of_room(feel, tops, stack, settings)}"]
    cutouts = [each for layer in range(len(stack.outlines)) for each in treated.cutouts(layer)]
    cut = shapely.get_coordinates([*cutouts, *shapely.point_on_surface(cutouts)])
    for number in present:
        own = zones.classes == number
        what, name = f"Class {number + 1}", settings.class_treatments[number]
        is_met = name == "felt" or outcomes[number].removed_area > 0
        if name == "auto":
            own &= zones.grid.on_shape & (zones.drawn >= 0)
            what, name = f"The zone of class {number + 1}", ordered_treatments(settings)[number]
            is_met = name == "felt" or not own.any() or own[zones.grid.cells_of(cut)].any()
        if not is_met:
            there = tops & own[zones.grid.cells_of(feel.spots.points)]
            notes.append(f"{what} gets no {name}. {_lack_of_room(feel, there, stack, settings)}")
    return notes


def on_pockets(treated: Treated, settings: FeltSettings) -> list[str]:
    """A note for each material that leaves air in its pockets."""
    notes = {}
    for (material, _), _, layers, copies, _ in treated.pockets:
        depth = len(layers) * settings.thickness
        if (air := depth - copies * settings.thickness_of(material)) > 0.25:
            notes[material] = (
                f"Pockets are {air:.2g} mm deeper than their {material}."
                f" Pad them, or use {material} that makes up {depth:g} mm"
            )
    return list(notes.values())


def on_pins(pins: list[Pin], stack: Stack, settings: FeltSettings) -> list[str]:
    """A note if pins were wanted and none fits."""
    if pins or settings.alignment == "none" or len(stack.outlines) < 2:
        return []
    remedy = (
        "Pins through every layer, or thinner ones, may fit" if settings.alignment == "hidden" else "Try thinner ones"
    )
    return [f"No two layers have room to share a pin hole. {remedy}"]


def on_loose_parts(steps: list[Step]) -> list[str]:
    """A note if the layers, once glued, would not make one body."""
    starts = [number for number, step in enumerate(steps) if step.side == "table"][1:]
    if not starts:
        return []
    where = layer_list([step.layer + 1 for step in steps[starts[0] :]])
    return [f"It is {len(starts) + 1} separate things, which no layer joins. The smaller lie in {where}"]


def _remedy(feel: Feel, spots: Bools, way: str, stack: Stack, settings: FeltSettings) -> str:
    is_roomy = np.median(feel.spots.thicknesses[spots]) >= 3.5 * max(stack.thickness, settings.margin)
    if is_roomy and {*settings.class_treatments} != {"auto"}:
        return "Treatments on Auto would come nearer"
    if way == "softer" and "card" not in settings.materials:
        return "Card would firm it"
    if way == "firmer" and is_roomy and "foam" not in settings.materials:
        return "Foam would soften it"
    return _lack_of_room(feel, spots, stack, settings)


def _lack_of_room(feel: Feel, spots: Bools, stack: Stack, settings: FeltSettings) -> str:
    on_top = spots & (feel.spots.normals[:, 2] > 0.5)
    layers = round(np.median(feel.spots.thicknesses[on_top]) / stack.thickness) if on_top.any() else 3
    thinner = [
        each
        for each in _USUAL_THICKNESSES
        if stack.size[2] / MOST_LAYERS <= each <= layers * stack.thickness / 3 + 1e-6
    ]
    if layers < 3 and thinner:
        cover = ", or a cover" if layers == 2 and not settings.cover else ""
        return f"It is too thin there to hide a treatment between two layers. Felt of {thinner[0]:g} mm would do{cover}"
    return (
        f"It has too little room inside a margin of {max(settings.margin, settings.bridge):g} mm. Set a greater length,"
        " or use thinner felt with a smaller margin and bridge"
    )

"""The job that makes a file for a slicer."""

from typing import NamedTuple

import numpy as np

from ..errors import SoftnessError, error_context
from ..felt.jobs import FeltOrder, softness_in
from ..jobs.progress import Progress
from .settings import PrintSettings

_LONGEST = 1000.0


class Printable(NamedTuple):
    file: bytes
    outcome: str  # its size, and each class's infill


def print_file(progress: Progress, order: FeltOrder, settings: PrintSettings) -> Printable:
    """The shape as a 3MF, at the order's length and with its classes, limits and zones."""
    from ..felt.probing import probe
    from ..felt.stack import in_millimetres
    from ..felt.zones import classes_at, wanted_softness, zones_of
    from .modifiers import modifiers_of
    from .solids import solid_of
    from .three_mf import three_mf

    with error_context(order.shape.name):
        solid, size, from_shape = in_millimetres(order.shape.as_posed.surface, order.mm_per_unit, order.settings)
        sides = " x ".join(f"{side:.3g}" if side < 100 else f"{side:,.0f}" for side in size)
        if not 1 <= size.max() <= _LONGEST:
            raise SoftnessError(
                f"At {sides} mm it fits no printer: its length must be 1 to {_LONGEST:,.0f} mm. Set one"
            )
        if size.min() < 0.05:
            raise SoftnessError("It is flat, and has no inside to print. Give it a thickness, as with Solidify")
        step = progress.part(0, 0.6, "Measuring softness")
        probed = probe(order.shape.as_posed.surface, from_shape, lambda positions: softness_in(order, positions, step))
    progress.part(0.6, 1, "Dividing the inside")
    zones = zones_of(probed.grid, order.dabs, order.settings)
    softness = wanted_softness(probed, zones, order.settings)
    modifiers = modifiers_of(probed, classes_at(probed, zones), softness, size)
    filled = [(f"Class {each.number}", each.volume, settings.infill(each.softness)) for each in modifiers]
    file = three_mf(order.shape.name, solid_of(solid), settings.infill(float(np.median(softness))), filled)
    return Printable(
        file, f"{sides} mm, with " + ", ".join(f"{percent}% infill in {name.lower()}" for name, _, percent in filled)
    )

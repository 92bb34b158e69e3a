"""Between the discs that a maker draws on a shape, and the dabs that its meshes keep."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, transformed, unit
from ..felt.grid import Dabs
from ..geometry.shape import Part, Shape
from ..labels.spots import as_position, points_of
from .record import Dab

if TYPE_CHECKING:
    from ..teaching.placing import Placer


def pinned(placer: "Placer", shape: Shape, drawn: Dabs, directions: Floats, first: int) -> dict[str, list[Dab]]:
    """The drawn discs as dabs on each part's mesh, by the part's name.

    `drawn` and its (N, 3) stacking directions are in the world; `first` is the first one's order.
    """
    parts, dabs = {part.name: part for part in shape.parts}, defaultdict[str, list[Dab]](list)
    rows = zip(drawn.centres, directions, drawn.radii.tolist(), drawn.levels.tolist(), strict=True)
    for order, (centre, direction, radius, level) in enumerate(rows, first):
        name, spot = placer.place(centre)
        to_mesh = np.linalg.pinv(parts[name].matrix)
        offset = centre - transformed(parts[name].carry(points_of([spot]))[0], parts[name].matrix)
        dabs[name] += moved([Dab(spot, as_position(offset), as_position(direction), radius, level, order)], to_mesh)
    return dict(dabs)


def in_world(part: Part, dabs: Sequence[Dab]) -> Floats:
    """(N, 9) for each dab, in the world: its centre as shown, stacking direction, radius, level and order."""
    places = transformed(part.carry(points_of([dab.spot for dab in dabs])), part.matrix)
    rows = [[*dab.offset, *dab.direction, dab.radius, dab.level, dab.order] for dab in moved(dabs, part.matrix)]
    return np.reshape(rows, (-1, 9)) + np.pad(places, ((0, 0), (0, 6)))


def moved(dabs: Sequence[Dab], matrix: Floats) -> list[Dab]:
    """The dabs, turned and stretched by the matrix. Their spots stay."""
    linear = matrix[:3, :3]
    offsets, directions = (np.reshape([dab[field] for dab in dabs], (-1, 3)) @ linear.T for field in (1, 2))
    # A disc's area grows by the volume's factor, less that along its axis.
    growth = np.sqrt(abs(np.linalg.det(linear)) / np.maximum(np.linalg.norm(directions, axis=1), 1e-30))
    return [
        dab._replace(offset=as_position(offset), direction=as_position(direction), radius=dab.radius * factor)
        for dab, offset, direction, factor in zip(dabs, offsets, unit(directions), growth.tolist(), strict=True)
    ]

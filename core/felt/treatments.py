"""Cutting a design into the felt that nobody sees: pockets for card and foam, holes and stripes."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from ..arrays import Floats
from ..parallel import in_parallel
from .feel.design import Design
from .feel.pressing import Stiffness
from .feel.volume import Volume
from .patterns import Pattern
from .pockets import Pocket, pockets_in
from .regions import NOTHING, TOLERANCE, grown, polygons_of
from .settings import MOST_CUTOUTS, MOST_OPEN, FeltSettings, Filling
from .stack import Stack


@dataclass(frozen=True, eq=False)
class Perforated:
    """One layer's holes or slots of one pattern."""

    filling: Filling
    layer: int
    region: MultiPolygon
    cutouts: list[Polygon]


@dataclass(frozen=True, eq=False)
class Treated:
    """All that is cut out of a stack's hidden layers."""

    pockets: list[Pocket]
    perforated: list[Perforated]
    patterns: dict[Filling, Pattern]

    @property
    def fillings(self) -> list[Filling]:
        """Those that it has, inserts first."""
        inserts = sorted({Filling(each.filling.kind) for each in self.pockets})
        return [*inserts, *sorted({each.filling for each in self.perforated}, key=lambda each: each[::-1])]

    def cutouts(self, layer: int) -> list[Polygon]:
        pockets = [each.outline for each in self.pockets if layer in each.layers]
        return pockets + [cutout for each in self.perforated if each.layer == layer for cutout in each.cutouts]

    def moduli(self, volume: Volume, stiffness: Stiffness, settings: FeltSettings) -> Floats:
        """By voxel, as it was cut."""
        moduli, voxels = volume.plain.copy(), volume.voxels
        for each in self.perforated:
            share = shapely.area(each.cutouts).sum() / each.region.area
            moduli[each.layer, voxels.covered(each.region)] = stiffness.of(each.filling._replace(share=share))
        for pocket in self.pockets:
            modulus = stiffness.of(pocket.filling)
            # Where an insert is thinner than its pocket, the felt over it sags until they meet.
            air = 1 - pocket.copies * settings.thickness_of(pocket.filling.kind) / (
                len(pocket.layers) * settings.thickness
            )
            modulus = 1 / (1 / modulus + max(air, 0) / stiffness.felt)
            moduli[pocket.layers.start : pocket.layers.stop, voxels.covered(pocket.outline)] = modulus
        return moduli


def treatable(stack: Stack, settings: FeltSettings) -> list[MultiPolygon]:
    """By layer: the felt that is covered above and below, and a margin from the outside.

    It still includes half a bridge all round, which each treatment leaves.
    """
    edge = 1.02 * max(settings.margin, settings.bridge) - settings.bridge / 2 + TOLERANCE
    rooms = in_parallel(lambda hidden: grown(hidden, -edge), stack.hidden)
    return [stack.away_from_joints(room, layer, edge) for layer, room in enumerate(rooms)]


def treat(rooms: list[MultiPolygon], volume: Volume, design: Design, settings: FeltSettings) -> Treated:
    """Cut each filling's pockets or perforations into the rooms, which are by layer."""
    regions, pockets = _regions(rooms, volume, design, settings.bridge), []
    for filling in [each for each in regions if each.is_insert]:
        found, left = pockets_in(regions.pop(filling), filling, settings)
        pockets += found
        if filling.kind == "foam":  # Where no foam fits, slots are the next softest.
            regions[MOST_OPEN] = [polygons_of(a | b) for a, b in zip(left, regions.get(MOST_OPEN, left), strict=True)]

    count = sum(shapely.area(each).sum() / Pattern.of(filling, settings).area_each for filling, each in regions.items())
    patterns = {each: Pattern.of(each, settings, max(1.0, math.sqrt(count / MOST_CUTOUTS))) for each in regions}
    perforated = [
        Perforated(filling, layer, region, cutouts)
        for filling, by_layer in regions.items()
        for layer, region in enumerate(by_layer)
        if (cutouts := patterns[filling].cut(region, layer))
    ]
    return Treated(pockets, perforated, patterns)


def _regions(
    rooms: list[MultiPolygon], volume: Volume, design: Design, bridge: float
) -> dict[Filling, list[MultiPolygon]]:
    """By filling and layer, where its cutouts may lie: half a bridge from anything else."""

    def in_layer(layer: int) -> dict[Filling, MultiPolygon]:
        room, chosen, found = rooms[layer], design.chosen[layer], {}
        present = np.unique(chosen[volume.room[layer]])
        for number in present[present > 0]:
            own = room if len(present) == 1 else polygons_of(room & (cells := volume.voxels.region(chosen == number)))
            found[design.fillings[number]] = grown(own, -0.51 * bridge)
            room = room if len(present) == 1 else polygons_of(room - cells)
        return found

    layers = in_parallel(in_layer, range(len(rooms)))
    fillings = dict.fromkeys(filling for each in layers for filling in each)
    return {filling: [each.get(filling, NOTHING) for each in layers] for filling in fillings}

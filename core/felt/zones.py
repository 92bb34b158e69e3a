"""The map's classes in a stack, and what the maker has ordered for them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from shapely import MultiPolygon

from ..arrays import Bools, Floats, Ints
from .feel.spots import Spots
from .feel.volume import Volume
from .feel.voxels import nearest_among
from .grid import Dabs, Grid
from .probing import ProbedShape
from .regions import polygons_of, region_of_cells
from .settings import GAP, PERFORATIONS, FeltSettings, Filling, zone_treatments
from .treatments import Treated

# Of the felt in a perforated class: for the hardest and the softest, and for one alone.
_LEAST_SHARE, _MOST_SHARE, _LONE_SHARE = 0.22, 0.5, 0.4
_WIDEST_SPREAD = 0.8  # to which a map's small differences may be drawn out, to be felt


@dataclass(frozen=True, eq=False)
class Zones:
    """Where each class lies, seen from above."""

    grid: Grid
    limits: tuple[float, ...]
    classes: Ints  # (X, Y)
    drawn: Floats  # (X, Y): the level of the maker's zone; negative where there is none
    regions: list[MultiPolygon]  # by class; they cover the grid and do not overlap


@dataclass(frozen=True)
class ClassOutcome:
    """What was done to one class. Areas are in square mm, summed over the layers."""

    treatment: str  # the maker's, or else the one that most of it got
    kinds: list[str]  # of filling that it got, the most first
    treatable_area: float
    removed_area: float


def zones_of(grid: Grid, dabs: Dabs, settings: FeltSettings) -> Zones:
    """Sort the grid into classes, with the maker's dabs on top."""
    limits, drawn = tuple(settings.limits) or grid.automatic_limits(settings.classes), grid.drawn(dabs)
    classes = grid.classes(limits, drawn)
    return Zones(grid, limits, classes, drawn, class_regions(classes, settings.classes, grid.corner, grid.cell))


def class_regions(classes: Ints, count: int, corner: Floats, cell: float) -> list[MultiPolygon]:
    """The region of each class in (X, Y) cells. They cover the cells that are not negative, and do not overlap."""
    at_least = [region_of_cells(classes >= 0, corner, cell)]
    for number in range(1, count + 1):
        at_least.append(polygons_of(region_of_cells(classes >= number, corner, cell) & at_least[-1]))
    return [polygons_of(wider - narrower) for wider, narrower in pairwise(at_least)]


def classes_at(probed: ProbedShape, zones: Zones) -> Ints:
    """The class of each probed point. A zone holds all the way down, on the sides and the underside too."""
    drawn = zones.drawn[zones.grid.cells_of(probed.points)]
    by_map = np.searchsorted(zones.limits, probed.softness.clip(0, 1 - 1e-9), "right")
    return np.where(drawn < 0, by_map, np.rint(drawn * len(zones.limits))).astype(int)


def wanted_softness(probed: ProbedShape, zones: Zones, settings: FeltSettings) -> Floats:
    """At each probed point: the map's, or the level of its class where the maker has set limits or drawn a zone."""
    low, high = np.percentile(probed.softness, [2, 98])
    # A small difference that the maker has labelled must be felt too.
    spread = np.clip(_WIDEST_SPREAD / (high - low + 1e-9), 1, max(GAP / probed.grid.least_step, 1))
    middle = (low + high) / 2 + (0.5 - (low + high) / 2) * (1 - 1 / spread)
    by_map = (middle + spread * (probed.softness - (low + high) / 2)).clip(0, 1)
    is_set = bool(settings.limits) | (zones.drawn[zones.grid.cells_of(probed.points)] >= 0)
    levels = np.r_[0, (np.arange(1, settings.classes) + 0.5) / settings.classes]
    return np.where(is_set, levels[classes_at(probed, zones)], by_map)


def is_ordered(probed: ProbedShape, zones: Zones, settings: FeltSettings) -> Bools:
    """Whether each probed point lies in a zone, or in a class whose treatment is set."""
    is_set = np.array(settings.class_treatments) != "auto"
    return is_set[classes_at(probed, zones)] | (zones.drawn[zones.grid.cells_of(probed.points)] >= 0)


def ordered_treatments(settings: FeltSettings) -> list[str]:
    """By class: the treatment that is set, or else what a zone of it gets."""
    usual = [
        "felt" if name == "card" and name not in settings.materials else name
        for name in zone_treatments(settings.classes)
    ]
    return [name if own == "auto" else own for own, name in zip(settings.class_treatments, usual, strict=True)]


def orders_in(
    volume: Volume, spot_classes: Ints, zones: Zones, settings: FeltSettings
) -> tuple[Ints, Ints, list[Filling]]:
    """For each of the room's voxels, its class and the number of the filling that it must get, or -1; and those."""
    centres, is_set = volume.voxels.centres(volume.room), np.array(settings.class_treatments) != "auto"
    drawn = zones.drawn[zones.grid.cells_of(centres)]
    # A cushion's design may reach into its base, but a treatment that is set for it ends where it does.
    owners = _nearest(volume.spots, centres) if is_set.any() else volume.owners
    classes = np.where(drawn < 0, spot_classes[owners], np.rint(drawn * len(zones.limits))).astype(int)
    names = ordered_treatments(settings)
    perforated = [number for number, name in enumerate(names) if name in PERFORATIONS]
    shares = (
        np.linspace(_LEAST_SHARE, _MOST_SHARE, len(perforated)).round(2).tolist() if perforated[1:] else [_LONE_SHARE]
    )
    orders = [
        Filling(name, shares[perforated.index(number)] if number in perforated else 0)
        for number, name in enumerate(names)
    ]
    return classes, np.where(is_set[classes] | (drawn >= 0), classes, -1), orders


def _nearest(spots: Spots, centres: Floats) -> Ints:
    """The spot that each point goes with. One on a side tells mostly of its own height."""
    is_side, stretch = np.abs(spots.normals[:, 2]) < 0.5, np.array([1, 1, 6])
    to_side, on_side = nearest_among(is_side, spots.points * stretch, centres * stretch, 0.1)
    to_other, on_other = nearest_among(~is_side, spots.points, centres, 0.1)
    return np.where(to_other < to_side, on_other, on_side)


def outcomes_of(
    treated: Treated, volume: Volume, classes: Ints, rooms: list[MultiPolygon], settings: FeltSettings
) -> list[ClassOutcome]:
    """By class. `classes` are those of the room's voxels."""
    by_voxel, count = np.full(volume.room.shape, -1, np.int8), settings.classes
    by_voxel[volume.room] = classes
    removed, served = np.zeros(count), dict[str, Floats]()

    def shared(area: float, found: Ints) -> Floats:
        counts = np.bincount(found[found >= 0], minlength=count)
        return area * counts / max(counts.sum(), 1)

    cuts = [
        (each.filling.kind, each.region, [each.layer], shapely.area(each.cutouts).sum()) for each in treated.perforated
    ]
    cuts += [
        (each.filling.kind, each.outline, [*each.layers], each.outline.area * len(each.layers))
        for each in treated.pockets
    ]
    for kind, region, layers, area in cuts:
        found = by_voxel[layers][:, volume.voxels.covered(region)]
        removed += shared(area, found)
        served[kind] = served.get(kind, 0) + shared(region.area * len(layers), found)
    room = shared(shapely.area(rooms).sum(), classes)
    # Ribs and edges are felt too, so a class is called plain only if little of it got anything.
    got, served = served, {"felt": 0.25 * room + 1e-9, **served}
    return [
        ClassOutcome(
            max(served, key=lambda kind: served[kind][number]) if name == "auto" else name,
            sorted(
                (kind for kind in got if got[kind][number] > 0.02 * room[number]), key=lambda kind: -got[kind][number]
            ),
            float(room[number]),
            float(removed[number]),
        )
        for number, name in enumerate(settings.class_treatments)
    ]

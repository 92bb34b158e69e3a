"""Choosing what fills each hidden voxel, so that every spot sinks as far as its softness asks."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from ...arrays import Bools, Floats, Ints
from ..settings import CARD, FELT, FOAM, GAP, MOST_OPEN, FeltSettings, Filling
from .pressing import DEPTHS, Stiffness
from .scale import Scale
from .spots import Spots
from .volume import RIGID, Volume

_CORRECTIONS = 2
# Spots that differ by this much softness count as this many mm apart, when neighbours agree on a recipe.
_LIKE, _APART, _NEIGHBOURS = 0.1, 15.0, 16
# Beside the squared error in log sinking: the cost of each kind's work, and of a recipe that is for another level.
# Foam is favoured, as it feels even where slots feel ribbed.
_EFFORT, _OUT_OF_CHARACTER = {"felt": 0, "foam": 0.01}, 0.05
_STOUT = 15.0  # A core of that many mm can spare a notch.
_USUAL_EFFORT = 0.08
# With more room than this, in square mm of layer, round holes would be too many.
_MOST_ROOM_FOR_HOLES = 120_000


class Recipe(NamedTuple):
    """What lies under a spot between two depths, in mm. The rest is felt."""

    filling: Filling
    start: float = 0.0
    end: float = math.inf


@dataclass(frozen=True, eq=False)
class Design:
    fillings: list[Filling]  # the first is felt
    chosen: Ints  # by voxel, the number of its filling. They go on a little beyond the room
    scale: Scale

    def slender_cores(self, volume: Volume) -> Bools:
        """The voxels of the cores that a pin hole or a name would cut through."""
        cores = (self.chosen == (self.fillings.index(CARD) if CARD in self.fillings else -1)) & volume.room
        side = 2 * math.ceil(_STOUT / volume.voxels.cell / 2) + 1
        return ndimage.maximum_filter(cores & ~ndimage.grey_opening(cores, (1, side, side)), (1, 3, 3))


def designed(
    volume: Volume, ordered: Ints, orders: list[Filling], stiffness: Stiffness, settings: FeltSettings
) -> Design:
    """`ordered` has, for each of the room's voxels, which of the maker's `orders` it gets, or -1 to design it."""
    spots, recipes = volume.spots, _recipes(settings, volume.room.sum() * volume.voxels.cell**2)
    fillings = list(dict.fromkeys([FELT, *(each.filling for each in recipes), *orders]))
    moduli = np.array([stiffness.of(each) for each in fillings], np.float32)
    numbers, starts, ends = map(np.array, zip(*((fillings.index(each), *span) for each, *span in recipes), strict=True))
    given = np.array([*map(fillings.index, orders), -1])[ordered]
    given[volume.needs_core & (given < 0)] = numbers[0]

    by_depth = moduli[numbers[:, None] * ((starts[:, None] <= DEPTHS) & (ends[:, None] > DEPTHS))]
    local = np.log(spots.cones.sinking_if(volume.plain, volume.room, by_depth, stiffness))
    # No filling makes a spot firmer than the frame under it would be with card in all that may have some.
    firmest = volume.filled(np.where(spots.softness[volume.owners] < 0.45, moduli[numbers[0]], stiffness.felt))
    table = np.maximum(local, np.log(volume.frame_sinking(firmest, stiffness) + 1e-9)[:, None])
    scale, allowed = _scale(spots, table, recipes, np.bincount(volume.owners, ordered >= 0, len(table)) == 0)
    targets, leanings = scale.log_sinking(spots.softness)[:, None], _leanings(spots, recipes, stiffness)

    averaged, errors = _among_neighbours(spots), np.zeros((len(table), 1))
    for _ in range(1 + _CORRECTIONS):
        costs = averaged @ (averaged @ ((local + errors - targets) ** 2 + leanings))
        picks = np.where(allowed, costs, np.inf).argmin(axis=1)
        own = picks[volume.owners]
        within = (starts[own] <= volume.depths) & (volume.depths < ends[own])
        in_room = np.where(given < 0, numbers[own] * within, given)
        # The table took all the room under a spot to be its own. Neighbours and the far side have their share.
        reached = np.log(spots.cones.sinking(volume.filled(moduli[in_room]), stiffness))
        errors = (errors + (reached - local[np.arange(len(table)), picks])[:, None]) / 2
    return Design(fillings, _without_specks(volume.room, in_room), scale)


def _leanings(spots: Spots, recipes: list[Recipe], stiffness: Stiffness) -> Floats:
    """(N, R): what each recipe costs at each spot, beside its error."""
    in_a_block = np.log(
        [stiffness.in_a_block(40, stiffness.of(each), max(start, 3), min(end, 40)) for each, start, end in recipes]
    )
    usual = Scale.around(in_a_block[recipes.index(Recipe(FELT))]).log_sinking(spots.softness)[:, None]
    efforts = np.array([_EFFORT.get(each.filling.kind, _USUAL_EFFORT) for each in recipes])
    return _OUT_OF_CHARACTER * (in_a_block - usual) ** 2 + efforts


def _recipes(settings: FeltSettings, room: float) -> list[Recipe]:
    """From the hardest to the softest."""
    step = max(settings.thickness, 3.0)
    light = Filling("holes" if room < _MOST_ROOM_FOR_HOLES and settings.cutter != "scissors" else "stripes", 0.25)
    cores = [Recipe(CARD, depth * step) for depth in (0, 2, 3, 5)] if "card" in settings.materials else []
    lighter = [Recipe(each, 0, 4 * step) for each in (light, Filling("stripes", 0.45))]
    soft, softest = (
        (FOAM, FOAM._replace(share=0.85)) if "foam" in settings.materials else (Filling("stripes", 0.65), MOST_OPEN)
    )
    softer = [
        Recipe(soft, 0, 2 * step),
        Recipe(soft, 0, 4 * step),
        *(Recipe(softest, 0, depth * step) for depth in (3, 5, 9)),
    ]
    return [*cores, Recipe(FELT), *lighter, *softer]


def _scale(spots: Spots, table: Floats, recipes: list[Recipe], is_free: Bools) -> tuple[Scale, Bools]:
    """The scale for this shape, and (N, R) which recipes each spot may have. Only those not under orders count."""
    plain, softness = recipes.index(Recipe(FELT)), spots.softness[:, None]
    hardest, softest = np.percentile(softness[is_free] if is_free.any() else softness, [2, 98])
    # A soft ear gets no card for being thin and floppy, unless it must be firmer than the rest. And the reverse.
    may_firm, may_soften = (
        (softness < 0.45) | (softness < softest - GAP),
        (softness > 0.55) | (softness > hardest + GAP),
    )
    ways = np.sign(np.arange(len(recipes)) - plain)
    allowed = np.where(ways < 0, may_firm, may_soften | (ways == 0))
    allowed[spots.softness < RIGID, 1:] = False
    allowed[~is_free] = ways == 0  # A zone ends at its border.
    least, most = table.min(axis=1, where=allowed, initial=np.inf), table.max(axis=1, where=allowed, initial=-np.inf)
    usual = Scale.around(float(np.average(table[:, plain], weights=spots.weights**2)))
    return usual.fitted(spots.softness, least, most, spots.weights**2 * (is_free + 1e-6)), allowed


def _among_neighbours(spots: Spots) -> csr_array:
    """(N, N): the matrix that averages over the spots around each that are about as soft, above all those on top."""
    places, count = np.c_[spots.points, spots.softness * _APART / _LIKE], min(_NEIGHBOURS, len(spots.points))
    nearest = KDTree(places).query(places, np.arange(count) + 1)[1]
    weights = spots.weights[nearest] * np.exp(-(((spots.softness[nearest] - spots.softness[:, None]) / _LIKE) ** 2))
    weights /= weights.sum(axis=1, keepdims=True)
    return csr_array((weights.ravel(), nearest.ravel(), np.arange(len(nearest) + 1) * count))


def _without_specks(room: Bools, in_room: Ints) -> Ints:
    """Each voxel gets the commonest filling of the room around it in its layer, also just outside the room."""
    chosen, most = np.zeros(room.shape, np.int8), np.full(room.shape, 0.01, np.float32)
    for number in np.unique(in_room):
        share = np.zeros(room.shape, np.float32)
        share[room] = in_room == number
        share = ndimage.uniform_filter(share, (1, 5, 5))
        chosen[share > most], most = number, np.maximum(share, most)
    return chosen

"""More felt on thin parts that could hide no treatment, and would so feel the wrong way round."""

import math
from dataclasses import replace

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree
from shapely import MultiPolygon

from ..arrays import Bools, Floats
from ..parallel import in_parallel
from .feel.voxels import Voxels
from .pockets import NARROWEST_INSERT
from .probing import ProbedShape
from .regions import NOTHING, polygons_of
from .settings import FIRM, GAP, FeltSettings
from .stack import Stack, layer_list, mended

# In layers: a core between two skins, and two hollow ones whose ribs cross.
_FIRM_DEPTH, _SOFT_DEPTH = 3, 4
_SOFT = 0.4
_LEAST_LOW_TOP = 300.0  # square mm. The tip of a foot that peeps out from under a seat is left as its fellows are
# A fingertip rests on a top that is this wide and falls by no more than this under it, in mm.
_NARROWEST_TOP, _MOST_FALL = 7.5, 6.0
# In mm: a core that is sure to fit, the felt to spare as outlines wander from layer to layer, and more for a post.
_CORE_WIDTH, _CORE_AREA, _SLACK, _FOR_A_POST = NARROWEST_INSERT + 1, 32.0, 1.5, 3.0


def thickened(stack: Stack, probed: ProbedShape, softness: Floats, is_free: Bools, settings: FeltSettings) -> Stack:
    """Where tops are to feel apart, thin ones are deepened, and firm ones widened with the posts that carry them.

    `softness` and `is_free`, which is false under the maker's orders, are by probed point. No felt is added on top, and
    none to a thing of real size, which may have to fit another.
    """
    if settings.keep_thin_parts or not settings.length or not is_free.any():
        return stack
    voxels, skin = Voxels.around(stack.outlines, stack.thickness), 2 * max(settings.margin, settings.bridge) + _SLACK
    solid = voxels.filled(stack.outlines)
    firm, soft = _too_thin(solid, voxels, probed, softness, is_free, skin + _CORE_WIDTH + _FOR_A_POST)
    firm &= "card" in settings.materials
    if not (firm.any() or soft.any()):
        return stack

    def regions(chosen: Bools) -> list[MultiPolygon]:
        return [
            polygons_of(voxels.region(ndimage.maximum_filter(cells, 3)) & outline) if cells.any() else NOTHING
            for cells, outline in zip(chosen, stack.outlines, strict=False)
        ]

    middles, padded = firm & _middles(solid), regions(soft)
    wide = [_widened(each, voxels.centres(middles[[layer]])[:, :2], skin) for layer, each in enumerate(regions(firm))]
    cored = [polygons_of(shapely.union_all(wide[layer : layer + _FIRM_DEPTH])) for layer in range(len(wide))]

    def enlarged(layer: int) -> MultiPolygon:
        outline, added = (
            stack.outlines[layer],
            shapely.union_all([cored[layer], *padded[layer + 1 : layer + _SOFT_DEPTH]]),
        )
        if added.is_empty or (added - outline).area <= 1:
            return outline
        return mended(polygons_of(outline | added), settings.bridge, settings.kerf)[0]

    outlines = in_parallel(enlarged, range(len(stack.outlines)))
    changed = [layer + 1 for layer, outline in enumerate(outlines) if outline is not stack.outlines[layer]]
    if not changed:
        return stack
    note = (
        f"Thin parts are thickened, so that they can feel as the map says, in {layer_list(changed)}."
        " Keep Thin Parts leaves them as they are"
    )
    return replace(stack, outlines=outlines, cored=cored, notes=[*stack.notes, note])


def _too_thin(
    solid: Bools, voxels: Voxels, probed: ProbedShape, softness: Floats, is_free: Bools, width: float
) -> tuple[Bools, Bools]:
    """The firm voxels that need a core but lie in parts of under that `width`, and the soft tops that need depth."""
    tops, tree = _pressed(solid, voxels), KDTree(probed.points)

    def softness_of(chosen: Bools, by_point: Floats) -> Floats:
        values = np.full(solid.shape, np.nan)
        values[chosen] = by_point[tree.query(voxels.centres(chosen), eps=0.2)[1]]
        return values

    if not tops.any():
        return tops, tops
    uppermost = solid & (np.cumsum(solid[::-1], axis=0)[::-1] == 1)
    from_above = softness_of(uppermost, softness)
    hardest, softest = np.percentile(from_above[uppermost], 2), np.percentile(from_above[tops], 98)
    if softest - hardest < GAP:
        return np.zeros_like(tops), np.zeros_like(tops)

    side, free = math.ceil(width / voxels.cell), np.where(is_free, softness, np.nan)
    thin = solid & ~ndimage.grey_opening(solid, (_FIRM_DEPTH, side, side), mode="constant")
    is_soft = softness_of(tops, free) > max(_SOFT, hardest + GAP)
    is_firm = (softness_of(thin, free) < min(FIRM, softest - GAP)) & ~_and_below(is_soft, _SOFT_DEPTH + 1)
    if is_soft.any():  # Legs, which end under the soft parts, are left to become supports.
        legs = slice(max(int(np.median(np.nonzero(is_soft)[0])) - 2, 0))
        patches = ndimage.label(is_firm[legs] & tops[legs], np.ones((3, 3, 3)))[0]
        is_firm[legs] = (patches > 0) & (np.bincount(patches.ravel())[patches] * voxels.cell**2 >= _LEAST_LOW_TOP)
    is_shallow = _and_below(~solid[::-1], _SOFT_DEPTH)[::-1]
    return _carrying(tops & is_firm, is_firm), is_soft & is_shallow


def _pressed(solid: Bools, voxels: Voxels) -> Bools:
    """The uppermost voxels on which a fingertip can rest."""
    heights = np.where(solid.any(axis=0), len(solid) - 1 - solid[::-1].argmax(axis=0), -np.inf)
    side = max(round(_NARROWEST_TOP / voxels.cell), 2)
    fits = ndimage.maximum_filter(heights, side) < ndimage.minimum_filter(heights, side) + (
        _MOST_FALL / voxels.thickness + 0.01
    )
    return ndimage.maximum_filter(fits, side) & (np.arange(len(solid))[:, None, None] == heights)


def _and_below(chosen: Bools, layers: int) -> Bools:
    """Each chosen voxel, drawn out downwards to that many layers."""
    return ndimage.maximum_filter1d(chosen, layers, axis=0, mode="constant", origin=-(layers // 2))


def _carrying(tops: Bools, thin: Bools) -> Bools:
    """The `thin` voxels through which a load on the tops goes down to something stouter."""
    reached = np.zeros_like(thin)
    for layer in reversed(range(len(thin) - 1)):
        parts = ndimage.label(thin[layer], np.ones((3, 3)))[0]
        loaded = tops[layer] | ndimage.maximum_filter(reached[layer + 1], 3)
        reached[layer] = thin[layer] & np.isin(parts, parts[loaded])
    return reached


def _middles(solid: Bools) -> Bools:
    """The voxels that lie furthest inside their part of a layer."""
    depths = ndimage.distance_transform_edt(np.pad(solid, 1), (1e3, 1, 1))[1:-1, 1:-1, 1:-1]
    return depths >= ndimage.maximum_filter(depths, (1, 3, 3))


def _widened(region: MultiPolygon, middles: Floats, skin: float) -> MultiPolygon:
    """Each part grown until a core fits, taken as a rectangle of its area and perimeter. `skin` is both sides' felt.

    A part with none of the `middles` in it is only the corner of a stout one.
    """
    parts = shapely.get_parts(region)
    areas, means = shapely.area(parts), shapely.length(parts) / 4
    spreads = np.sqrt((means**2 - areas).clip(min=0))
    cores = np.maximum(_CORE_WIDTH, np.sqrt(spreads**2 + _CORE_AREA) - spreads)
    offsets = (skin + cores - (means - spreads)) / 2 * shapely.intersects(parts, shapely.multipoints(middles))
    return polygons_of(shapely.union_all(shapely.buffer(parts, offsets.clip(min=0.02), quad_segs=4)))

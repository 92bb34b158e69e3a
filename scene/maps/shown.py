"""A map on the surface that the viewport shows, and whether it is still true."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Context, Depsgraph, Object, PropertyGroup

from ...core.arrays import Floats, transformed
from ...core.fingerprint import SHAPE_CHANGED, change_between
from ...core.geometry.surface import Surface
from ...core.maps.display import ScaleRanges
from ...core.measures.score_range import ScoreRange
from ..blender.correction_layers import is_locked
from ..blender.meshes import as_shown, surface_of
from ..fingerprints import MAP, fingerprint, note_shown
from ..shapes.groups import Group
from ..shapes.motion import deforms
from .maps import RECORD, has_map, painted_from, record_of, scale_ranges_of, scored_in, to_show, were_painted_together


@dataclass(frozen=True)
class ShownMap:
    """What the overlay draws for one object. The lists have an entry for each measure."""

    surface: Surface  # in the object's space
    measures: list[str]
    scales: list[str]  # one of SCALES, "confidence" or "difference"
    values: list[Floats]  # 0 to 1 at each vertex
    outdated: bool  # by an edit of this mesh


def shown_scores(obj: Object, depsgraph: Depsgraph) -> tuple[Surface, list[Floats]]:
    """The surface, and for each measure (2, V) scores and confidence. Modifiers would only interpolate them."""
    with as_shown(obj, depsgraph) as mesh:
        surface, carried = surface_of(mesh), scored_in(mesh)
    if not deforms(obj):
        note_shown(obj, surface)
    if _is_painted_on(obj, surface) and "shown" in record_of(obj):
        measures, scored = len(scale_ranges_of(obj.data)), np.frombuffer(record_of(obj)["shown"], "<f4")
        if len(scored) == 2 * measures * len(surface.vertices):
            return surface, list(scored.reshape(measures, 2, -1))
    return surface, [] if carried is None else [carried]


def shown_map(obj: Object, depsgraph: Depsgraph, settings: PropertyGroup) -> ShownMap | None:
    """What the overlay draws for the object, on the scale that the settings call for. None if there is nothing."""
    surface, scored = shown_scores(obj, depsgraph)
    if not scored or not len(surface.triangles):
        return None
    if has_map(obj.data):
        measures, spans = obj.data[RECORD]["measures"].split("\n"), scale_ranges_of(obj.data)
        outdated = not (is_locked(obj.data) or _is_painted_on(obj, surface))
    else:  # A join, or a file's import, brings the attributes without their record.
        span = ScoreRange.of(scored[0][0])
        measures, outdated, spans = [""], True, [ScaleRanges(False, span, span)]
    shown = [to_show(each, span, settings) for each, span in zip(scored, spans, strict=False)]
    return ShownMap(
        surface, measures[: len(shown)], [scale for scale, _ in shown], [each for _, each in shown], outdated
    )


def staleness(context: Context, group: Group, while_drawing: bool = False) -> str | None:
    """What has changed since the shape was painted, if anything. Not in Edit Mode."""
    made_from = [each for obj in group.objects if (each := painted_from(obj))]
    if len(made_from) < len(group.objects):
        return SHAPE_CHANGED
    if all(map(is_locked, group.meshes)):
        return None
    if not were_painted_together(group.objects):
        return SHAPE_CHANGED
    now = fingerprint(
        context, group, {*MAP, *(facet for each in made_from for facet in each.facets)}, while_drawing=while_drawing
    )
    for index, each in enumerate(made_from):
        if change := change_between(each, now.of_part(index)):
            return change
    return None


def in_world(context: Context, objects: Sequence[Object]) -> tuple[Surface, Floats]:
    """Painted objects as one surface in the world, and its (V,) scores."""
    surfaces, scores = [], []
    for obj in objects:
        surface, scored = shown_scores(obj, context.evaluated_depsgraph_get())
        if len(surface.triangles):
            surfaces.append(Surface(transformed(surface.vertices, np.array(obj.matrix_world)), surface.triangles))
            scores.append(scored[0][0])
    return Surface.joined(surfaces), np.concatenate(scores)


def _is_painted_on(obj: Object, surface: Surface) -> bool:
    """Of a surface that moves, only `staleness` can tell."""
    if not (made_from := painted_from(obj)):
        return False
    return bool(made_from.at_rest and deforms(obj)) or (made_from.at_rest or made_from.meshes) == [surface.digest]

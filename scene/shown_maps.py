"""A map on the surface that the viewport shows, and whether it is still true."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Context, Depsgraph, Object, PropertyGroup

from ..core.arrays import Floats, transformed
from ..core.geometry.surface import Surface
from ..core.maps import Spans, Stretch
from .circumstances import Circumstances, circumstances_of
from .maps import RECORD, has_map, record_of, scored_in, spans_of, to_show
from .meshes import as_shown, surface_of
from .shapes import Group

MESH_CHANGED = "Mesh changed"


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
    record = record_of(obj) if has_map(obj.data) else {}
    if "shown" in record and surface.digest == record["geometries"]:
        return surface, list(np.frombuffer(record["shown"], "<f4").reshape(-1, 2, len(surface.vertices)))
    return surface, [] if carried is None else [carried]


def shown_map(obj: Object, depsgraph: Depsgraph, settings: PropertyGroup) -> ShownMap | None:
    surface, scored = shown_scores(obj, depsgraph)
    if not scored or not len(surface.triangles):
        return None
    if has_map(obj.data):
        measures, spans = obj.data[RECORD]["measures"].split("\n"), spans_of(obj.data)
        outdated = surface.digest != record_of(obj)["geometries"]
    else:  # A join, or a file's import, brings the attributes without their record.
        measures, outdated, spans = [""], True, [Spans(False, *[Stretch.of(scored[0][0])] * 2)]
    shown = [to_show(each, span, settings) for each, span in zip(scored, spans, strict=False)]
    return ShownMap(
        surface, measures[: len(shown)], [scale for scale, _ in shown], [each for _, each in shown], outdated
    )


def changed_circumstances(settings: PropertyGroup, group: Group) -> str | None:
    """Quick, as it does not read the geometry."""
    for obj, now in zip(group.objects, circumstances_of(settings, group), strict=True):
        if not has_map(obj.data) or "circumstances" not in (record := record_of(obj)):
            return "Shape changed"
        if change := now.change_since(Circumstances(**json.loads(record["circumstances"]))):
            return change
    return None


def staleness(context: Context, group: Group) -> str | None:
    """What has changed since the shape was painted, if anything. Not in Edit Mode."""
    if change := changed_circumstances(context.scene.softness, group):
        return change
    for obj in group.objects:
        with as_shown(obj, context.evaluated_depsgraph_get()) as mesh:
            if surface_of(mesh).digest != record_of(obj)["geometries"]:
                return MESH_CHANGED
    return None


def in_world(context: Context, objects: Sequence[Object]) -> tuple[Surface, Floats]:
    """Painted objects as one surface, with its scores."""
    surfaces, scores = [], []
    for obj in objects:
        surface, scored = shown_scores(obj, context.evaluated_depsgraph_get())
        if len(surface.triangles):
            surfaces.append(Surface(transformed(surface.vertices, np.array(obj.matrix_world)), surface.triangles))
            scores.append(scored[0][0])
    return Surface.joined(surfaces), np.concatenate(scores)

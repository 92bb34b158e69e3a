"""The job that paints shapes, and writing its result."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from bpy.types import Context

from ...core.fingerprint import Fingerprint
from ...core.geometry.shape import Shape
from ...core.maps.painting import Painting
from ...core.measures.score_range import ScoreRange
from ..annotations.upkeep import changing_corrections
from ..blender.meshes import outside_edit_mode
from ..felt.live_grid import LiveGrid
from ..fingerprints import MAP, ON_VERTICES, Source, fingerprint, sources_of, unchanged_groups
from ..jobs import Job
from ..labels import labels
from ..measures import analysis_cache, name_of, path_of
from ..shapes.groups import Group
from ..shapes.reading import read_shapes
from . import maps, material, vertex_groups

# Changes the corrections of the shapes, given each as it was and its map without any corrections.
Correct = Callable[[list[Group], list[Shape], list[Painting]], None]


def begin_painting(
    context: Context, groups: Sequence[Group], measures: Sequence[str], correct: Correct | None = None
) -> tuple[Job, Callable[[Context, Any], list[Group]]]:
    """Also returns what writes the job's result, and gives the groups as they then are.

    Nothing changes before that, so `correct` is called only then.
    """
    for group in groups:
        maps.check_local(group, "paint it")
    models = [*map(path_of, measures)]
    with outside_edit_mode(context):
        shapes = read_shapes(context, groups)
        made_from = [each.made_from for each in sources_of(context, groups, shapes, {*MAP, *ON_VERTICES})]
    upright = [shape.upright(context.scene.softness.up_axis) for shape in shapes]
    given = labels.label_sets(groups, upright)
    # A map whose labels or measure change meanwhile is still written, and shows as stale.
    sources = [Source(group.name, each.only(ON_VERTICES)) for group, each in zip(groups, made_from, strict=True)]

    def write(context: Context, paintings: list[list[Painting]]) -> list[Group]:
        with outside_edit_mode(context):
            groups, fingerprints = unchanged_groups(context, sources, "Paint again"), made_from
            if correct:
                with changing_corrections(mesh for group in groups for mesh in group.meshes):
                    correct(groups, shapes, [each[0] for each in paintings])
                corrected = read_shapes(context, groups)
                paintings = [[each[0].corrected(shape)] for each, shape in zip(paintings, corrected, strict=True)]
                fingerprints = [
                    _taken_again(context, *each, "corrections") for each in zip(groups, made_from, strict=True)
                ]
            write_paintings(context, groups, shapes, paintings, [*map(name_of, measures)], fingerprints)
        show_the_map(context)
        return groups

    measured = [shape.uncorrected for shape in upright] if correct else upright
    return Job("paint", shapes=measured, labels=given, models=models, cache=analysis_cache()), write


def write_paintings(
    context: Context,
    groups: Sequence[Group],
    shapes: Sequence[Shape],
    paintings: Sequence[Sequence[Painting]],
    measures: list[str],
    fingerprints: Sequence[Fingerprint],
    shared: ScoreRange | None = None,
) -> None:
    """As maps, and into the vertex groups and materials that follow them. See `maps.write_maps`."""
    owners = {mesh: obj for group in groups for mesh, obj in group.meshes.items()}.values()
    touched = vertex_groups.touch_ups(context, owners)
    fingerprints = [each.only(MAP) for each in fingerprints]
    maps.write_maps(groups, shapes, paintings, measures, fingerprints, context.scene.softness, shared)
    for obj, kept in touched.items():
        vertex_groups.update_groups(context, obj, kept)
    for group in groups:
        for obj in group.objects:
            material.follow_map(obj)
        if any(touched.get(obj) and obj.modifiers for obj in group.objects):
            accept_own_effect(context, group)


def accept_own_effect(context: Context, group: Group) -> None:
    """A modifier that goes by the map's vertex groups changes the shape with each Paint. That is no edit of it."""
    for obj, digest in zip(group.objects, fingerprint(context, group, {"meshes"}).meshes or (), strict=True):
        if (before := maps.painted_from(obj)) and before.meshes != [digest]:
            maps.record_of(obj)["fingerprint"] = replace(before, meshes=[digest]).to_json()


def show_the_map(context: Context) -> None:
    """In place of the felt's classes or a comparison."""
    settings = context.scene.softness
    settings.show_map, LiveGrid.active = True, None
    if settings.shows == "DIFFERENCE":
        settings.shows = "SOFTNESS"


def _taken_again(context: Context, group: Group, before: Fingerprint, facet: str) -> Fingerprint:
    return replace(before, **{facet: getattr(fingerprint(context, group, {facet}), facet)})

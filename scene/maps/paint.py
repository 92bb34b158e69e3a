"""Paint, from the objects in the scene to their maps."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bpy.types import Context

from ...core.fingerprint import Fingerprint
from ...core.geometry.shape import Shape
from ...core.maps.corrections import corrections_of
from ...core.maps.jobs import measure_shapes
from ...core.maps.painting import Painting
from ...core.measures.score_range import ScoreRange
from ..annotations.upkeep import changing_corrections
from ..blender.meshes import outside_edit_mode
from ..fingerprints import MAP, ON_VERTICES, Source, fingerprint, sources_of, unchanged_groups
from ..jobs.job import Job
from ..labels import labels
from ..measures import analysis_cache, chosen_cues, name_of, path_of
from ..shapes.groups import Group
from ..shapes.reading import read_shapes
from . import maps, material, vertex_groups
from .effects import note_what_holds, point_effects_at_map

# Changes the corrections of the shapes, given each as it was and its painting.
Correct = Callable[[list[Group], list[Shape], list[Painting]], None]


async def paint(
    context: Context, groups: Sequence[Group], measures: Sequence[str], correct: Correct | None = None
) -> list[Group]:
    """Give the shapes a map by each measure, named as in the settings. Returns the shapes as they are afterwards.

    Nothing changes until the job is done, so `correct` is called only then.
    """
    for group in groups:
        maps.check_local(group, "paint it")
    models = [*map(path_of, measures)]

    # Read the shapes.
    with outside_edit_mode(context):
        shapes = read_shapes(context, groups, chosen_cues(context.scene.softness))
        sources = sources_of(context, groups, shapes, {*MAP, *ON_VERTICES})
    upright = [shape.upright(context.scene.softness.up_axis) for shape in shapes]

    # Measure them, and follow their labels.
    measured = await Job(measure_shapes, upright, labels.label_sets(groups, upright), models, analysis_cache())

    with outside_edit_mode(context):
        # A map whose labels or measure have changed meanwhile is still written, and shows as stale.
        geometry = [Source(source.name, source.made_from.only(ON_VERTICES)) for source in sources]
        groups, fingerprints = unchanged_groups(context, geometry, "Paint again"), [each.made_from for each in sources]

        # Apply the corrections.
        if correct:
            with changing_corrections(mesh for group in groups for mesh in group.meshes):
                correct(groups, shapes, [by_measure[0] for by_measure in measured])
            measured = [
                [replace(each, corrections=corrections_of(shape)) for each in by_measure]
                for by_measure, shape in zip(measured, read_shapes(context, groups), strict=True)
            ]
            fingerprints = [_with_new_corrections(context, *each) for each in zip(groups, fingerprints, strict=True)]
        paintings = [[each.corrected() for each in by_measure] for by_measure in measured]

        # Write the maps.
        write_paintings(context, groups, shapes, paintings, [*map(name_of, measures)], fingerprints)
    return groups


def write_paintings(
    context: Context,
    groups: Sequence[Group],
    shapes: Sequence[Shape],
    paintings: Sequence[Sequence[Painting]],
    measures: list[str],
    fingerprints: Sequence[Fingerprint],
    shared: ScoreRange | None = None,
) -> None:
    """Store them as maps, as `maps.write_maps` does, and update the vertex groups and materials that follow those."""
    owners = {mesh: obj for group in groups for mesh, obj in group.meshes.items()}.values()
    touched = vertex_groups.touch_ups(context, owners)
    fingerprints = [each.only(MAP) for each in fingerprints]
    maps.write_maps(groups, shapes, paintings, measures, fingerprints, context.scene.softness, shared)
    for group in groups:
        note_what_holds(group)
    for obj, kept in touched.items():
        vertex_groups.update_groups(context, obj, kept)
    for group in groups:
        for obj in group.objects:
            material.follow_map(obj)
            point_effects_at_map(obj)


def _with_new_corrections(context: Context, group: Group, before: Fingerprint) -> Fingerprint:
    return replace(before, corrections=fingerprint(context, group, {"corrections"}).corrections)

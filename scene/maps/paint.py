"""Paint, from the objects in the scene to their maps."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import NamedTuple

from bpy.types import Context

from ...core.fingerprint import Fingerprint
from ...core.geometry.shape import Shape
from ...core.maps.corrections import corrections_of
from ...core.maps.jobs import measure_each
from ...core.maps.painting import Painting
from ...core.measures.score_range import ScoreRange
from ..annotations.upkeep import changing_corrections
from ..blender.meshes import outside_edit_mode
from ..fingerprints import MAP, ON_VERTICES, Source, fingerprint, sources_of, unchanged_groups
from ..jobs.job import Job, Stream
from ..labels import labels
from ..measures import analysis_cache, chosen_cues, name_of, path_of
from ..shapes.groups import Group, all_groups
from ..shapes.reading import read_shapes, refresh
from . import maps, material, vertex_groups
from .current import to_measure
from .effects import note_what_holds, point_effects_at_map

# Changes the corrections of the shapes, given each as it was and its painting.
Correct = Callable[[list[Group], list[Shape], list[Painting]], None]


class _Read(NamedTuple):
    """A shape as it was sent to be measured."""

    source: Source
    shape: Shape


async def paint(
    context: Context, groups: Sequence[Group], measures: Sequence[str], correct: Correct | None = None
) -> list[Group]:
    """Give the shapes a map by each measure, named as in the settings. Returns the shapes as they are afterwards.

    One whose map is current is not measured again. A window gets each map as it is ready. For a script, and with
    `correct`, nothing changes until all are.
    """
    for group in groups:
        maps.check_local(group, "paint it")
    models, names = [*map(path_of, measures)], [group.name for group in groups]

    # Read the shapes.
    with outside_edit_mode(context):
        refresh(groups)
        stale = groups if correct else to_measure(context, groups, [*map(name_of, measures)])
        shapes = read_shapes(context, stale, chosen_cues(context.scene.softness))
        read = [*map(_Read, sources_of(context, stale, shapes, {*MAP, *ON_VERTICES}), shapes)]
    upright = [shape.upright(context.scene.softness.up_axis) for shape in shapes]
    # Linked duplicates are written together.
    alone = {number for number, group in enumerate(stale) if all(mesh.users == 1 for mesh in group.meshes)}

    # Measure them, and follow their labels.
    waiting: dict[int, list[Painting]] = {}
    if stale:
        with closing(Stream(measure_each, upright, labels.label_sets(stale, upright), models, analysis_cache())) as job:
            while ready := await job.more():
                waiting |= ready
                if Job.in_window is job and not correct and context.mode == "OBJECT" and job.taken < len(read):
                    _write(context, [(read[each], waiting.pop(each)) for each in sorted(alone & {*waiting})], measures)
                    job.has_changed_scene = True

    # Write the rest, and put all on one scale.
    with outside_edit_mode(context):
        _write(context, [(read[each], waiting[each]) for each in sorted(waiting)], measures, correct)
        present = [group for group in all_groups(context) if group.name in names]
        if len(waiting) < len(names):
            _share_a_scale(context, present)
    return sorted(present, key=lambda group: names.index(group.name))


def _write(
    context: Context,
    measured: list[tuple[_Read, list[Painting]]],
    measures: Sequence[str],
    correct: Correct | None = None,
) -> None:
    """A map whose labels or measure have changed meanwhile is still written, and shows as stale."""
    if not measured:
        return
    sources, shapes = [read.source for read, _ in measured], [read.shape for read, _ in measured]
    geometry = [Source(source.name, source.made_from.only(ON_VERTICES)) for source in sources]
    groups, fingerprints = unchanged_groups(context, geometry, "Paint again"), [each.made_from for each in sources]
    paintings = [by_measure for _, by_measure in measured]
    if correct:
        with changing_corrections(mesh for group in groups for mesh in group.meshes):
            correct(groups, shapes, [by_measure[0] for by_measure in paintings])
        paintings = [
            [replace(each, corrections=corrections_of(shape)) for each in by_measure]
            for by_measure, shape in zip(paintings, read_shapes(context, groups), strict=True)
        ]
        fingerprints = [_with_new_corrections(context, *each) for each in zip(groups, fingerprints, strict=True)]
    paintings = [[each.corrected() for each in by_measure] for by_measure in paintings]
    write_paintings(context, groups, shapes, paintings, [*map(name_of, measures)], fingerprints)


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
    fingerprints = [each.only(MAP) for each in fingerprints]
    with _followed(context, groups):
        maps.write_maps(groups, shapes, paintings, measures, fingerprints, context.scene.softness, shared)


def _share_a_scale(context: Context, groups: Sequence[Group]) -> None:
    """As though they had all been written together."""
    groups = [group for group in groups if all(map(maps.has_map, group.meshes))]
    spans = maps.spans_together([obj for group in groups for obj in group.objects])
    changed = {mesh for mesh, own in spans.items() if own != maps.scale_ranges_of(mesh)}
    # A shape that was left as it was may have new vertex groups, materials or effects, too.
    with _followed(context, [group for group in groups if changed & {*group.meshes} or _has_followers(group)]):
        for mesh in changed:
            maps.set_scale_ranges(mesh, spans[mesh], context.scene.softness)


def _has_followers(group: Group) -> bool:
    return any(obj.vertex_groups or obj.modifiers or material.wears_map(obj) for obj in group.objects)


@contextmanager
def _followed(context: Context, groups: Sequence[Group]) -> Iterator[None]:
    """Have the vertex groups, materials and effects follow what the block does to the maps."""
    owners = {mesh: obj for group in groups for mesh, obj in group.meshes.items()}.values()
    touched = vertex_groups.touch_ups(context, owners)
    yield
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

"""Importing a CSV of labels. A worker places them, and Blender takes them in by steps, so its window stays live."""

import gc
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, Mesh

from ...core.annotations.record import ends_json
from ...core.annotations.tracking import tokens_for
from ...core.errors import count_of
from ...core.labels.cycles import in_cycles
from ...core.labels.jobs import place_labels
from ...core.labels.label import Label, labels_not_in
from ..annotations.record import read_annotations
from ..annotations.tokens import read_cells
from ..blender.meshes import outside_edit_mode, readable
from ..fingerprints import sources_of, unchanged_groups
from ..jobs.job import Job
from ..labels import labels
from ..labels.files import other_names
from ..shapes.groups import Group, groups_named
from ..shapes.reading import read_shapes

_FEW = 2000  # labels, which are quick enough for one step


async def import_csv(context: Context, groups: Sequence[Group], path: Path) -> str:
    """Add a CSV's labels to the shapes, apart from those that they have. Returns what to tell the artist."""
    with outside_edit_mode(context):
        shapes, names = read_shapes(context, groups), {group.name: other_names(group) for group in groups}
        sources = sources_of(context, groups, shapes, {"unmodified", "labels"})
    packed, rows = await (job := Job(place_labels, path, shapes, names))

    async def pause() -> None:
        if rows > _FEW // 2:
            gc.freeze()  # A full collection would go through all the labels so far, for over a tenth of a second.
            await job.pause()

    new, placed = list[Label](), 0
    for shape, own in zip(shapes, packed, strict=True):
        arriving = list[Label]()
        for each in own:
            await pause()
            arriving += each.on(shape)
        await _work_out(arriving, pause)
        if arriving:
            await _work_out(present := labels.last_seen(*groups_named(context, [shape.name])), pause)
            await pause()
            new += labels_not_in(present, arriving)
        placed += len(arriving)

    if wanted := await _prepared(context, [*names], new, pause):
        await pause()
        groups = unchanged_groups(context, sources, "Import again")
        meshes = [mesh for group in groups for mesh in group.meshes if mesh.session_uid in wanted]
        # Zones and the like may have changed meanwhile.
        labels.store({mesh: replace(read_annotations(mesh), **wanted[mesh.session_uid]) for mesh in meshes}, True)
        job.has_changed_scene = True
        try:
            await pause()
            for mesh in _meshes(wanted):
                with readable(mesh) as data:
                    read_cells(data)  # for the update that follows
            await pause()
        finally:
            for mesh in _meshes(wanted):
                mesh.update_tag()
    skipped = {"were there already": placed - len(new), "are for other shapes": rows - placed}
    return "; ".join([f"Imported {count_of(len(new), 'label')}", *(f"{n:,} {why}" for why, n in skipped.items() if n)])


async def _prepared(
    context: Context, names: list[str], new: list[Label], pause: Callable[[], Awaitable[None]]
) -> dict[int, dict[str, Any]]:
    """By session id, the ends and raters of each mesh that gets any of the labels.

    What storing them and the sidebar will ask of these is worked out here, a step at a time, and is remembered.
    """
    await pause()
    changed = labels.changed_by(groups := groups_named(context, names), new)
    wanted = {mesh.session_uid: {"ends": each.ends, "raters": each.raters} for mesh, each in changed.items()}
    by_shape = [
        [(obj.name_full, changed.get(mesh) or read_annotations(mesh)) for mesh, obj in group.meshes.items()]
        for group in groups
        if changed.keys() & group.meshes.keys()
    ]
    for records in by_shape:
        for _name, record in records:
            await pause()
            tokens_for(record.ends)
            await pause()
            ends_json(record.ends, record.raters)
        await pause()
        paired = labels.paired(records)
        await _work_out(paired, pause)
        await pause()
        in_cycles(paired)
    return wanted


async def _work_out(some: Sequence[Label], pause: Callable[[], Awaitable[None]]) -> None:
    """All that a label remembers."""
    for start in range(0, len(some), _FEW):
        await pause()
        _ = [(each.meaning, each.a.spot.as_json, each.b.spot.as_json) for each in some[start : start + _FEW]]


def _meshes(session_ids: Collection[int]) -> list[Mesh]:
    return [mesh for mesh in bpy.data.meshes if mesh.session_uid in session_ids]

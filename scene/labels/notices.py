"""Telling the artist of annotations that no longer count. Reads records only, so it is safe while drawing."""

from collections import defaultdict
from dataclasses import replace

import bpy
from bpy.types import Object

from ...core.errors import count_of
from ..annotations import upkeep
from ..annotations.record import RECORD, read_annotations
from ..blender.hierarchy import root_of


def notices() -> list[str]:
    """A line on any lost annotations, and one on any labels that are parted between shapes."""
    return [*lost_notice(), *parted_notice()]


def lost_notice() -> list[str]:
    """A line on the annotations that edits have removed, or nothing."""
    objects = _annotated_objects()
    labels = _unused_pairs(objects)[0]
    kinds = sorted({kind for obj in objects for kind in read_annotations(obj.data).lost_kinds})
    lost = [count_of(len(labels), "label")] if labels else []
    lost += [f"some {kind}" for kind in kinds]
    if not lost:
        return []
    *others, last = lost
    listed = f"{', '.join(others)} and {last}" if others else last
    return [f"{listed.capitalize()} went with the surface that an edit removed"]


def parted_notice() -> list[str]:
    """A line on the labels whose two ends are now on different shapes, or nothing."""
    parted = _unused_pairs(_annotated_objects())[1]
    return [f"Not used until their objects are one shape again: {count_of(len(parted), 'label')}"] if parted else []


def dismiss_lost() -> None:
    """Clear the notice of lost annotations, and remove the ends that lost labels left behind."""
    upkeep.refresh(meshes := {obj.data for obj in _annotated_objects()})
    lost = _unused_pairs(_annotated_objects())[0]
    for mesh in meshes:
        before = read_annotations(mesh)
        ends = {key: end for key, end in before.ends.items() if key[0] not in lost}
        if (after := replace(before, ends=ends, lost_labels=frozenset(), lost_kinds=frozenset())) != before:
            upkeep.store(mesh, after)


def _annotated_objects() -> list[Object]:
    meshes = {mesh for mesh in bpy.data.meshes if RECORD in mesh}
    return [obj for obj in bpy.data.objects if obj.data in meshes and obj.users_collection] if meshes else []


def _unused_pairs(objects: list[Object]) -> tuple[set[int], set[int]]:
    """Those that lost an end, and those whose two ends are on different shapes."""
    lost: set[int] = set()
    shapes: dict[Object, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for obj in objects:
        annotations = read_annotations(obj.data)
        lost |= annotations.lost_labels
        for in_shape, here in zip(shapes[root_of(obj)], annotations.sides, strict=True):
            in_shape |= here
    whole = {pair for have_a, have_b in shapes.values() for pair in have_a & have_b}
    have_a, have_b = (set().union(*(sides[side] for sides in shapes.values())) for side in (0, 1))
    return lost | (have_a ^ have_b), (have_a & have_b) - whole

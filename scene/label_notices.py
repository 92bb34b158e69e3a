"""Telling the artist of labels that no longer count. Reads ledgers only, so it is safe while drawing."""

from collections import defaultdict
from dataclasses import replace

import bpy
from bpy.types import Object

from ..core.errors import count_of
from . import label_upkeep
from .label_ledger import LEDGER, read_ledger, write_ledger
from .shapes import root_of


def notices() -> list[str]:
    return [*lost_notice(), *parted_notice()]


def lost_notice() -> list[str]:
    lost = _unused_pairs()[0]
    return [f"{count_of(len(lost), 'label')} went with the surface that an edit removed"] if lost else []


def parted_notice() -> list[str]:
    parted = _unused_pairs()[1]
    return [f"Not used until their objects are one shape again: {count_of(len(parted), 'label')}"] if parted else []


def dismiss_lost() -> None:
    """Also removes the ends that the lost labels left behind."""
    lost = _unused_pairs()[0]
    for mesh in {obj.data for obj in _labelled_objects() if not obj.data.library}:
        label_upkeep.refresh([mesh])
        label_upkeep.store(mesh, {key: end for key, end in read_ledger(mesh).ends.items() if key[0] not in lost}, {})
        write_ledger(mesh, replace(read_ledger(mesh), lost=frozenset()))
        mesh.update_tag()


def _labelled_objects() -> list[Object]:
    meshes = {mesh for mesh in bpy.data.meshes if LEDGER in mesh}
    return [obj for obj in bpy.data.objects if obj.data in meshes and obj.users_collection] if meshes else []


def _unused_pairs() -> tuple[set[int], set[int]]:
    """Those that lost an end, and those whose two ends are on different shapes."""
    lost: set[int] = set()
    shapes: dict[Object, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for obj in _labelled_objects():
        ledger = read_ledger(obj.data)
        lost |= ledger.lost
        for in_shape, here in zip(shapes[root_of(obj)], ledger.sides, strict=True):
            in_shape |= here
    whole = {pair for have_a, have_b in shapes.values() for pair in have_a & have_b}
    have_a, have_b = (set().union(*(sides[side] for sides in shapes.values())) for side in (0, 1))
    return lost | (have_a ^ have_b), (have_a & have_b) - whole

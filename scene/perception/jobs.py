"""The jobs that need Blender's Decimate."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import bpy
import numpy as np

from ...core.errors import SoftnessError, error_context
from ...core.geometry.surface import Surface
from ...core.jobs.progress import Progress
from ...core.perception.metrics import METRICS
from ...core.perception.palette import Palette, fewest_within, palette_files, target_counts
from ...core.perception.settings import StudyDesign
from ...core.perception.study import new_study, study_bytes
from ..blender.meshes import mesh_from, surface_of
from ..blender.serializing import deserialize_meshes, serialize_meshes

if TYPE_CHECKING:
    from .simplifier import Simplifier

_FEWEST_DISTINCT = 5


def even_lods(
    progress: Progress, name: str, blend: bytes, count: int, lightest: float, metric: str
) -> tuple[bytes, list[float]]:
    """`count` LODs of the serialized meshes, heaviest first, and each one's distance from the one before."""
    from .lod_search import LodSearch

    with error_context(name):
        simplifier, whole = _opened(blend)
        aims, distances = LodSearch(simplifier, whole, metric).even(count, lightest, progress.part(0, 1, "Searching"))
    return serialize_meshes([*map(simplifier.mesh, aims)]), distances


def lightest_lod(
    progress: Progress, name: str, blend: bytes, distance: float, metric: str
) -> tuple[bytes, list[float]]:
    """The lightest mesh within that distance of the serialized meshes, and its own distance."""
    from ...core.perception.distances import ReferenceDistance

    with error_context(name):
        simplifier, whole = _opened(blend)
        distance_to, found = ReferenceDistance(whole, metric), dict[int, float]()

        def is_within(vertices: int) -> bool:
            progress.part(min(len(found) / 12, 0.95), 1, "Searching")
            level = simplifier.level(vertices)
            found[vertices] = distance_to(level) if level.face_areas.any() else np.inf
            return found[vertices] <= distance

        if (fewest := fewest_within(simplifier.vertices, is_within)) is None:
            nearest = f" The nearest is at {min(found.values()):.3g}" if found else ""
            raise SoftnessError(f"No lighter mesh is within {distance:g} by {METRICS[metric].label}.{nearest}")
    return serialize_meshes([simplifier.mesh(fewest)]), [found[fewest]]


def make_palette(progress: Progress, name: str, surface: Surface, levels: int) -> dict[str, bytes]:
    """The files of the surface's palette, by name."""
    return palette_files(_palette(name, surface, levels, progress))


def make_study(
    progress: Progress, models: list[tuple[str, Surface]], recipe: str, design: StudyDesign
) -> tuple[bytes, int]:
    """A bisection study of the named surfaces: its file, and how many trials a participant gets."""
    from ...core.geometry.tidy import split_at_creases

    palettes = [_palette(name, surface, design.levels, step) for (name, surface), step in progress.each(models)]
    shaded = [replace(each, levels=[*map(split_at_creases, each.levels)]) for each in palettes]
    made = new_study(shaded, design.trials, design.practice, design.seed)
    return study_bytes(made, recipe), len(made.trials)


def _opened(blend: bytes) -> tuple["Simplifier", Surface]:
    from .simplifier import Simplifier

    bpy.ops.wm.read_homefile(use_empty=True)
    meshes = deserialize_meshes(blend)
    # Joining keeps slots apart only by their materials.
    stand_ins = [bpy.data.materials.new("slot") for _ in meshes[0].materials]
    for mesh in meshes:
        for slot, material in enumerate(stand_ins):
            mesh.materials[slot] = material
    whole = Surface.joined([surface_of(mesh) for mesh in meshes])
    return Simplifier(meshes, whole), whole


def _palette(name: str, surface: Surface, count: int, progress: Progress) -> Palette:
    from ...core.perception.distances import distance_matrices
    from .simplifier import Simplifier

    with error_context(name):
        # Blender holds positions in single precision.
        middle = surface.bounds.mean(axis=0)
        surface = Surface(surface.vertices - middle, surface.triangles)
        simplifier = Simplifier([mesh_from(surface, name)], surface)
        wanted = target_counts(simplifier.vertices, count)
        levels = list(simplifier.levels(_each(wanted, progress.part(0, 0.05, "Simplifying"))).values())
        if len(levels) < _FEWEST_DISTINCT:
            raise SoftnessError(f"Only {len(levels)} of its {count} levels differ. It is too light for a palette")
        distances = distance_matrices(levels, progress=progress.part(0.05, 1))
    levels = [Surface(level.vertices + middle, level.triangles) for level in levels]
    return Palette(name, levels, np.array([len(level.vertices) for level in levels]), distances)


def _each(counts: Sequence[int], progress: Progress) -> Iterator[int]:
    return (count for count, _ in progress.each(counts))

"""Working out from two snapshots of a mesh what kind of edit lies between them."""

import numpy as np

from ..arrays import Floats, similarity, transformed
from ..geometry.surface import Surface
from .edits import Applied, Edit, Moved, Remodelled, Replaced, affine
from .relocating import LEAST_REACH, TOUCHING, keys_of, share_kept
from .snapshot import Snapshot, diagonal_of


def edit_between(before: Snapshot, after: Snapshot, kept_attributes: bool) -> Edit:
    """The edit that turned one snapshot into the other.

    `kept_attributes` is whether the edited mesh still has those that were written on it.
    """
    same_faces = before.topology == after.topology
    if same_faces and (_same_rest(before, after) if kept_attributes else _is_in_same_order(before, after)):
        return Moved(before, after)
    if before.stages and _is_same_mesh(before.stages[-1].surface, after.surface):
        return Applied(before, after)
    copied = _copied_from(before, after) if kept_attributes else None
    if kept_attributes and copied is None:
        return Remodelled(before, after)
    if not len(before.surface.triangles):  # Only the spots' positions are known.
        return Replaced(before, after, np.eye(4), TOUCHING)
    if (matrix := _placement(before, after, copied)) is not None:
        return Replaced(before, after, matrix)
    # Copies that hardly ever coincide come from a finer mesh, and are near enough.
    if copied and _has_distinct_origins(after):
        return Remodelled(before, after)
    return Edit(before, after)


def join_of(part: Snapshot, whole: Snapshot) -> Edit:
    """The edit that takes an object that has gone onto a mesh that it may have been joined into."""
    return Replaced(part, whole, np.linalg.pinv(whole.matrix) @ part.matrix, LEAST_REACH / 2)


def _same_rest(before: Snapshot, after: Snapshot) -> bool:
    if before.rest is None or after.rest is None:
        return True
    return np.array_equal(before.rest[before.known], after.rest[before.known])


def _is_in_same_order(before: Snapshot, after: Snapshot) -> bool:
    """For two meshes with the same faces by number. Loose triangles have those in any order."""
    if after.surface.triangles.size > 2 * len(after.surface.vertices):
        return True
    old, new = before.surface.vertices[before.known], after.surface.vertices[before.known]
    return np.array_equal(old, new) or not np.array_equal(affine(old, new), np.eye(4))


def _is_same_mesh(first: Surface, second: Surface) -> bool:
    """In any order of the vertices."""
    if first.vertices.shape != second.vertices.shape or not len(first.vertices):
        return False
    ordered = np.sort(first.vertices, axis=0), np.sort(second.vertices, axis=0)
    return bool(np.allclose(*ordered, rtol=0, atol=TOUCHING * diagonal_of(first.vertices)))


def _has_distinct_origins(snapshot: Snapshot) -> bool:
    """Whether nearly all of its faces came from three different points."""
    assert snapshot.rest is not None
    areas = Surface(snapshot.rest, snapshot.surface.triangles).face_areas
    return np.count_nonzero(areas) > 0.9 * np.count_nonzero(snapshot.surface.face_areas)


def _copied_from(before: Snapshot, after: Snapshot) -> tuple[Floats, Floats] | None:
    """Voxel Remesh gives each new vertex the attributes of the nearest old one, which say only roughly where it is.

    If that may be what has happened: the positions of some old vertices, and those of their copies.
    """
    if (
        before.rest is None
        or after.rest is None
        or not len(before.surface.triangles)
        or not len(after.surface.triangles)
    ):
        return None
    old_keys, new_keys = keys_of(before.rest), keys_of(after.rest)
    order = np.argsort(old_keys)
    sources = order[np.searchsorted(old_keys, new_keys, sorter=order).clip(max=len(order) - 1)]
    is_copy = old_keys[sources] == new_keys
    if not (is_copy.all() if before.kept is None else is_copy.any()):
        return None
    old, new = before.surface.vertices[sources[is_copy]], after.surface.vertices[is_copy]
    if (old == new).all(axis=1).mean() > 0.1:
        return None
    copies, is_distinct = (old.astype(float), new.astype(float)), _has_distinct_origins(after)
    # These may as well be the old vertices themselves, bent and then triangulated, welded or thickened.
    if is_distinct and np.isin(old_keys[before.known], new_keys).all():
        return None
    misses = np.linalg.norm(transformed(copies[0], similarity(*copies)) - copies[1], axis=1)
    if np.quantile(misses, 0.95) < np.sqrt(2 * np.median(after.surface.face_areas)):
        return copies
    is_mostly_kept = before.kept is None and share_kept(before, old_keys, new_keys, after.surface) > 0.5
    return None if is_distinct or is_mostly_kept else copies


def _placement(before: Snapshot, after: Snapshot, copied: tuple[Floats, Floats] | None) -> Floats | None:
    from ..geometry.alignment import alignment, alignment_near  # scipy: Blender imports this module at start-up.

    if not len(before.surface.triangles) or not len(after.surface.triangles):
        return None
    old, new = (each.surface.part(slice(None))[0] for each in (before, after))
    # The surface has stayed where it was in the object, or else in the world.
    likely = [np.eye(4)]
    if not np.array_equal(before.matrix, after.matrix):
        likely.append(np.linalg.pinv(after.matrix) @ before.matrix)
    if copied:
        rough = similarity(*copied)
        least, *misses = (
            np.linalg.norm(transformed(copied[0], each) - copied[1], axis=1).mean() for each in (rough, *likely)
        )
        if not (likely := [each for each, miss in zip(likely, misses, strict=True) if miss <= 1.5 * least]):
            return alignment_near(old, new, rough)
    # Without the add-on anything may have been done to it, and nothing may be left to tell which way round it is.
    has_old_vertices = (
        np.isin(keys_of(before.surface.vertices[before.known]), keys_of(after.surface.vertices)).mean() > 0.5
    )
    is_unsure = before.is_from_file and not copied and not has_old_vertices
    return alignment(old, new, likely, is_unsure)

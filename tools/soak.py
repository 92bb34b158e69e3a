"""Random edits of annotated meshes: is any label, ranked point, zone or correction lost, or put on a wrong spot?

trimesh says where each should be after an edit, and whether the surface is still there.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import Path

import bpy
import numpy as np
import trimesh
from bpy.types import Object
from soak_edits import EDITS, Editor, Effect, as_trimesh, blend_at, is_broken

import softness
from softness.core.labels.label import Label
from softness.core.labels.pairs import Answer
from softness.core.teaching.placing import Placer
from softness.scene.annotations.record import read_annotations
from softness.scene.annotations.upkeep import changing_corrections
from softness.scene.blender.correction_layers import correct, layer_of, read_layer
from softness.scene.io.mesh_files import silenced
from softness.scene.labels import labels
from softness.scene.labels.notices import dismiss_lost, lost_notice
from softness.scene.shapes.groups import all_groups
from softness.scene.shapes.reading import read_shapes
from softness.scene.surveys.ranked_points import add_ranked_points

SAMPLES = Path(__file__).parents[1] / "samples"
EDITS_A_SHAPE = 20
# As shares of the diagonal: how near the surface must be to count as still there, and how far off is a wrong spot.
# Where the surface itself has moved away, a spot may slide along it by as much again.
STILL_THERE, WRONG = 0.004, 0.015
_FEWEST_FACES, _MOST_FACES = 300, 12_000


@dataclass
class State:
    surface: trimesh.Trimesh
    places: dict[tuple[object, ...], np.ndarray]  # by kind and identity, in the world
    corrections: np.ndarray  # (V, 2)


@dataclass
class Tally:
    edits: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0, help=f"of the first shape; each takes {EDITS_A_SHAPE} edits")
    options = parser.parse_args()
    softness.register()
    tally = soak(options.edits, options.seed, lambda fault: print(fault, file=sys.stderr, flush=True))
    print(f"{tally.edits.total():,} edits: {dict(tally.edits)}")
    print(*(f"{number:9,} {what}" for what, number in sorted(tally.counts.items())), sep="\n")
    print(f"{len(tally.faults):9,} faults", flush=True)
    os._exit(bool(tally.faults))  # The bpy module can hang on its way out.


def soak(edits: int, seed: int, tell: Callable[[str], None] = print) -> Tally:
    tally = Tally()
    for number in takewhile(lambda _: tally.edits.total() < edits, count(seed)):
        known = len(tally.faults)
        with tempfile.TemporaryDirectory() as folder, silenced():
            _soak_one_shape(number, Path(folder), tally)
        for fault in tally.faults[known:]:
            tell(fault)
    return tally


def _soak_one_shape(seed: int, folder: Path, tally: Tally) -> None:
    random = np.random.default_rng(seed)
    editor = Editor(random, folder)
    _open_shape(seed, folder)
    _annotate(random)
    bpy.ops.ed.undo_push()
    before = _state()
    for step in range(EDITS_A_SHAPE):
        name = "validate" if is_broken(editor.obj) else _next_edit(random, before.surface)
        bpy.ops.ed.undo_push()
        editor.undo_steps, area = 0, before.surface.area
        effect = getattr(editor, name)()
        after, where = _state(), f"Seed {seed}, edit {step}, {name}"
        tally.edits[name] += 1
        tally.faults += [f"{where}: {fault}" for fault in _check(before, after, effect, tally.counts)]
        if name not in ("reopen", "without_the_add_on") and random.random() < 0.3:
            tally.faults += [f"{where}: {fault}" for fault in _undo(before, editor.undo_steps, tally.counts)]
            if random.random() < 0.7:
                tally.faults += [f"{where}: {fault}" for fault in _undo(after, -editor.undo_steps, tally.counts)]
        if lost_notice():
            dismiss_lost()
        if (before := _state()).surface.area < 1e-3 * area:  # Remeshing an open mesh can leave next to nothing.
            return
        if len(before.places) < 30:
            _annotate(random)
            before = _state()


def _open_shape(seed: int, folder: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    if seed % 5 == 0:  # With the seams that a GLB splits.
        bpy.ops.wm.ply_import(filepath=str(SAMPLES / "sofa.ply"))
        bpy.ops.export_scene.gltf(filepath=str(folder / "sofa.glb"))
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=str(folder / "sofa.glb"))
    elif seed % 5 == 1:
        bpy.ops.wm.ply_import(filepath=str(SAMPLES / "sandal_sole.ply"))
    else:
        getattr(bpy.ops.mesh, f"primitive_{('monkey', 'torus', 'cube')[seed % 5 - 2]}_add")()
    bpy.context.view_layer.objects.active = bpy.context.selected_objects[0]


def _annotate(random: np.random.Generator) -> None:
    bpy.ops.object.mode_set(mode="OBJECT")
    (group,), obj = all_groups(bpy.context), bpy.context.object
    (shape,), surface = read_shapes(bpy.context, [group]), as_trimesh([obj])
    points = trimesh.sample.sample_surface(surface, 36, seed=int(random.integers(2**31)))[0]
    corners = random.choice(np.unique(surface.faces), 10)
    places = [*map(Placer(shape).place, [*points[:30], *surface.vertices[corners]])]
    pairs = random.permutation(len(places)).reshape(-1, 2)
    labels.change([group], add=[Label(places[a], places[b], Answer.A) for a, b in pairs if places[a] != places[b]])
    rater = f"Rater {random.integers(2**31)}"
    for vertex in np.unique(surface.vertices[corners[:4]], axis=0, return_index=True)[1]:
        add_ranked_points(group, rater, {obj.data: corners[[vertex]]})
    for centre in points[30:]:
        bpy.ops.softness.add_zone(centre=centre, radius=0.05 * surface.scale)
    heights = surface.vertices @ random.normal(size=3)
    with changing_corrections([obj.data]):
        correct(obj, heights > np.median(heights), random.uniform())


def _next_edit(random: np.random.Generator, surface: trimesh.Trimesh) -> str:
    avoided = {"subdivide", "duplicate_a_part"} if len(surface.faces) > _MOST_FACES else set()
    if len(surface.faces) < _FEWEST_FACES:
        avoided = {"decimate", "decimate_in_edit_mode", "delete_a_part"}
    return str(random.choice([name for name in EDITS if name not in {*avoided, "validate"}]))


def _objects() -> list[Object]:
    return [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]


def _state() -> State:
    """From the records as the add-on has left them, with no call that would make it look again."""
    bpy.context.view_layer.update()
    places, corrections = dict[tuple[object, ...], np.ndarray](), []
    for obj in _objects():
        vertices, annotations = as_trimesh([obj]).vertices, read_annotations(obj.data)
        places |= {("label", *key): end.spot.among(vertices) for key, end in annotations.ends.items()}
        places |= {("ranked point", *each[1:]): each.spot.among(vertices) for each in annotations.ranked}
        turn = np.array(obj.matrix_world)[:3, :3]
        places |= {("zone", each.order): each.spot.among(vertices) + turn @ each.offset for each in annotations.dabs}
        layer = read_layer(copy := obj.data.copy(), layer_of(obj))  # Edit Mode hides the mesh's own.
        corrections.append(np.zeros((len(vertices), 2)) if layer is None else layer)
        bpy.data.meshes.remove(copy)
    return State(as_trimesh(_objects()), places, np.concatenate(corrections))


def _check(before: State, after: State, effect: Effect, counts: Counter[str]) -> list[str]:
    if not len(after.surface.faces):
        return []
    size, faults, told = after.surface.scale, [], bool(lost_notice())
    places = np.array(list(before.places.values()))
    expected, slacks = effect.move(places), effect.slack(places)
    gaps, removed = trimesh.proximity.closest_point(after.surface, expected)[1], effect.removed(expected)
    if _has_only_lost_faces(before.surface, after.surface):  # As Decimate does to loose triangles.
        removed = removed | (gaps > 1e-5 * size)
    for key, position, gap, slack, is_removed in zip(before.places, expected, gaps, slacks, removed, strict=True):
        counts[f"{key[0]}s followed through an edit"] += 1
        if key in after.places:
            if (miss := np.linalg.norm(after.places[key] - position) - 2 * gap - slack) > WRONG * size:
                faults.append(f"a {key[0]} is {miss / size:.1%} of the diagonal from its spot")
        elif not told:
            faults.append(f"a {key[0]} went without a word")
        elif effect.unwatched:
            counts["reported as lost with the add-on off"] += 1
        elif (
            gap < STILL_THERE * size
            and not is_removed
            and not _is_collapsed(key, before, 3 * STILL_THERE * size + slack)
        ):
            faults.append(f"a {key[0]} is lost, {gap / size:.2%} of the diagonal from the surface")
        else:
            counts["reported as gone with their surface"] += 1
    if not (effect.unwatched and told and not after.corrections.any()):
        faults += _check_corrections(before, after, effect, counts)
    return faults


def _has_only_lost_faces(before: trimesh.Trimesh, after: trimesh.Trimesh) -> bool:
    old, new = ({*map(bytes, each.triangles_center[each.area_faces > 0].astype("f4"))} for each in (before, after))
    return new < old


def _is_collapsed(key: tuple[object, ...], before: State, near: float) -> bool:
    """A label whose two ends lie together may become one point."""
    ends = [before.places.get((*key[:2], side)) for side in (0, 1)]
    if key[0] != "label" or ends[0] is None or ends[1] is None:
        return False
    return bool(np.linalg.norm(ends[0] - ends[1]) < near)


def _check_corrections(before: State, after: State, effect: Effect, counts: Counter[str]) -> list[str]:
    """At points far enough from a correction's edge for both meshes' faces not to reach across it."""
    points, own_faces = trimesh.sample.sample_surface(before.surface, 24, seed=0)[:2]
    corners = before.surface.faces[own_faces]
    expected, values = effect.move(points), blend_at(before.surface, points, before.corrections)
    _, gaps, faces = trimesh.proximity.closest_point(after.surface, expected)
    scale = np.linalg.norm(expected.std(axis=0)) / np.linalg.norm(points.std(axis=0))
    reaches = 1.5 * np.linalg.norm(after.surface.triangles[faces] - expected[:, None], axis=2).max(axis=1) / scale
    found, faults = blend_at(after.surface, expected, after.corrections), []
    for point, own_corners, value, reach, gap, now in zip(points, corners, values, reaches, gaps, found, strict=True):
        near = (
            np.linalg.norm(before.surface.triangles - point, axis=2).min(axis=1) < reach + 0.03 * before.surface.scale
        )
        # The other half of a quad counts too, since a subdivision blends all four corners.
        near |= np.isin(before.surface.faces, own_corners).sum(axis=1) > 1
        around = before.corrections[before.surface.faces[near]].reshape(-1, 2)
        if gap < STILL_THERE * after.surface.scale and len(around) and np.abs(around - value).max() < 0.02:
            counts["corrections followed through an edit"] += 1
            if np.abs(now - value).max() > 0.1:
                faults.append(f"a correction of {value.round(2)} has become {now.round(2)}")
    return faults


def _undo(expected: State, steps: int, counts: Counter[str]) -> list[str]:
    """Or redo, for fewer than none. All must be exactly as it was."""
    for _ in range(abs(steps)):
        (bpy.ops.ed.undo if steps > 0 else bpy.ops.ed.redo)()
    counts["steps undone or redone"] += abs(steps)
    now, move = _state(), "an undo" if steps > 0 else "a redo"
    same = now.places.keys() == expected.places.keys() and all(
        np.allclose(now.places[key], place, atol=1e-4 * now.surface.scale) for key, place in expected.places.items()
    )
    faults = [f"{move} has not brought the spots back"] * (not same)
    if now.corrections.shape != expected.corrections.shape or not np.allclose(now.corrections, expected.corrections):
        faults.append(f"{move} has not brought the corrections back")
    return faults


if __name__ == "__main__":
    main()

"""How well the field's maps survive changes that leave an asset what it is. Run benchmark_field.py first."""

import argparse
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from softness.core.arrays import Floats, Ints
from softness.core.geometry.appearance import CUES, Appearance
from softness.core.geometry.surface import Surface
from softness.core.measures.model_file import read_model
from softness.core.ranking.entry import mean_softness

# A change gives the new surface, and for each old vertex the new one at its place.
Change = Callable[[Surface], tuple[Surface, Ints | slice]]
# A map with less spread than this, half the gradient inside a soft part, is flat: its correlation would be noise's.
_FLAT = 0.05
_IN_A_ROOM = 12
# For each of a triangle's four children, its corners' barycentric weights in the triangle.
_CHILDREN = (
    np.array(
        [
            [[2, 0, 0], [1, 1, 0], [1, 0, 1]],
            [[1, 1, 0], [0, 2, 0], [0, 1, 1]],
            [[1, 0, 1], [0, 1, 1], [0, 0, 2]],
            [[1, 1, 0], [0, 1, 1], [1, 0, 1]],
        ]
    )
    / 2
)


def with_children(surface: Surface, vertices: Floats, triangles: Ints, children: Floats) -> Surface:
    """A surface that has (C, 3, 3) `children` in place of each triangle, with their materials and layers."""
    if not surface.appearance:
        return Surface(vertices, triangles)
    objects = [
        replace(
            each,
            face_materials=np.repeat(each.face_materials, len(children)),
            layers={
                name: (children @ layer[:, None]).reshape(-1, *layer.shape[1:]) for name, layer in each.layers.items()
            },
        )
        for each in surface.appearance.objects
    ]
    return Surface(vertices, triangles, replace(surface.appearance, objects=objects))


def subdivided(surface: Surface) -> tuple[Surface, slice]:
    vertices, triangles = trimesh.remesh.subdivide(surface.vertices, surface.triangles)[:2]
    return with_children(surface, vertices, triangles, _CHILDREN), slice(len(surface.vertices))


def split(surface: Surface) -> tuple[Surface, Ints]:
    corners = surface.triangles.ravel()
    places = np.zeros(len(surface.vertices), int)
    places[corners] = np.arange(len(corners))
    return replace(
        surface, vertices=surface.vertices[corners], triangles=np.arange(len(corners)).reshape(-1, 3)
    ), places


def reordered(surface: Surface) -> tuple[Surface, Ints]:
    order = np.random.default_rng(0).permutation(len(surface.vertices))
    return replace(
        surface, vertices=surface.vertices[order], triangles=np.argsort(order)[surface.triangles]
    ), np.argsort(order)


def turned(surface: Surface, axis: str, radians: float) -> Surface:
    return replace(surface, vertices=Rotation.from_euler(axis, radians).apply(surface.vertices))


CHANGES: dict[str, Change] = {
    "scaled and moved": lambda old: (replace(old, vertices=old.vertices * 37 + 100), slice(None)),
    "turned": lambda old: (turned(old, "z", 1), slice(None)),
    "subdivided": subdivided,
    "split": split,
    "reordered": reordered,
    "flipped": lambda old: (
        with_children(old, old.vertices, old.triangles[:, ::-1], np.eye(3)[None, ::-1]),
        slice(None),
    ),
}


def room_of(surfaces: Sequence[Surface]) -> Surface:
    """One shape in which they stand four to a row, each a metre across, and half a metre apart."""
    placed = [
        Surface(
            (each.vertices - each.bounds[0]) / each.extents.max() + [1.5 * (number % 4), 1.5 * (number // 4), 0],
            each.triangles,
        )
        for number, each in enumerate(surfaces)
    ]
    objects = [obj for each in surfaces for obj in (each.appearance or Appearance.bare(len(each.triangles))).objects]
    return replace(Surface.joined(placed), appearance=Appearance(objects))


def main() -> None:
    from benchmark_field import FOLDS, model_without
    from field_examples import sources_in
    from train_field import add_benchmarks

    from softness.scene.io.mesh_files import read_mesh_file

    parser = argparse.ArgumentParser(description=__doc__)
    add_benchmarks(parser)
    parser.add_argument("--rooms", type=int, default=1, help=f"how many times {_IN_A_ROOM} assets to take of each fold")
    options = parser.parse_args()
    found, random = defaultdict[str, list[float]](list), np.random.default_rng(0)
    for fold in FOLDS * options.rooms:
        measure = read_model(model_without(fold, options.work))[0]
        left_out = [
            each for each in sources_in(options.assets, options.shapes) if each.is_asset and each.row["fold"] == fold
        ]
        chosen = random.choice(len(left_out), _IN_A_ROOM, replace=False)
        surfaces = [read_mesh_file(left_out[index].path, None, CUES).upright.surface for index in chosen]
        in_room = measure.sample(room_of(surfaces), np.empty((0, 3))).values
        for surface, there in zip(
            surfaces, np.split(in_room, np.cumsum([len(each.vertices) for each in surfaces])), strict=False
        ):
            before, tipped = (
                measure.sample(each, np.empty((0, 3))).values
                for each in (surface, turned(surface, "x", np.radians(70)))
            )
            for name, after in (("tipped by 70 degrees", tipped), ("in a room", there)):
                found[name].append(abs(mean_softness(surface, after) - mean_softness(surface, before)))
            for name, change in CHANGES.items() if before.std() >= _FLAT else ():
                changed, places = change(surface)
                found[name].append(np.corrcoef(before, measure.sample(changed, np.empty((0, 3))).values[places])[0, 1])
    for name, values in found.items():
        if name in CHANGES:
            below = f"{sum(value < 0.97 for value in values)} of {len(values)} below 0.97"
            print(f"{name}: correlation median {np.median(values):.3f}, least {min(values):.3f}; {below}")
        else:
            print(f"{name}: the mean score of {len(values)} assets changes by {np.mean(values):.3f} on average")


if __name__ == "__main__":
    main()
    print(end="", flush=True)
    os._exit(0)  # bpy 4.5 can hang on its way out once trimesh has been used.

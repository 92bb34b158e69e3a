"""How well the field's maps survive changes that leave a form as it is, and how sure it is of strange shapes."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from softness.core.arrays import Floats, Ints
from softness.core.geometry.surface import Surface
from softness.core.measures.kinds import BUNDLED
from softness.core.measures.model_file import read_model
from softness.scene.blender.meshes import surface_of

# A change gives the new surface, and for each old vertex the new one at its place.
Change = Callable[[Surface], tuple[Surface, Ints | slice]]
# A map with less spread than this is one colour, and its correlation would be that of noise.
_EVEN = 0.03


def subdivided(surface: Surface) -> tuple[Surface, slice]:
    vertices, triangles = trimesh.remesh.subdivide(surface.vertices, surface.triangles)[:2]
    return Surface(vertices, triangles), slice(len(surface.vertices))


def split(surface: Surface) -> tuple[Surface, Ints]:
    corners = surface.triangles.ravel()
    places = np.zeros(len(surface.vertices), int)
    places[corners] = np.arange(len(corners))
    return Surface(surface.vertices[corners], np.arange(len(corners)).reshape(-1, 3)), places


def reordered(surface: Surface) -> tuple[Surface, Ints]:
    random = np.random.default_rng(0)
    order = random.permutation(len(surface.vertices))
    return Surface(surface.vertices[order], random.permutation(np.argsort(order)[surface.triangles])), np.argsort(order)


CHANGES: dict[str, Change] = {
    "scaled and moved": lambda old: (Surface(old.vertices * 37 + 100, old.triangles), slice(None)),
    "turned": lambda old: (Surface(Rotation.from_euler("z", 1).apply(old.vertices), old.triangles), slice(None)),
    "subdivided": subdivided,
    "split": split,
    "reordered": reordered,
    "flipped": lambda old: (Surface(old.vertices, old.triangles[:, ::-1]), slice(None)),
}


def gear(teeth: int = 16) -> Surface:
    mesh = trimesh.creation.annulus(0.3, 1, 0.3, sections=4 * teeth)
    vertices = np.array(mesh.vertices)
    step = np.rint(np.arctan2(vertices[:, 1], vertices[:, 0]) / (2 * np.pi) * 4 * teeth)
    vertices[(step % 4 < 2) & (np.hypot(*vertices[:, :2].T) > 0.9), :2] *= 0.8
    return Surface(vertices, np.array(mesh.faces))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path, nargs="+", help="PLY files")
    parser.add_argument("--model", type=Path, default=BUNDLED)
    options = parser.parse_args()
    measure = read_model(options.model)[0]

    def sample(surface: Surface) -> tuple[Floats, float]:
        scores = measure.sample(surface, np.empty((0, 3)))
        return scores.values, float(
            np.average(scores.confidence[surface.triangles].mean(1), weights=surface.face_areas)
        )

    correlations: dict[str, list[float]] = {name: [] for name in CHANGES}
    even_differences, chairs = [0.0], []
    for path in options.meshes:
        mesh: Any = trimesh.load(path, process=False)
        surface = Surface(np.array(mesh.vertices), np.array(mesh.faces))
        before, confidence = sample(surface)
        chairs += [confidence] if path.stem.startswith("chair") else []
        for name, change in CHANGES.items():
            changed, places = change(surface)
            after = sample(changed)[0][places]
            if before.std() < _EVEN:
                even_differences.append(float(np.abs(after - before).mean()))
            else:
                correlations[name].append(np.corrcoef(before, after)[0, 1])
    for name, values in correlations.items():
        below = f"{sum(value < 0.95 for value in values)} of {len(values)} below 0.95"
        print(f"{name}: correlation median {np.median(values):.3f}, least {min(values):.3f}; {below}")
    print(f"maps of one colour: mean difference at most {max(even_differences):.3f}")

    bpy.ops.mesh.primitive_monkey_add()
    suzanne = sample(surface_of(bpy.context.object.data))[1]
    print(f"confidence: Suzanne {suzanne:.2f}, gear {sample(gear())[1]:.2f}")
    if chairs:
        print(f"confidence: {len(chairs)} chairs, median {np.median(chairs):.2f}, least {min(chairs):.2f}")


if __name__ == "__main__":
    main()

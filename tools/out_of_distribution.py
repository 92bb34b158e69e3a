"""Shapes that are no furniture, shoe, bottle or bag, to teach the field what it does not know."""

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from softness.core.geometry.connectivity import coarsened
from softness.core.geometry.surface import Surface


def tumbled(surface: Surface, random: np.random.Generator) -> Surface:
    """On its side or its head."""
    heading = Rotation.from_euler("z", random.uniform(0, 2 * np.pi))
    tilt = Rotation.from_euler("x", random.uniform(0.9, np.pi))
    return Surface((tilt * heading).apply(surface.vertices), surface.triangles)


def made_up(random: np.random.Generator) -> Surface:
    """A lump or a primitive with smaller ones stuck on, mirrored half of the time, as made things are."""
    pieces = [_piece(random, 1.0, np.zeros(3))]
    for _ in range(random.integers(5)):
        pieces.append(_piece(random, random.uniform(0.1, 0.6), random.permutation(pieces[0].vertices)[0]))
    if random.random() < 0.5:
        pieces += [Surface(piece.vertices * [-1, 1, 1], piece.triangles) for piece in pieces[1:]]
    whole = Surface.joined(pieces)
    # Coarsening facets it, and jitter crumples it.
    whole = coarsened(whole, int(random.integers(10, 40)))[0] if random.random() < 0.4 else whole
    return Surface(whole.vertices + random.normal(0, 0.02 * random.integers(2), whole.vertices.shape), whole.triangles)


def _piece(random: np.random.Generator, size: float, centre: np.ndarray) -> Surface:
    kind = random.integers(7)
    if kind == 0:
        mesh = trimesh.creation.box([1.5] * 3)
    elif kind == 1:
        mesh = trimesh.creation.torus(0.8, random.uniform(0.1, 0.5))
    elif kind == 2:
        mesh = trimesh.creation.annulus(
            random.uniform(0.1, 0.8), 1, random.uniform(0.1, 1), int(random.integers(3, 24))
        )
    else:
        mesh = trimesh.creation.icosphere(int(random.integers(2, 5)))
        waves = random.normal(0, random.uniform(1, 4), (3, 8))
        bumps = np.sin(mesh.vertices @ waves + random.uniform(0, 7, 8)).mean(axis=1, keepdims=True)
        mesh.vertices = mesh.vertices * np.exp(random.uniform(0, 1.3) * bumps)
    vertices = np.array(mesh.vertices) * size * np.exp(random.uniform(-0.4, 0.4, 3))
    turn = Rotation.from_rotvec(random.normal(size=3) * random.integers(2))
    return Surface(turn.apply(vertices) + centre, np.array(mesh.faces))

"""Shapes and labels for tests, made with trimesh."""

from pathlib import Path

import numpy as np
import trimesh

from softness.core.geometry.shape import Part, Shape
from softness.core.geometry.surface import Surface
from softness.core.labels.pairs import Answer, LabelledShape

ROOT = Path(__file__).parents[2]
SOFA, SOFA_LABELS, SANDAL = (ROOT / "samples" / name for name in ("sofa.ply", "sofa_labels.csv", "sandal_sole.ply"))
CHAIR = ROOT / "samples/chair.glb"
STORED = ROOT / "tests/stored"


def surface(mesh):
    return Surface(np.array(mesh.vertices), np.array(mesh.faces))


def shape(mesh, name="Shape", matrix=None):
    return Shape(name, [Part(name, np.eye(4) if matrix is None else matrix, surface(mesh))])


def box(size, centre=(0, 0, 0)):
    return trimesh.creation.box(size).apply_translation(centre)


def stool(seed):
    """A round cushion on a board on four legs, and which vertices are the cushion's."""
    random = np.random.default_rng(seed)
    width, height, plumpness = random.uniform([0.8, 0.6, 0.15], [1.4, 1.2, 0.3])
    cushion = trimesh.creation.icosphere(2).apply_scale([width / 2, width / 2, plumpness])
    cushion.apply_translation([0, 0, height + 0.9 * plumpness])
    legs = [box([0.08, 0.08, height], [x * width, y * width, height / 2]) for x in (-0.4, 0.4) for y in (-0.4, 0.4)]
    frame = [part.subdivide() for part in (box([width, width, 0.06], [0, 0, height]), *legs)]
    mesh = trimesh.util.concatenate([cushion, *frame])
    return mesh, np.arange(len(mesh.vertices)) < len(cushion.vertices)


def stool_pairs(soft, count=40):
    """(vertex_a, vertex_b, answer) rows."""
    random = np.random.default_rng(0)
    pairs = [random.choice(len(soft), 2, replace=False) for _ in range(count)]
    return np.array([(a, b, Answer.SAME if soft[a] == soft[b] else Answer(int(soft[b]))) for a, b in pairs])


def labelled_stool(seed):
    mesh, soft = stool(seed)
    pairs = stool_pairs(soft)
    return LabelledShape(
        np.array(mesh.vertices)[pairs[:, :2]], pairs[:, 2], 0 * pairs[:, 2], f"stool_{seed}", surface(mesh)
    )

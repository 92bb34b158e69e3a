"""Bottles turned from random profiles. The benchmark has too few to teach that a cap is harder than its body."""

import numpy as np
import trimesh

from softness.core.arrays import Floats
from softness.core.geometry.surface import Surface


def bottle(random: np.random.Generator) -> tuple[Surface, Floats]:
    """The surface, about 1 tall, and the (lowest, highest) grade of each face."""
    width, cap_height = random.uniform(0.1, 0.35), random.uniform(0.05, 0.25)
    neck = width * random.uniform(0.25, 0.8)
    heights = np.linspace(0, 1 - cap_height, random.integers(8, 40))
    shoulder = random.uniform(0.55, 0.9) * heights[-1]
    narrowing = ((heights - shoulder) / ((heights[-1] - shoulder) * random.uniform(0.5, 1))).clip(0, 1)
    waist = 1 + random.uniform(0, 0.15) * np.sin(heights * random.uniform(3, 30) + random.uniform(0, 7))
    radii = neck + (width * waist - neck) * (1 - narrowing ** random.uniform(0.7, 3))
    body = np.r_[[[0, 0]], np.c_[radii, heights]]
    rim = neck * random.uniform(1, 1.25)
    top = rim * random.uniform(0.6, 1)
    cap = np.array([[rim, heights[-1]], [top, 0.99], [0.9 * top, 1], [0, 1]])

    closed = [[0, heights[-1]]]
    profiles = [np.r_[body, cap]] if random.random() < 0.4 else [np.r_[body, closed], np.r_[closed, cap] - [0, 0.002]]
    sections = int(random.integers(8, 48))
    turned = [trimesh.creation.revolve(profile, sections=sections) for profile in profiles]
    whole = Surface.joined([Surface(np.array(mesh.vertices), np.array(mesh.faces)) for mesh in turned])
    flattened = Surface(whole.vertices * [1, random.choice([1, random.uniform(0.5, 1)]), 1], whole.triangles)
    is_body = flattened.face_centres[:, 2] < heights[-1] - 0.003
    return flattened, np.column_stack([is_body, is_body]).astype(float)

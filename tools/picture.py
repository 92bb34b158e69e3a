"""A shaded picture of a softness map, without a window."""

import numpy as np
from PIL import Image

from softness.core.arrays import Floats, unit
from softness.core.geometry.rays import RayCaster
from softness.core.geometry.surface import Surface
from softness.core.geometry.views import View
from softness.core.maps import DEFAULT_COLORMAP, colours_of

_TOWARDS_CAMERA = unit(np.array([0.5, -1.0, 0.55]))
_TOWARDS_LIGHT = unit(np.array([0.2, -0.7, 1.0]))


def picture(surface: Surface, softness: Floats, pixels: int = 800) -> Image.Image:
    """`softness` is 0 to 1 at each vertex."""
    view = View(_TOWARDS_CAMERA, surface.bounds.mean(axis=0), surface.diagonal / 2, 2 * pixels)
    hits = view.render(RayCaster(surface))
    light = 0.55 + 0.45 * np.abs(surface.face_normals[hits.faces] @ _TOWARDS_LIGHT)
    colours = np.ones((view.pixels**2, 3))
    colours[hits.found] = light[:, None] * colours_of(hits.points.interpolate(softness), DEFAULT_COLORMAP)
    rows = np.rint(255 * colours).astype(np.uint8).reshape(view.pixels, view.pixels, 3)
    return Image.fromarray(rows[::-1]).reduce(2)

"""Pictures of a thing, and what the encoder sees in them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, unit
from ...geometry.appearance import METALLIC, ROUGHNESS
from ...geometry.rays import RayCaster
from ...geometry.surface import Surface
from ...geometry.views import View, upright_frames
from ...parallel import cores, in_parallel
from .encoder import PATCH, Encoder

SIDE = 10  # in patches
_AZIMUTH, _ELEVATION = np.radians([40, 25])
_RAYS_A_PIXEL_SIDE = 2
_LIGHT = unit(np.array([-0.4, 0.65, 0.65]))  # right, up, and towards the camera
_HALFWAY = unit(_LIGHT + np.array([0, 0, 1]))
_BACKGROUND = 0.95

# Gives points their materials' channels, from their triangles and barycentric weights.
Shade = Callable[[Ints, Floats], Floats]


@dataclass(frozen=True, eq=False)
class Looks:
    """The encoder's tokens for each view, and where each probe is in those."""

    tokens: Floats  # (views, 1 + SIDE x SIDE, WIDTH)
    places: Floats  # (views, N, 2): row and column, in patches
    seen: Floats  # (views, N): 1 where the view sees the probe

    def at_probes(self, by_patch: Floats) -> Floats:
        """(N, K): blends (views, SIDE x SIDE, K) values, above all from the views that see each probe."""
        nearness = (1 - np.abs(self.places.clip(0, SIDE - 1)[..., None] - np.arange(SIDE, dtype=np.float32))).clip(
            min=0
        )
        shares = (self.seen + 0.05) / (self.seen + 0.05).sum(axis=0)
        blend = (nearness[:, :, 0, :, None] * nearness[:, :, 1, None]).reshape(*shares.shape, -1) * shares[..., None]
        return (blend @ by_patch).sum(axis=0)


def encoded_views(surface: Surface, rays: RayCaster, shade: Shade, encoder: Encoder) -> tuple[list[View], Floats]:
    """A thing's views, and the encoder's tokens for them."""
    views = views_of(surface)
    # On one core they go through together, which reads the weights once.
    batches = [views] if cores.get() < 2 else [[view] for view in views]
    tokens = in_parallel(
        lambda some: encoder(np.array([picture(surface, rays, shade, each) for each in some])), batches
    )
    return views, np.concatenate(tokens)


def looks_of(views: list[View], tokens: Floats, rays: RayCaster, probes: Floats) -> Looks:
    """The looks of a thing, whose probes are at those (N, 3) positions."""
    from_below = (np.array([view.project(probes)[:2] for view in views]) + 0.5) * SIDE / views[0].pixels - 0.5
    places = np.stack([SIDE - 1 - from_below[:, 0], from_below[:, 1]], axis=-1)
    seen = np.array([rays.escapes(probes, view.towards_camera) for view in views])
    return Looks(tokens, places.astype(np.float32), seen.astype(np.float32))


def views_of(surface: Surface) -> list[View]:
    """Two from opposite corners of a thing that is in its own frame, whichever end is its front."""
    views = []
    for azimuth in _AZIMUTH + np.array([0, np.pi]):
        towards = np.r_[np.cos(_ELEVATION) * np.array([np.cos(azimuth), np.sin(azimuth)]), np.sin(_ELEVATION)]
        in_frame = (frame := upright_frames(towards)) @ surface.vertices.T
        low, high = in_frame.min(axis=1), in_frame.max(axis=1)
        radius = 0.53 * float((high - low)[:2].max())
        centre = np.r_[(low + high)[:2] / 2, high[2] - 0.99 * radius] @ frame
        views.append(View(towards, centre, radius, SIDE * PATCH * _RAYS_A_PIXEL_SIDE))
    return views


def picture(surface: Surface, rays: RayCaster, shade: Shade, view: View) -> Floats:
    """(S, S, 3) sRGB from the top row down: flat faces under one light, with highlights where they are glossy."""
    hits, image = view.render(rays), np.full((view.pixels**2, 3), _BACKGROUND, np.float32)
    normals, channels = surface.face_normals[hits.faces] @ view.frame.T, shade(hits.faces, hits.points.weights)
    normals *= np.where(normals[:, 2:] < 0, -1, 1)
    light = 0.15 + 0.25 * normals[:, 2] + 0.6 * (normals @ _LIGHT).clip(min=0)
    gloss = (1 - channels[:, ROUGHNESS]) ** 2 * (0.3 + 0.3 * channels[:, METALLIC])
    highlight = gloss * (normals @ _HALFWAY).clip(min=0.5) ** 32
    # The lift lets a black thing show its form.
    image[hits.found] = (0.02 + 0.85 * channels[:, :3]) * light[:, None] + highlight[:, None]
    step = _RAYS_A_PIXEL_SIDE
    image = image.reshape(view.pixels, view.pixels, 3)
    mean = sum(image[row::step, column::step] for row in range(step) for column in range(step)) / step**2
    return np.asarray(mean)[::-1].clip(0, 1) ** np.float32(1 / 2.2)

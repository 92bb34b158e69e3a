"""Running a shape's materials at points of its surface."""

import io
import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

from ...arrays import Floats, Ints, linear_from_srgb, members_of
from ...geometry.appearance import ALPHA, CHANNELS, Appearance, Material, Node, Texture

CLAY = np.array([0.6, 0.6, 0.6, 0.5, 0, 0, 1, 0], np.float32)  # what has no material
_LARGEST_TEXTURE, _MOST_DECODED = 512, 64
_LUMINANCE = np.array([[0.2126], [0.7152], [0.0722]], np.float32)

# By Blender's name for a blend mode or a Math node's operation. Any other leaves its first operand as it is.
_BLENDS: dict[str, Callable[[Floats, Floats], Any]] = {
    "MIX": lambda _, second: second,
    "MULTIPLY": np.multiply,
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    **dict.fromkeys(("DARKEN", "MINIMUM"), np.minimum),
    **dict.fromkeys(("LIGHTEN", "MAXIMUM"), np.maximum),
    "SCREEN": lambda first, second: 1 - (1 - first) * (1 - second),
    "OVERLAY": lambda first, second: np.where(first < 0.5, 2 * first * second, 1 - 2 * (1 - first) * (1 - second)),
    "LESS_THAN": lambda first, second: 1.0 * (first < second),
    "GREATER_THAN": lambda first, second: 1.0 * (first > second),
}


class Shading:
    """Gives any points of a surface the CHANNELS of their materials."""

    def __init__(self, appearance: Appearance) -> None:
        self.appearance, self.slots, self.face_slots = appearance, appearance.slots, appearance.face_slots
        self._first_faces = np.cumsum([0, *(len(each.face_materials) for each in appearance.objects)])

    def __call__(self, faces: Ints, weights: Floats) -> Floats:
        """(N, CHANNELS) from 0 to 1, at the (N, 3) barycentric weights on those triangles."""
        values, slots = np.tile(CLAY, (len(faces), 1)), self.face_slots[faces]
        for own in members_of(slots):
            owner, material = self.slots[slots[own[0]]]
            if material.nodes:
                layers, rows = self.appearance.objects[owner].layers, faces[own] - self._first_faces[owner]
                read = {node.setting for node in material.nodes if node.operation == "layer"} & layers.keys()
                at_points = {name: np.einsum("nc,nck->nk", weights[own], layers[name][rows]) for name in read}
                values[own] = _run(material, at_points)
        return np.nan_to_num(values).clip(0, 1)


def _run(material: Material, layers: dict[str, Floats]) -> Floats:
    """Values are (N or 1, 4) colours and vectors, (N or 1, 1) numbers, or None where the mesh lacks a layer."""
    values: list[Any] = []
    for node in material.nodes:
        values.append(_result(node, [values[number] for number in node.inputs], material, layers))
    return values[-1]


def _result(node: Node, inputs: list[Any], material: Material, layers: dict[str, Floats]) -> Floats | None:
    match node.operation:
        case "constant":
            return np.array([node.setting], np.float32)
        case "layer":
            return layers.get(node.setting, inputs[0] if inputs else None)
        case "mapping":
            has_place = inputs[0] is not None and inputs[0].shape[1] > 1
            return inputs[0][:, :2] @ np.array(node.setting[:2]) + node.setting[2] if has_place else None
        case "image":
            return _looked_up(material.textures[node.setting[0]], inputs[0] if inputs else None, node.setting[1])
    inputs = [np.full((1, 1), 0.5) if each is None else each for each in inputs]
    match node.operation:
        case "tile":
            u, v = np.floor(_colour(inputs[0])[:, :2]).T
            return np.where((1001 + u + 10 * v == node.setting)[:, None], inputs[1], inputs[2])
        case "channel":
            return _colour(inputs[0])[:, node.setting, None]
        case "ramp":
            return np.array(node.setting)[
                np.rint(_number(inputs[0])[:, 0].clip(0, 1) * (len(node.setting) - 1)).astype(int)
            ]
        case "blend":
            share, first, second = _number(inputs[0]).clip(0, 1), _colour(inputs[1]), _colour(inputs[2])
            return first + share * (_BLENDS.get(node.setting, lambda first, _: first)(first, second) - first)
        case "bsdf":
            colour, *others = np.broadcast_arrays(_colour(inputs[0]), *map(_number, inputs[1:]))
            return np.column_stack([colour[:, :3], *(each[:, 0] for each in others)])
    return _mixed_shaders(_number(inputs[0]).clip(0, 1), inputs[1], inputs[2])


def _mixed_shaders(share: Floats, first: Floats, second: Floats) -> Floats:
    """A transparent shader thins the other, and lends it nothing."""
    first_seen, second_seen = (1 - share) * first[:, ALPHA, None], share * second[:, ALPHA, None]
    mixed = first + (second - first) * second_seen / (first_seen + second_seen + 1e-9)
    return np.where(np.arange(CHANNELS) == ALPHA, first_seen + second_seen, mixed)


def _number(value: Floats) -> Floats:
    return value if value.shape[1] == 1 else _colour(value)[:, :3] @ _LUMINANCE


def _colour(value: Floats) -> Floats:
    return np.repeat(value, 4, axis=1) if value.shape[1] == 1 else np.pad(value, ((0, 0), (0, 4 - value.shape[1])))


def _looked_up(texture: Texture, uv: Floats | None, repeats: bool) -> Floats:
    """Without UVs, the image's mean stands for it."""
    pixels, levels = _pixels(texture), np.arange(256, dtype=np.float32) / 255
    linear = linear_from_srgb(levels) if texture.is_srgb else levels
    if uv is None or uv.shape[1] == 1:
        found = pixels[::4, ::4].reshape(-1, 4)
        return np.column_stack([linear[found[:, :3]], levels[found[:, 3]]]).mean(axis=0, keepdims=True)
    u, v = (np.nan_to_num(uv[:, :2], posinf=0, neginf=0) % 1 if repeats else np.nan_to_num(uv[:, :2]).clip(0, 1)).T
    height, width = pixels.shape[:2]
    found = pixels[((1 - v) * height).astype(int).clip(max=height - 1), (u * width).astype(int).clip(max=width - 1)]
    return np.column_stack([linear[found[:, :3]], levels[found[:, 3]]])


def _pixels(texture: Texture) -> np.ndarray:
    """(H, W, 4) bytes. A warm worker keeps the latest, as an 8K image takes a second to decode."""
    if texture.data.ndim == 3:
        return texture.data
    decoded, decoding = _slot(texture.key)
    with decoding:
        if not decoded:
            decoded.append(_decoded(texture.data))
    return decoded[0]


@lru_cache(_MOST_DECODED)
def _slot(_key: str) -> tuple[list[np.ndarray], threading.Lock]:
    """Where an image is kept. A cache of the function itself would keep its file too."""
    return [], threading.Lock()


def _decoded(file: np.ndarray) -> np.ndarray:
    try:
        image: Image.Image = Image.open(io.BytesIO(file.data))
        image.draft("RGB", (_LARGEST_TEXTURE,) * 2)
        # Nearest keeps a palette's colours apart, and needs no second copy of a huge image.
        size = min(image.width, _LARGEST_TEXTURE), min(image.height, _LARGEST_TEXTURE)
        return np.array(image.resize(size, Image.Resampling.NEAREST).convert("RGBA"))
    except OSError:  # A damaged texture is as a missing one.
        return np.array([[[200, 200, 200, 255]]], np.uint8)

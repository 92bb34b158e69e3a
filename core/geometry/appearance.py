"""What an artist has told Blender of a shape besides its form: materials, textures and names."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..fingerprint import checksum

FORM, MATERIALS, NAMES, LOOKS = CUES = "form", "materials", "names", "looks"
# What a shader gives each point, after the three of its base colour in linear RGB.
ROUGHNESS, METALLIC, TRANSMISSION, ALPHA, SHEEN = range(3, 8)
CHANNELS = 8


class Node(NamedTuple):
    """One step of a shader. `shading.py` says what each operation does."""

    operation: str
    inputs: tuple[int, ...] = ()  # the numbers of earlier nodes
    setting: Any = None


@dataclass(frozen=True, eq=False)
class Texture:
    """An image, as its file's bytes or else as (H, W, 4) bytes from the top row down."""

    key: str  # changes with the image
    data: np.ndarray
    is_srgb: bool


@dataclass(frozen=True, eq=False)
class Material:
    """A node tree, cut down to what tells of softness. The last node gives the CHANNELS."""

    identity: str = ""  # equal where objects share a material
    nodes: list[Node] = field(default_factory=list)
    textures: dict[str, Texture] = field(default_factory=dict)
    name: str = ""
    image_names: str = ""

    @cached_property
    def digest(self) -> str:
        images = [(texture.key, texture.is_srgb) for texture in self.textures.values()]
        return checksum(repr((self.identity, self.name, self.image_names, images, self.nodes)).encode())


@dataclass(frozen=True, eq=False)
class ObjectAppearance:
    """One object's. What a cue that is turned off would tell is left empty."""

    names: list[str]  # its own, its mesh's and its ancestors', nearest first
    materials: list[Material]
    face_materials: Ints  # (T,)
    layers: dict[str, Floats]  # (T, 3, 2 or 4): the UV maps and colour attributes that its materials read

    @property
    def layers_digest(self) -> str:
        return " ".join(checksum(np.ascontiguousarray(each).data) for each in self.layers.values())

    @property
    def digest(self) -> str:
        faces, materials = checksum(self.face_materials.tobytes()), [each.digest for each in self.materials]
        return checksum(repr((self.names, faces, self.layers_digest, materials)).encode())


@dataclass(frozen=True, eq=False)
class Appearance:
    """A whole surface's, whose triangles are those of its objects in turn."""

    objects: list[ObjectAppearance]
    cues: tuple[str, ...] = CUES

    @classmethod
    def bare(cls, triangles: int, cues: tuple[str, ...] = CUES) -> "Appearance":
        return cls([ObjectAppearance([], [Material()], np.zeros(triangles, np.int32), {})], cues)

    @property
    def digest(self) -> str:
        return checksum(repr([self.cues, *(each.digest for each in self.objects)]).encode())

    @property
    def slots(self) -> list[tuple[int, Material]]:
        """Each object's materials in turn, with that object's number."""
        return [(number, material) for number, each in enumerate(self.objects) for material in each.materials]

    @property
    def face_slots(self) -> Ints:
        """(T,): each triangle's place in `slots`."""
        starts = np.cumsum([0, *(len(each.materials) for each in self.objects)], dtype=np.int32)
        return np.concatenate([each.face_materials + start for each, start in zip(self.objects, starts, strict=False)])

"""How assets are exported."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..errors import SoftnessError

FORMATS = ("glb", "fbx")
CHANNELS = ("red", "green", "blue", "alpha")
CARRIERS = {
    "alpha": "The vertex colours' alpha, which leaves the asset looking as it did",
    **{name: f"The vertex colours' {name}, for a shader that does not use them as colour" for name in CHANNELS[:3]},
    "image": "A grey Non-Color image beside the file, baked by the UVs",
}
SIZE, MOST_SIZE = 512, 4096


@dataclass(frozen=True)
class AssetOptions:
    folder: Path
    format: str = "glb"
    carrier: str = "alpha"
    size: int = SIZE  # of an image
    replace: bool = False

    def check_free(self, stems: Iterable[str], how_to_replace: str) -> None:
        if self.replace:
            return
        present = [path.name for path in self.folder.glob("*")]
        for stem in stems:
            ours = re.compile(rf"{re.escape(stem)}(\.{self.format}|_softness(_.*)?\.png)", re.IGNORECASE)
            if taken := list(filter(ours.fullmatch, present)):
                raise SoftnessError(f"{self.folder} already has {taken[0]}. Choose another folder, or {how_to_replace}")

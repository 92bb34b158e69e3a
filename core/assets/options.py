"""How assets are exported."""

from dataclasses import dataclass

from ..io.replacing import FileSet

KIND = "game asset"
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
    format: str = "glb"
    carrier: str = "alpha"
    size: int = SIZE  # of an image

    def file_set(self, stem: str) -> FileSet:
        """How many images there are is known only once they are baked."""
        name = f"{stem}.{self.format}"
        return FileSet(KIND, name, [name, *[f"{stem}_softness.png"] * (self.carrier == "image")])

"""How assets are exported."""

from dataclasses import dataclass

from ..io.replacing import FileSet
from ..settings import Setting

KIND = "game asset"
CHANNELS = ("red", "green", "blue", "alpha")
_FORMATS = {"glb": "A .glb file", "fbx": "A .fbx file"}
_CARRIERS = {
    "alpha": "The vertex colours' alpha, which leaves the asset looking as it did",
    **{name: f"The vertex colours' {name}, for a shader that does not use them as colour" for name in CHANNELS[:3]},
    "image": "A grey Non-Color image beside the file, baked by the UVs",
}


@dataclass(frozen=True)
class AssetOptions:
    format: str = Setting(
        "glb", "Format", "One file for each shape", choices=_FORMATS, choice_labels={"glb": "GLB", "fbx": "FBX"}
    ).as_field()
    carrier: str = Setting(
        "alpha", "Softness In", "Where the score goes, as a plain linear number from 0 to 1", choices=_CARRIERS
    ).as_field()
    size: int = Setting(512, "Image Size", "In pixels", (16, 4096), "pixels").as_field()

    def file_set(self, stem: str) -> FileSet:
        """How many images there are is known only once they are baked."""
        name = f"{stem}.{self.format}"
        images = [f"{stem}_softness.png"] if self.carrier == "image" else []
        return FileSet(KIND, name, [name, *images])

"""Blender's images as textures for the worker, which decodes most of them itself, so that the window never waits."""

import io
import warnings
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Image, PackedFile

from ...core.fingerprint import checksum
from ...core.geometry.appearance import Texture

_SIDE = 256
_MISSING = np.array([[[200, 200, 200, 255]]], np.uint8)
_EIGHT_BIT_MODES = "RGB", "RGBA", "L", "LA", "P"
_FORMATS = "PNG", "JPEG", "TIFF", "WEBP", "BMP", "TGA"
_packed: dict[tuple[int, int, int], str] = {}


class Tile(NamedTuple):
    """An image, or one UDIM tile of it."""

    image: Image
    number: int = 1001


def tile_key(tile: Tile) -> str:
    """Changes with its file, without decoding that. Strokes count from the first until the image is saved."""
    image = tile.image
    facts: list[object] = [image.is_dirty, image.colorspace_settings.is_data]
    if packed := _packed_file(tile):
        if (key := (image.session_uid, tile.number, packed.size)) not in _packed:
            _packed[key] = checksum(bytes(packed.data))
        facts.append(_packed[key])
    elif image.source == "GENERATED":
        facts += [image.generated_type, image.generated_width, image.generated_height, *image.generated_color]
    else:
        with suppress(OSError, ValueError):
            facts.append(_file_checksum(path := _path(tile), path.stat().st_mtime_ns))
    return checksum(repr(facts).encode())


def read_texture(tile: Tile) -> Texture:
    """As its file's bytes if Pillow can decode them, or else as a small copy. A missing one is grey."""
    is_srgb, is_saved = not tile.image.colorspace_settings.is_data, not tile.image.is_dirty
    if tile.image.source in ("FILE", "TILED", "SEQUENCE") and is_saved and (encoded := _encoded(tile)):
        return Texture(checksum(encoded), np.frombuffer(encoded, np.uint8), is_srgb)
    pixels = _small_copy(tile.image)
    return Texture(checksum(pixels.tobytes()), pixels, is_srgb)


def _packed_file(tile: Tile) -> PackedFile | None:
    own = (each for each in tile.image.packed_files if tile.image.source != "TILED" or each.tile_number == tile.number)
    return next((each.packed_file for each in own), None)


@lru_cache(maxsize=1024)
def _file_checksum(path: Path, _modified: int) -> str:
    with path.open("rb") as file:  # The start of a film will do.
        return checksum(file.read(1 << 27))


def _path(tile: Tile) -> Path:
    row, column = divmod(tile.number - 1001, 10)
    name = tile.image.filepath.replace("<UDIM>", str(tile.number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")
    return Path(bpy.path.abspath(name, library=tile.image.library))


def _encoded(tile: Tile) -> bytes | None:
    from PIL import Image as Pillow  # Kept out of Blender's start-up.

    with suppress(OSError, ValueError, Pillow.DecompressionBombError), warnings.catch_warnings(action="ignore"):
        data = bytes(packed.data) if (packed := _packed_file(tile)) else _path(tile).read_bytes()
        return data if Pillow.open(io.BytesIO(data), formats=_FORMATS).mode in _EIGHT_BIT_MODES else None
    return None


def _small_copy(image: Image) -> np.ndarray:
    if not all(image.size) or image.channels != 4:
        return _MISSING
    # A copy would lose strokes that are not saved.
    source = image if image.is_dirty or max(image.size) <= _SIDE else image.copy()
    try:
        if source != image:
            source.scale(_SIDE, _SIDE)
        (width, height), values = source.size, np.empty(len(source.pixels), np.float32)
        source.pixels.foreach_get(values)
    finally:
        if source != image:
            bpy.data.images.remove(source)
    pixels = np.nan_to_num(
        values.reshape(height, width, 4)[:: -max(height // _SIDE, 1), :: max(width // _SIDE, 1)]
    ).clip(0, 1)
    if image.is_float and not image.colorspace_settings.is_data:  # Those are held as linear.
        pixels[..., :3] **= 1 / 2.2
    return np.rint(255 * pixels).astype(np.uint8)

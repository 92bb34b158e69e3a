"""A folder's hidden record of the files that Softness wrote there, and the lock under which runs take turns."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .. import fingerprint
from ..errors import SoftnessError
from .files import Content, cannot

FORMAT, VERSION = "softness-manifest", 1
HIDDEN = ".softness"
MANIFEST = f"{HIDDEN}/manifest.json"
_PATIENCE_SECONDS = 60

# What a set of files is, and of what: ("LODs", "sofa").
SetName = tuple[str, str]


@dataclass(frozen=True)
class Record:
    """What Softness wrote to one file, and for which sets."""

    checksum: str
    sets: frozenset[SetName]  # more than one where, say, a GLB and an FBX share an image


def checksum(content: Content) -> str:
    """The first 16 hex digits of the SHA-256 of the bytes, or of the file that holds them."""
    if isinstance(content, bytes):
        return fingerprint.checksum(content)
    try:
        with content.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError as error:
        raise cannot("read", content, error) from error


def checksum_at(path: Path) -> str | None:
    """The checksum of the file at a path, or None if nothing is there. A folder has one that matches no record."""
    if path.is_file():
        return checksum(path)
    return "no file" if path.is_symlink() or path.exists() else None


def read_manifest(folder: Path) -> dict[str, Record]:
    """The record of each file, by its path in the folder. Empty if the manifest is missing or damaged."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            return {}
        if manifest["version"] > VERSION:
            raise SoftnessError(f"{folder} was written by a newer Softness. Update the add-on, or use another folder")
        return {
            name: Record(str(each["checksum"]), frozenset((str(kind), str(of)) for kind, of in each["sets"]))
            for name, each in manifest["files"].items()
        }
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}


def manifest_bytes(records: Mapping[str, Record]) -> bytes:
    """The JSON of a folder's manifest, from the record of each file by name."""
    files = {name: {"checksum": each.checksum, "sets": sorted(each.sets)} for name, each in sorted(records.items())}
    return json.dumps({"format": FORMAT, "version": VERSION, "files": files}).encode()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder's lock, while other runs wait. One run may take it twice, and loses it if it dies."""
    from filelock import FileLock, Timeout  # Kept out of Blender's start-up.

    try:
        (folder / HIDDEN).mkdir(parents=True, exist_ok=True)
        held = FileLock(folder / HIDDEN / "lock", _PATIENCE_SECONDS, is_singleton=True).acquire()
    except Timeout:
        raise SoftnessError(f"Another Softness is writing in {folder}. Try again when it has finished") from None
    except OSError as error:
        raise cannot("write in", folder, error) from error
    with held:
        yield

"""Changing several files so that all change or none does. Whether one may change is for `replacing` to say."""

import os
import re
import shutil
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from ..errors import SoftnessError

# A file's bytes, or the temporary file that holds them.
Content = bytes | Path


def write_atomically(
    contents: Mapping[Path, Content], removing: Iterable[Path] = (), moving: Mapping[Path, Path] | None = None
) -> None:
    """Write every file in full beside its place, and only then move them all in. A failure undoes every move."""
    binned = {path: _beside(path) for path in removing}
    leaving, staged = {**binned, **(moving or {})}, {path: _beside(path) for path in contents}
    # Copied and not moved aside, so that not even a crash leaves a file missing.
    backups = {path: _beside(path) for path in contents if os.path.lexists(path) and path not in leaving}
    new_folders = {each for path in (*contents, *leaving.values()) for each in path.parents if not each.exists()}
    litter, begun = {*staged.values(), *backups.values(), *binned.values()}, False
    try:
        for path in sorted(new_folders):
            path.mkdir(exist_ok=True)
        for path, content in contents.items():
            _write_to_disk(staged[path], content)
        for path, backup in backups.items():
            shutil.copyfile(path, backup, follow_symlinks=False)
            with suppress(OSError):  # Not every disk has permissions.
                shutil.copystat(path, backup, follow_symlinks=False)
        begun = True
        for path, place in leaving.items():
            path.replace(place)
        for path, temporary in staged.items():
            temporary.replace(path)
    except BaseException as error:
        # The disk tells what has moved: Ctrl+C can come between a move and any note of it.
        moved_in = [each for each, temporary in staged.items() if begun and not temporary.exists()]
        moved_out = {each: place for each, place in leaving.items() if os.path.lexists(place)}
        earlier = {**{each: backups.get(each) for each in moved_in}, **moved_out}
        litter -= set(earlier.values())  # One that cannot be put back is the only copy.
        for each, old in earlier.items():
            with suppress(OSError):
                if old:
                    old.replace(each)
                else:
                    each.unlink()
        if isinstance(error, OSError):
            raise cannot("write", path, error) from error
        raise
    finally:
        for each in litter:
            with suppress(OSError):
                each.unlink()
        remove_if_empty(new_folders)


def remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def cannot(verb: str, path: Path, error: OSError) -> SoftnessError:
    """The error to raise for a failure to read or write, with a remedy if the file may be open elsewhere."""
    locked = isinstance(error, PermissionError) and path.is_file()
    remedy = ". If it is open in another program, close it and try again" if locked else ""
    return SoftnessError(f"Cannot {verb} {path}: {error.strerror}{remedy}")


def file_stems(names: Iterable[str]) -> list[str]:
    """A file stem for each name that a user gave: one that any system takes, and unique even ignoring case."""
    stems, taken = [], set[str]()
    for name in names:
        plain = re.sub(r"[^\w .()+-]", "_", name).strip(" .")[:100] or "shape"
        if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", plain, re.IGNORECASE):  # Windows keeps these for devices.
            plain += "_"
        numbered = (f"{plain}_{number}" if number > 1 else plain for number in count(1))
        stems.append(next(stem for stem in numbered if stem.casefold() not in taken))
        taken.add(stems[-1].casefold())
    return stems


def _write_to_disk(path: Path, content: Content) -> None:
    with path.open("wb") as file:
        file.write(content.read_bytes() if isinstance(content, Path) else content)
        file.flush()
        os.fsync(file.fileno())


def _beside(path: Path) -> Path:
    return path.parent / f".{uuid.uuid4().hex}.part"

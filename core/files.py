"""Writing files so that a failure leaves the earlier ones whole."""

import os
import re
import uuid
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

from .errors import SoftnessError


def write_atomically(contents: Mapping[Path, bytes], removing: Iterable[Path] = ()) -> None:
    """Write every file in full beside its place, and only then move them all in. A move that fails undoes the others.

    `removing` names the files of an earlier set, which go only once the new one is whole.
    """
    staged = {path: _beside(path) for path in contents}
    set_aside: dict[Path, Path] = {}
    moved_in: list[Path] = []
    try:
        for path, data in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with staged[path].open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        for path in removing:
            set_aside[path] = path.replace(_beside(path))
        for path, temporary in staged.items():
            moved_in.append(temporary.replace(path))
    except BaseException as error:
        for new in moved_in if set_aside else ():
            new.unlink()
        for old, temporary in set_aside.items():
            temporary.replace(old)
        if isinstance(error, OSError):
            raise SoftnessError(f"Cannot write {path}: {error.strerror}") from error
        raise
    finally:
        for temporary in staged.values():
            if temporary.exists():
                temporary.unlink()
    for temporary in set_aside.values():
        temporary.unlink()


def check_kept(inputs: Iterable[Path], targets: Iterable[Path]) -> None:
    if overwritten := {path.resolve() for path in targets} & {path.resolve() for path in inputs}:
        raise SoftnessError(f"The result would replace {min(overwritten)}. Choose another --out")


def file_stems(names: Iterable[str]) -> list[str]:
    """For names that users gave: stems that any system takes, and that differ even where case does not count."""
    stems, taken = [], set[str]()
    for name in names:
        plain = re.sub(r"[^\w .()+-]", "_", name).strip(" .")[:100] or "shape"
        plain += "_" * bool(re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", plain, re.IGNORECASE))
        numbered = (f"{plain}_{number}" if number > 1 else plain for number in count(1))
        stems.append(next(stem for stem in numbered if stem.casefold() not in taken))
        taken.add(stems[-1].casefold())
    return stems


def check_empty(folder: Path) -> None:
    if folder.is_file() or any(path.name[0] != "." for path in folder.glob("*")):
        raise SoftnessError(f"{folder} is not an empty folder. Choose one that is, or a new one")


def _beside(path: Path) -> Path:
    return path.parent / f".{uuid.uuid4().hex}.part"


def write_into(folder: Path, files: Mapping[str, bytes]) -> None:
    write_atomically({folder / name: data for name, data in files.items()})

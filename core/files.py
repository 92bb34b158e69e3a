"""Writing files so that a failure leaves the earlier one whole."""

import os
import uuid
from collections.abc import Mapping
from pathlib import Path

from .errors import SoftnessError


def write_atomically(contents: Mapping[Path, bytes]) -> None:
    """Write every file in full beside its place, and only then move them all in."""
    staged = {path: path.parent / f".{uuid.uuid4().hex}.part" for path in contents}
    try:
        for path, data in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with staged[path].open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        for path, temporary in staged.items():
            temporary.replace(path)
    except OSError as error:
        raise SoftnessError(f"Cannot write {path}: {error.strerror}") from error
    finally:
        for temporary in staged.values():
            if temporary.exists():
                temporary.unlink()

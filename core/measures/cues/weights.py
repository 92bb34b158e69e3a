"""Where the picture encoder's weights are. They are Meta's, so the repository lacks them. Standard library only."""

import hashlib
import io
import os
from functools import lru_cache
from pathlib import Path

from ...errors import SoftnessError
from ...io.files import write_atomically
from ...jobs.progress import SILENT, Progress

NAME = "dinov2-small.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
IN_A_ZIP = Path(__file__).parents[3] / "models" / NAME
_ON_THE_HUB = "facebook/dinov2-small/resolve/ed25f3a31f01632728cabb09d1542f84ab7b0056/model.safetensors"
_BYTES, _PATIENCE_SECONDS = 88_249_960, 60


def encoder_file(progress: Progress = SILENT) -> Path:
    """The zip's own copy, that in the folder SOFTNESS_MODELS, or else one that is fetched once to the user's cache."""
    if IN_A_ZIP.is_file():
        return IN_A_ZIP
    if named := os.environ.get("SOFTNESS_MODELS"):
        for path in (Path(named, NAME), Path(named, "model.safetensors")):
            if path.is_file() and _is_intact(path, path.stat().st_mtime_ns, path.stat().st_size):
                return path
        raise SoftnessError(f"SOFTNESS_MODELS is {named}, which has no whole copy of {_address()}")
    path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "softness", NAME)
    if not path.is_file() or path.stat().st_size != _BYTES:
        _fetch(path, progress.part(0, 1, "Fetching the picture model"))
    return path


def _address() -> str:
    return f"{os.environ.get('HF_ENDPOINT', 'https://huggingface.co').rstrip('/')}/{_ON_THE_HUB}"


def _fetch(path: Path, progress: Progress) -> None:
    # Slow to import, and needed once.
    from http.client import HTTPException
    from urllib.request import urlopen

    # Held in memory, as a cancel kills this process and would leave half a file.
    fetched = io.BytesIO()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with urlopen(_address(), timeout=_PATIENCE_SECONDS) as response:
            while fetched.write(response.read(1 << 20)):
                progress.report(min(fetched.tell() / _BYTES, 1))
        if hashlib.sha256(fetched.getbuffer()).hexdigest() != SHA256:
            raise OSError("its checksum is wrong")
        write_atomically({path: fetched.getvalue()})
    except (OSError, HTTPException) as error:
        raise SoftnessError(
            f"Cannot fetch {_address()}: {error}. Put it in a folder that SOFTNESS_MODELS names, or turn Looks off"
        ) from error


@lru_cache(maxsize=2)
def _is_intact(path: Path, *_version: int) -> bool:
    """Every analysis asks, and the file is large."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == SHA256

"""The files that hold arrays: safetensors, with a format and a version in the header."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..errors import SoftnessError


@dataclass(frozen=True)
class Format:
    """One kind of safetensors file, such as a measure or a survey, and its newest version."""

    noun: str
    version: int

    def to_bytes(self, arrays: dict[str, np.ndarray], **header: str) -> bytes:
        whole = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        return save(whole, {"format": f"softness-{self.noun}", "version": str(self.version), **header})

    def check_id(self, path: Path, expected: str) -> None:
        """Raise if the file is no longer the one of that id, before answers to it are saved."""
        with self.opened(path) as (header, _):
            if header["id"] != expected:
                raise SoftnessError(f"{path.parent} has another {self.noun} now. Start again")

    @contextmanager
    def opened(self, path: Path) -> Iterator[tuple[dict[str, str], Callable[[str], np.ndarray]]]:
        """Yield the header, and a function that reads an array by name.

        A KeyError, ValueError or TypeError inside the block is reported as a damaged file.
        """
        if not path.is_file():
            raise SoftnessError(f"There is no {self.noun} file at {path}")
        try:
            with safe_open(path, framework="numpy") as file:
                header = file.metadata() or {}
                if header["format"] != f"softness-{self.noun}":
                    raise ValueError("another format")
                if int(header["version"]) > self.version:
                    raise SoftnessError(f"{path.name} was made by a newer Softness. Update the add-on to use it")
                yield header, file.get_tensor
        except (SafetensorError, KeyError, ValueError, TypeError) as error:
            raise SoftnessError(f"{path.name} is damaged, or is not a Softness {self.noun}") from error
        except OSError as error:
            raise SoftnessError(f"Cannot read {path}: {error}") from error

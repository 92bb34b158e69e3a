"""What travels to and from a worker: JSON and arrays in one .npz file, with no pickle."""

import io
import json
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

# The package's own name differs between Blender and a worker.
_PACKAGE = __name__.removesuffix(".core.jobs.messages")


def module_of(definition: Any) -> str:
    """Where a function or class is defined, from the package's root: ".core.felt.jobs"."""
    return str(definition.__module__).removeprefix(_PACKAGE)


def message_bytes(message: Any) -> bytes:
    """What `write_message` would put in a file."""
    write_message(file := io.BytesIO(), message)
    return file.getvalue()


def write_message(path: Path | io.BytesIO, message: Any) -> None:
    """Write JSON's types, tuples, bytes, paths, arrays, dataclasses and module-level functions, nested at will."""
    arrays: list[np.ndarray] = []
    numbers: dict[int, int] = {}  # by id, so that a texture that many objects share travels once

    def encode(value: Any) -> Any:
        match value:
            case np.ndarray():
                if id(value) not in numbers:
                    arrays.append(value)
                    numbers[id(value)] = len(arrays)
                return ["array", numbers[id(value)]]
            case bytes():
                return ["bytes", encode(np.frombuffer(value, np.uint8))]
            case Path():
                return ["path", str(value)]
            case FunctionType() | type():
                return ["definition", module_of(value), value.__name__]
            case dict():
                return ["dict", *map(encode, value.items())]
            case tuple() if hasattr(value, "_asdict"):
                return ["record", encode(type(value)), encode(value._asdict())]
            case list() | tuple():
                return [type(value).__name__, *map(encode, value)]
            case _ if is_dataclass(value):
                members = {field.name: getattr(value, field.name) for field in fields(value)}
                return ["record", encode(type(value)), encode(members)]
        return value

    text = json.dumps(encode(message))
    np.savez(path, np.frombuffer(text.encode(), np.uint8), *arrays)


def read_message(path: Path) -> Any:
    """What `write_message` was given, with the same types."""
    with np.load(path, allow_pickle=False) as arrays:
        array_called = cache(arrays.__getitem__)

        def decode(value: Any) -> Any:
            match value:
                case ["array", number]:
                    return array_called(f"arr_{number}")
                case ["bytes", array]:
                    return decode(array).tobytes()
                case ["path", text]:
                    return Path(text)
                case ["definition", module, name]:
                    return getattr(import_module(module, _PACKAGE), name)
                case ["dict", *items]:
                    return dict(map(decode, items))
                case ["list", *items]:
                    return [*map(decode, items)]
                case ["tuple", *items]:
                    return tuple(map(decode, items))
                case ["record", kind, members]:
                    return decode(kind)(**decode(members))
            return value

        return decode(json.loads(arrays["arr_0"].tobytes()))


def post_message(path: Path, message: Any) -> None:
    """`write_message` for a reader that waits for the file, and must never see half of it."""
    write_message(unfinished := path.with_stem("unfinished"), message)
    unfinished.replace(path)

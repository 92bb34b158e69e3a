"""What travels to and from the worker: JSON, arrays and this package's dataclasses in one .npz file, with no pickle."""

import io
import json
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

REQUEST, RESULT, PROGRESS, LOG = "request.npz", "result.npz", "progress.txt", "log.txt"


def message_bytes(message: Any) -> bytes:
    write_message(file := io.BytesIO(), message)
    return file.getvalue()


def write_message(path: Path | io.BytesIO, message: Any) -> None:
    arrays: list[np.ndarray] = []

    def plain(value: Any) -> dict[str, Any]:
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return {"$array": len(arrays)}
        if isinstance(value, bytes):
            return {"$bytes": plain(np.frombuffer(value, np.uint8))}
        if isinstance(value, Path):
            return {"$path": str(value)}
        # Relative to this package, whose own name differs between Blender and the worker.
        name = f"{type(value).__module__.removeprefix(__package__ or '')}:{type(value).__name__}"
        return {"$record": name, **{field.name: getattr(value, field.name) for field in fields(value)}}

    text = json.dumps(message, default=plain)
    np.savez(path, np.frombuffer(text.encode(), np.uint8), *arrays)


def read_message(path: Path) -> Any:
    with np.load(path, allow_pickle=False) as arrays:

        def rich(value: dict[str, Any]) -> Any:
            if "$array" in value:
                return arrays[f"arr_{value['$array']}"]
            if "$bytes" in value:
                return value["$bytes"].tobytes()
            if "$path" in value:
                return Path(value["$path"])
            if "$record" in value:
                module, name = value.pop("$record").split(":")
                return getattr(import_module(module, __package__), name)(**value)
            return value

        return json.loads(arrays["arr_0"].tobytes(), object_hook=rich)

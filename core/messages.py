"""What travels to and from the worker: JSON and arrays in one .npz file, with no pickle."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from .felt.settings import FeltSettings
from .geometry.shape import Part, Shape
from .geometry.surface import Surface
from .labels.pairs import LabelledShape
from .painting import Painting

REQUEST, RESULT, PROGRESS, LOG = "request.npz", "result.npz", "progress.txt", "log.txt"

_RECORDS: dict[str, Any] = {
    record.__name__: record for record in (FeltSettings, LabelledShape, Painting, Part, Shape, Surface)
}


def write_message(path: Path, message: Any) -> None:
    arrays: list[np.ndarray] = []

    def plain(value: Any) -> dict[str, Any]:
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return {"$array": len(arrays)}
        if isinstance(value, Path):
            return {"$path": str(value)}
        return {"$record": type(value).__name__, **{field.name: getattr(value, field.name) for field in fields(value)}}

    text = json.dumps(message, default=plain)
    np.savez(path, np.frombuffer(text.encode(), np.uint8), *arrays)


def read_message(path: Path) -> Any:
    with np.load(path, allow_pickle=False) as arrays:

        def rich(value: dict[str, Any]) -> Any:
            if "$array" in value:
                return arrays[f"arr_{value['$array']}"]
            if "$path" in value:
                return Path(value["$path"])
            return _RECORDS[value.pop("$record")](**value) if "$record" in value else value

        return json.loads(arrays["arr_0"].tobytes(), object_hook=rich)

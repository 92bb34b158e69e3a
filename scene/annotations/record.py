"""A mesh's annotations as they were when last seen. Reading is quick in any mode, and safe while drawing."""

import json
from dataclasses import replace
from functools import lru_cache

from bpy.types import Mesh

from ...core.annotations.record import VERSION, Annotations, ends_and_raters
from ...core.errors import SoftnessError

# A group of properties, since exporters write plain ones into their files, and this has raters' names.
RECORD = "softness_annotations"
# Version 1 had the labels here. Now it has only the version, by which Softness 0.1.0 leaves the mesh alone.
LABELS_1 = "softness_labels"
_NEWER_THAN_1 = json.dumps({"version": VERSION})


def read_annotations(mesh: Mesh) -> Annotations:
    """The annotations in the mesh's record, which are empty if it has none or a damaged one."""
    if RECORD not in mesh:
        return _labels_of_version_1(str(mesh.get(LABELS_1, "")))
    return _parse(record_bytes(mesh))


def record_bytes(mesh: Mesh) -> bytes:
    """The record as it is stored. Empty if there is none, or it is from a newer Softness."""
    return b"" if RECORD not in mesh or is_from_newer_version(mesh) else bytes(mesh[RECORD].get("json", b""))


def is_from_newer_version(mesh: Mesh) -> bool:
    return bool(mesh.get(RECORD, {}).get("version", VERSION) > VERSION)


def check_version(mesh: Mesh) -> None:
    """Raise if the mesh's record is from a newer Softness."""
    if is_from_newer_version(mesh):
        raise SoftnessError(f"The labels of {mesh.name} were saved by a newer Softness. Update the add-on to use them")


def write_record(mesh: Mesh, annotations: Annotations) -> bytes:
    """Store a mesh's annotations on it, unless it has those already. Returns the record."""
    if (data := annotations.to_bytes()) != record_bytes(mesh):
        mesh[RECORD], mesh[LABELS_1] = {"version": VERSION, "json": data}, _NEWER_THAN_1
        if not (parsed := _parsed(data)):  # The labels, which may be many, need not be read back.
            others = Annotations.from_bytes(replace(annotations, ends={}, raters={}).to_bytes())
            parsed.append(replace(others, ends=annotations.ends, raters=annotations.raters))
    return data


def remove_record(mesh: Mesh) -> None:
    for key in (RECORD, LABELS_1):
        mesh.pop(key, None)


def _parse(data: bytes) -> Annotations:
    if not (parsed := _parsed(data)):
        try:
            parsed.append(Annotations.from_bytes(data))
        except (ValueError, KeyError, TypeError):
            parsed.append(Annotations())  # Edited by hand: the tokens will give the labels again.
    return parsed[0]


@lru_cache(maxsize=256)
def _parsed(_data: bytes) -> list[Annotations]:
    """Where a record's annotations are kept, once they are known."""
    return []


@lru_cache(maxsize=16)
def _labels_of_version_1(text: str) -> Annotations:
    try:
        record = json.loads(text)
        return Annotations("", 0, *ends_and_raters(record["ends"]), lost_labels=frozenset(record["lost"]))
    except (ValueError, KeyError, TypeError):
        return Annotations()

"""All that a map depends on besides its meshes' geometry."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from bpy.types import PropertyGroup

from ..core.arrays import unit
from ..core.errors import SoftnessError
from ..core.geometry.shape import turn_upright
from .corrections import REVISION
from .labels import last_seen
from .measures import path_of
from .shapes import Group


@dataclass(frozen=True)
class Circumstances:
    """For one object. Moving a shape, scaling it evenly or turning it about the up axis changes none of this."""

    measure: str  # empty if its file is not there
    labels: str
    corrections: str
    pose: list[float]

    def change_since(self, earlier: "Circumstances") -> str | None:
        same_pose = len(self.pose) == len(earlier.pose) and np.allclose(self.pose, earlier.pose, 1e-3, 1e-3)
        changes = {
            "Measure changed": self.measure and self.measure != earlier.measure,
            "Shape changed": not same_pose,
            "Labels changed": self.labels != earlier.labels,
            "Corrections changed": self.corrections != earlier.corrections,
        }
        return next((change for change, happened in changes.items() if happened), None)


def circumstances_of(settings: PropertyGroup, group: Group) -> list[Circumstances]:
    """For each object. Changes nothing, so it is safe while drawing."""
    measure = measure_identity(settings.measure)
    labels = _digest(repr(sorted((label.id, int(label.answer)) for label in last_seen(group))).encode())
    corrections = " ".join(str(mesh[REVISION]) for mesh in group.meshes if REVISION in mesh)
    matrices = [np.nan_to_num(obj.matrix_world, posinf=0, neginf=0) for obj in group.objects]
    to_first, up = np.linalg.pinv(matrices[0]), turn_upright(settings.up_axis)[2]
    first = matrices[0][:3, :3]
    form = [len(matrices), *unit((first.T @ first).ravel()), *unit(up @ first), np.sign(np.linalg.det(first))]
    return [
        Circumstances(measure, labels, corrections, np.r_[form, (to_first @ each)[:3].ravel()].tolist())
        for each in matrices
    ]


def measure_identity(setting: str) -> str:
    try:
        facts = (path := path_of(setting)).stat()
        return _file_digest(path, facts.st_mtime_ns, facts.st_size)
    except (OSError, SoftnessError):
        return ""


@lru_cache(maxsize=16)
def _file_digest(path: Path, *_version: int) -> str:
    return _digest(path.read_bytes())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]

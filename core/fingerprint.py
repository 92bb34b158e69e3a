"""What a result was made from, and the one test of whether that has changed."""

import hashlib
import json
from dataclasses import asdict, dataclass, fields, replace

import numpy as np

MESH_CHANGED, SHAPE_CHANGED, MEASURE_MISSING = "Mesh changed", "Shape changed", "Measure missing"
# By facet, in the order in which they are named.
_CHANGES = {
    "measure": "Measure changed",
    "cues": "Cues changed",
    "meshes": MESH_CHANGED,
    "at_rest": MESH_CHANGED,
    "unmodified": MESH_CHANGED,
    "pose": SHAPE_CHANGED,
    "rest_pose": SHAPE_CHANGED,
    "materials": "Material changed",
    "names": "Name changed",
    "size": "Size changed",
    "place": "Shape moved",
    "labels": "Labels changed",
    "corrections": "Corrections changed",
    "zones": "Zones changed",
    "settings": "Settings changed",
}


@dataclass(frozen=True)
class Fingerprint:
    """What a result was made from, facet by facet.

    A facet is None where the result does not depend on it. A list has an entry for each part of the shape.
    """

    meshes: list[str] | None = None  # as they are shown
    unmodified: list[str] | None = None  # as Edit Mode has them
    pose: list[list[float]] | None = None  # the same after moving, scaling evenly or turning about the up axis
    size: str | None = None
    place: str | None = None  # each part's name, and exactly where it stands
    labels: str | None = None
    corrections: list[str] | None = None
    zones: str | None = None
    measure: str | None = None  # empty if its file is not there
    settings: str | None = None
    # These three are empty for a measure that goes by form alone.
    cues: str | None = None
    materials: list[str] | None = None
    names: list[str] | None = None
    # As `meshes` and `pose`, at rest. An entry is empty where that cannot be told while the part moves. What its mesh
    # and modifiers are, its recipe, then stands in for the first.
    at_rest: list[str] | None = None
    rest_pose: list[list[float]] | None = None
    recipes: list[str] | None = None

    @property
    def facets(self) -> set[str]:
        """The names of the facets that are set."""
        return {field.name for field in fields(self) if getattr(self, field.name) is not None}

    def of_part(self, index: int) -> "Fingerprint":
        """The fingerprint with each list cut down to one part's entry."""
        lists = {name: value for name in self.facets if isinstance(value := getattr(self, name), list)}
        return replace(self, **{name: [value[index]] for name, value in lists.items()})  # type: ignore[arg-type]

    def only(self, facets: set[str]) -> "Fingerprint":
        """The fingerprint with every other facet unset."""
        return Fingerprint(**{name: getattr(self, name) for name in facets})

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Fingerprint":
        return cls(**json.loads(text))


def change_between(made_from: Fingerprint, now: Fingerprint, tolerance: float = 1e-3) -> str | None:
    """What has changed, in two words, of all that a result was made from. None if it still holds.

    `tolerance` is for the numbers of a pose.
    """
    if made_from.measure is not None and now.measure == "":
        return MEASURE_MISSING
    for facet, change in _CHANGES.items():
        before, after = getattr(made_from, facet), getattr(now, facet)
        if before is None:
            continue
        if isinstance(before, list) and len(before) != len(after):
            return SHAPE_CHANGED
        if facet == "at_rest":
            rows = zip(before, after, made_from.recipes or before, now.recipes or after, strict=True)
            is_same = all(old == new if old and new else recipes[0] == recipes[1] for old, new, *recipes in rows)
        elif facet.endswith("pose"):
            known = [pair for pair in zip(after, before, strict=True) if all(pair)]
            is_same = all(np.allclose(*pair, rtol=tolerance, atol=tolerance) for pair in known)
        else:
            is_same = before == after
        if not is_same:
            return change
    return None


def checksum(data: bytes | memoryview) -> str:
    """The first 16 hex digits of the SHA-256."""
    return hashlib.sha256(data).hexdigest()[:16]

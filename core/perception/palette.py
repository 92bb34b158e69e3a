"""A model's simplifications: choosing among them, and their files."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import SoftnessError, error_context
from ..geometry.surface import Surface
from ..io.ply import ply_bytes
from ..io.replacing import FileSet
from ..io.tables import table_bytes
from .metrics import METRICS
from .settings import LEVELS

LIGHTEST, HEAVIEST = 0.02, 0.99
MOST_PALETTE_TRIANGLES = 200_000
FEWEST_VERTICES = 4


@dataclass(frozen=True, eq=False)
class Palette:
    """A model's simplifications from the lightest level to the heaviest, and the distances between them."""

    name: str
    levels: list[Surface]
    vertex_counts: Ints
    distances: dict[str, Floats]  # by metric: (levels, levels)


def check_palette(name: str, surface: Surface) -> None:
    """Raise if the surface has no area, or too many triangles for a palette."""
    with error_context(name):
        surface.check_has_area()
        if len(surface.triangles) > MOST_PALETTE_TRIANGLES:
            raise SoftnessError(
                f"It has {len(surface.triangles):,} triangles; the most for a palette is {MOST_PALETTE_TRIANGLES:,}."
                " Make a lighter mesh of it first"
            )


def target_counts(vertices: int, levels: int = LEVELS.default, lightest: float = LIGHTEST) -> list[int]:
    """The levels' vertex counts, evenly spaced on a log scale. A small mesh has fewer, as no two may be equal."""
    counts = np.rint(np.geomspace(max(lightest * vertices, FEWEST_VERTICES), HEAVIEST * vertices, levels)).astype(int)
    return [count for count in np.unique(counts).tolist() if FEWEST_VERTICES <= count < vertices]


def fewest_within(vertices: int, is_within: Callable[[int], bool]) -> int | None:
    """The least vertex count that passes, to 1%, by bisection. None if even the heaviest simplification fails."""
    failing, passing = FEWEST_VERTICES - 1, min(int(HEAVIEST * vertices), vertices - 1)
    if passing <= failing or not is_within(passing):
        return None
    while passing - failing > max(1, 0.01 * passing):
        middle = int(np.clip(np.sqrt(failing * passing), failing + 1, passing - 1))
        failing, passing = (failing, middle) if is_within(middle) else (middle, passing)
    return passing


def palette_set(shape_name: str, levels: int) -> FileSet:
    """The file set of a palette with that many levels."""
    names = [*(f"{name}.ply" for name in _level_names(levels)), *(f"{metric}.csv" for metric in METRICS)]
    return FileSet("palette", shape_name, names, alone=True)


def palette_files(palette: Palette) -> dict[str, bytes]:
    """By name: a PLY for each level, and a CSV of distances for each metric."""
    names = _level_names(len(palette.levels))
    files = {f"{name}.ply": ply_bytes(level, {}) for name, level in zip(names, palette.levels, strict=True)}
    for metric, matrix in palette.distances.items():
        rows = zip(names, palette.vertex_counts.tolist(), matrix.tolist(), strict=True)
        files[f"{metric}.csv"] = table_bytes(
            ["level", "vertices", *names], [[name, count, *row] for name, count, row in rows]
        )
    return files


def _level_names(count: int) -> list[str]:
    return [f"level_{number:03}" for number in range(1, count + 1)]

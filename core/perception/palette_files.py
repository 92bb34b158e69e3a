"""A palette as files: a PLY for each level, and a CSV for each metric."""

from ..io.ply import ply_bytes
from ..io.replacing import FileSet
from ..io.tables import table_bytes
from .metrics import METRICS
from .palette import Palette


def palette_set(shape_name: str, levels: int) -> FileSet:
    names = [*(f"{name}.ply" for name in _level_names(levels)), *(f"{metric}.csv" for metric in METRICS)]
    return FileSet("palette", shape_name, names, alone=True)


def palette_files(palette: Palette) -> dict[str, bytes]:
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

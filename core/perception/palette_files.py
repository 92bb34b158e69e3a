"""A palette as files: a PLY for each level, and a CSV for each metric."""

from ..ply import ply_bytes
from ..tables import table_bytes
from .palette import Palette


def palette_files(palette: Palette) -> dict[str, bytes]:
    names = [f"level_{number:03}" for number in range(1, len(palette.levels) + 1)]
    files = {f"{name}.ply": ply_bytes(level, {}) for name, level in zip(names, palette.levels, strict=True)}
    for metric, matrix in palette.distances.items():
        rows = zip(names, palette.vertex_counts.tolist(), matrix.tolist(), strict=True)
        files[f"{metric}.csv"] = table_bytes(
            ["level", "vertices", *names], [[name, count, *row] for name, count, row in rows]
        )
    return files

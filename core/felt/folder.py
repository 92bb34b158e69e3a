"""What an export finds in its folder, and putting it there."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import SoftnessError, count_of
from ..files import write_atomically
from ..geometry.shape import Shape

FORMAT, VERSION, PLAN = "softness-felt-plan", 2, "plan.json"
_OUR_NAMES = re.compile(r"((sheet|card|coupon|coupon_card)_\d+\.(svg|dxf|pdf)|guide\.pdf|plan\.json)", re.IGNORECASE)
_CUT_FILES = (".svg", ".dxf", ".pdf")


@dataclass(frozen=True)
class Contents:
    folder: Path
    named_as_ours: list[str]  # these go when an export is written
    others: list[str]  # these stay
    objection: str | None  # why writing here needs the maker's consent


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def identity(shape: Shape) -> dict[str, str]:
    """Moving a shape does not make it another. Editing it does."""
    return {"shape": shape.name, "geometry": checksum(" ".join(part.shown.digest for part in shape.parts).encode())}


def contents_of(folder: Path, shape: Shape) -> Contents:
    """An untouched export of the same shape is no objection, nor is a file that nobody would take for a sheet."""
    if folder.exists() and not folder.is_dir():
        raise SoftnessError(f"{folder} is a file, not a folder")
    try:
        names = sorted(path.name for path in folder.glob("*") if path.name[0] != ".")
        ours = [name for name in names if _OUR_NAMES.fullmatch(name)]
        found = {name: checksum((folder / name).read_bytes()) for name in ours if name != PLAN}
    except OSError as error:
        raise SoftnessError(f"Cannot read {error.filename}: {error.strerror}") from error
    others = [name for name in names if name not in ours]
    earlier_shape, written = _earlier_export(folder)

    objection = None
    if earlier_shape and earlier_shape != identity(shape):
        name = earlier_shape["shape"]
        objection = f"has an export of {'another ' * (name == shape.name)}{name}"
    elif changed := [name for name in ours if earlier_shape is None or found.get(name) != written.get(name)]:
        objection = f"has a {changed[0]} that this export did not write, or that has been changed"
    elif drawings := [name for name in others if name.lower().endswith(_CUT_FILES)]:
        objection = f"has {count_of(len(drawings), 'other drawing')}, such as {drawings[0]}"
    return Contents(folder, ours, others, objection)


def check_folder(folder: Path, shape: Shape, consented: bool, how_to_consent: str) -> Contents:
    contents = contents_of(folder, shape)
    if contents.objection and not consented:
        raise SoftnessError(f"{folder} {contents.objection}. Choose another folder, or {how_to_consent}")
    return contents


def write_export(files: dict[str, bytes], contents: Contents) -> None:
    stale = [contents.folder / name for name in contents.named_as_ours]
    write_atomically({contents.folder / name: data for name, data in files.items()}, removing=stale)


def _earlier_export(folder: Path) -> tuple[dict[str, str] | None, dict[str, str]]:
    try:
        summary = json.loads((folder / PLAN).read_bytes())
        if (summary["format"], summary["version"]) != (FORMAT, VERSION):
            return None, {}
        return {key: summary[key] for key in ("shape", "geometry")}, dict(summary["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return None, {}

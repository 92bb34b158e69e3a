"""The rank command. Blender runs only in its workers."""

import hashlib
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

from ..core.errors import SoftnessError, count_of
from ..core.io.files import write_atomically
from ..core.io.mesh_formats import companions_of
from ..core.io.privacy import without_folders
from ..core.io.replacing import FileSet
from ..core.io.tables import table_bytes
from ..core.jobs.messages import message_bytes, read_message
from ..core.measures.model_file import read_model
from ..core.measures.score_range import ScoreRange
from ..core.parallel import usable_cores
from ..core.ranking.entry import Entry
from ..core.ranking.pictures import A_SHEET, contact_sheet
from ..scene.io.jobs import FileWork
from ..scene.ranking.jobs import rank_file
from .batches import named_files, on_all_cores, with_progress
from .cluster import on_cluster
from .options import destination

_KEPT, _TABLE, _FAILED = ".ranking", "ranking.csv", "failed.csv"
_KEY_SIZE, _KEPT_VERSION = 32, 3


def rank(options: Namespace) -> None:
    """`softness rank`: write a table and pictures of the inputs, from hardest to softest. It resumes."""
    read_model(options.model)
    files, run = (
        named_files(options.inputs, options.out),
        hashlib.sha256(options.model.read_bytes() + f"{options.up} {options.cues} {_KEPT_VERSION}".encode()),
    )
    to, paths = destination(options, options.out, [path for _, path in files]), dict(files)
    to.check(ranking := FileSet("ranking", claims=[_TABLE, _FAILED, *_pages(len(files))]))
    earlier = set((options.out / _KEPT).glob(f"{'[0-9a-f]' * _KEY_SIZE}.npz"))
    kept = {name: options.out / _KEPT / f"{_key(run, path)}.npz" for name, path in files}
    # Only the figures stay in memory. Pictures wait on disk, which is also what lets a stopped run go on.
    figures = {
        name: (known.softness, known.span) for name, path in kept.items() if (known := _kept_entry(path, paths[name]))
    }
    waiting, failures = [file for file in files if file[0] not in figures], []
    if options.scheduler and waiting:
        outcomes = on_cluster(options.scheduler, waiting, options.model, options.up, options.cues)
    else:
        work = FileWork(rank_file, None, options.model, options.up, options.cues)
        outcomes = on_all_cores(work, waiting, options.jobs or usable_cores())
    for name, entry in with_progress(outcomes, len(files), len(figures)):
        if isinstance(entry, SoftnessError):
            failures.append((name, without_folders(str(entry), paths[name])))
        else:
            write_atomically({kept[name]: _entry_bytes(entry, paths[name])})
            figures[name] = entry.softness, entry.span
    if not figures:
        raise SoftnessError("No file could be ranked")

    names = sorted(figures, key=lambda name: (figures[name][0], name))
    scale = ScoreRange(min(span.low for _, span in figures.values()), max(span.high for _, span in figures.values()))
    made = {_TABLE: table_bytes(["shape", "softness"], [(name, round(figures[name][0], 6)) for name in names])}
    for number, page in enumerate(_pages(len(names))):
        shown = names[number * A_SHEET : (number + 1) * A_SHEET]
        made[page] = contact_sheet(((name, _read_entry(kept[name])[0]) for name in shown), len(shown), scale)
    if failures:
        made[_FAILED] = table_bytes(["shape", "error"], sorted(failures))
    to.write(ranking.holding(made))
    for path in earlier - set(kept.values()):
        path.unlink(missing_ok=True)
    print(f"Ranked {count_of(len(names), 'shape')} in {options.out / _TABLE}")
    if failures:
        raise SoftnessError(f"{count_of(len(failures), 'file')} could not be ranked: see {options.out / _FAILED}")


def _pages(shapes: int) -> list[str]:
    return ["ranking.png", *(f"ranking_{number}.png" for number in range(2, -(-shapes // A_SHEET) + 1))]


def _key(run: "hashlib._Hash", path: Path) -> str:
    digest = run.copy()
    with suppress(OSError):
        for each in (path, *companions_of(path)):
            digest.update(repr((str(each), _stamp(each))).encode())
    return digest.hexdigest()[:_KEY_SIZE]


def _stamp(path: Path) -> list[int] | None:
    """Changes when the file does, or comes or goes."""
    try:
        facts = path.stat()
    except OSError:
        return None
    return [facts.st_size, facts.st_mtime_ns]


def _entry_bytes(entry: Entry, source: Path) -> bytes:
    """Without the names of classes, which another version may have moved."""
    stamps = None if entry.linked is None else {name: _stamp(source.parent / name) for name in entry.linked}
    return message_bytes((entry.softness, entry.span.low, entry.span.high, entry.thumbnail, stamps))


def _read_entry(path: Path) -> tuple[Entry, dict[str, list[int] | None] | None]:
    """With the stamps of its linked files."""
    softness, low, high, thumbnail, stamps = read_message(path)
    return Entry(softness, ScoreRange(low, high), thumbnail), stamps


def _kept_entry(path: Path, source: Path) -> Entry | None:
    """An earlier run's, if all that its source draws on is known to be unchanged."""
    try:
        entry, stamps = _read_entry(path)
        holds = stamps is not None and all(_stamp(source.parent / name) == stamp for name, stamp in stamps.items())
        return entry if holds else None
    except (OSError, ValueError, EOFError, BadZipFile):
        return None

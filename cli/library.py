"""The commands for a library of files: rank and export. Blender runs only in their workers."""

import hashlib
from argparse import Namespace
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path
from zipfile import BadZipFile

from ..core.assets.options import AssetOptions
from ..core.errors import SoftnessError, count_of
from ..core.files import check_kept, file_stems, write_atomically
from ..core.maps import Stretch
from ..core.measures.model_file import read_model
from ..core.messages import message_bytes, read_message
from ..core.ranking.entry import Entry
from ..core.ranking.pictures import A_SHEET, contact_sheet
from ..core.tables import table_bytes
from .batches import named_files, on_all_cores, usable_cores, with_progress
from .cluster import on_cluster
from .running import warn

_KEPT, _FAILED = ".ranking", "failed.csv"


def rank(options: Namespace) -> None:
    read_model(options.model)
    files, run = (
        named_files(options.inputs, options.out),
        hashlib.sha256(options.model.read_bytes() + str(options.up).encode()),
    )
    kept = {name: options.out / _KEPT / f"{_key(run, path)}.npz" for name, path in files}
    # Only the figures stay in memory. Pictures wait on disk, which is also what lets a stopped run go on.
    figures = {name: (entry.softness, entry.span) for name, path in kept.items() if (entry := _kept_entry(path))}
    waiting, failures = [file for file in files if file[0] not in figures], []
    if options.scheduler and waiting:
        outcomes = on_cluster(options.scheduler, waiting, options.model, options.up)
    else:
        outcomes = on_all_cores(
            waiting, options.jobs or usable_cores(), work="rank", model=options.model, up=options.up
        )
    for name, entry, error in with_progress(outcomes, len(files), len(figures)):
        if error:
            failures.append((name, error))
        else:
            write_atomically({kept[name]: message_bytes(entry)})
            figures[name] = entry.softness, entry.span
    if not figures:
        raise SoftnessError("No file could be ranked")

    names = sorted(figures, key=lambda name: (figures[name][0], name))
    scale = Stretch(min(span.low for _, span in figures.values()), max(span.high for _, span in figures.values()))
    later_pages = (options.out / f"ranking_{number}.png" for number in count(-(-len(names) // A_SHEET) + 1))
    stale = {*takewhile(Path.exists, later_pages), *options.out.glob(_FAILED), *(options.out / _KEPT).glob("*.npz")}
    for number, start in enumerate(range(0, len(names), A_SHEET), 1):
        page, shown = (
            options.out / (f"ranking_{number}.png" if start else "ranking.png"),
            names[start : start + A_SHEET],
        )
        write_atomically({page: contact_sheet(((name, read_message(kept[name])) for name in shown), len(shown), scale)})
    tables = {
        options.out / "ranking.csv": table_bytes(
            ["shape", "softness"], [(name, round(figures[name][0], 6)) for name in names]
        )
    }
    if failures:
        tables[options.out / _FAILED] = table_bytes(["shape", "error"], sorted(failures))
    write_atomically(tables, removing=stale - set(kept.values()))
    print(f"Ranked {count_of(len(names), 'shape')} in {options.out / 'ranking.csv'}")
    if failures:
        raise SoftnessError(f"{count_of(len(failures), 'file')} could not be ranked: see {options.out / _FAILED}")


def export(options: Namespace) -> None:
    read_model(options.model)
    files = named_files(options.inputs, options.out)
    stems, paths = file_stems([name for name, _ in files]), [path for _, path in files]
    chosen = AssetOptions(options.out.resolve(), options.format, options.carrier, options.size, options.replace)
    check_kept(paths, [options.out / f"{stem}.{options.format}" for stem in stems])
    chosen.check_free(stems, "add --replace")
    work = {"work": "export", "model": options.model, "up": options.up, "options": chosen}
    outcomes = on_all_cores(list(zip(stems, paths, strict=True)), options.jobs or usable_cores(), **work)
    done = [(name, notes) for name, notes, error in with_progress(outcomes, len(files)) if not error]
    for name, notes in done:
        for note in notes:
            warn(f"{name}: {note}")
    print(f"Wrote {count_of(len(done), 'asset')} to {options.out}")
    if len(done) < len(files):
        raise SoftnessError(f"{count_of(len(files) - len(done), 'file')} could not be exported")


def _key(run: "hashlib._Hash", path: Path) -> str:
    digest = run.copy()
    with suppress(OSError):
        # A .gltf keeps its geometry in files beside it.
        for each in (path, *(sorted(path.parent.glob("*.bin")) if path.suffix.lower() == ".gltf" else ())):
            digest.update(repr((str(each), each.stat().st_size, each.stat().st_mtime_ns)).encode())
    return digest.hexdigest()[:32]


def _kept_entry(path: Path) -> Entry | None:
    try:
        entry: Entry = read_message(path)
    except (OSError, ValueError, EOFError, BadZipFile):
        return None
    return entry

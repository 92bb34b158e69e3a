"""The export command. Blender runs only in its workers."""

from argparse import Namespace

from ..core.assets.options import KIND, AssetOptions
from ..core.errors import SoftnessError, count_of
from ..core.io.files import file_stems
from ..core.io.manifest import read_manifest
from ..core.measures.model_file import read_model
from ..core.parallel import usable_cores
from ..scene.assets.jobs import export_file
from ..scene.io.jobs import FileWork
from .batches import named_files, on_all_cores, with_progress
from .options import destination, read_settings
from .running import warn


def export(options: Namespace) -> None:
    """`softness export`: write each input as a game asset that carries its map."""
    read_model(options.model)
    records = read_manifest(options.out).items()
    results = {options.out.resolve() / name for name, each in records if any(kind == KIND for kind, _ in each.sets)}
    files = named_files(options.inputs, options.out, results)
    stems, paths = file_stems([name for name, _ in files]), [path for _, path in files]
    to, chosen = destination(options, options.out, paths), read_settings(AssetOptions, options)
    to.check(*map(chosen.file_set, stems))
    work, done = FileWork(export_file, chosen, options.model, options.up, options.cues), []
    outcomes = on_all_cores(work, list(zip(stems, paths, strict=True)), options.jobs or usable_cores())
    with to.gathering() as add:
        for stem, outcome in with_progress(outcomes, len(files)):
            if not isinstance(outcome, SoftnessError):
                add(chosen.file_set(stem).holding(outcome[0]))
                done.append((stem, outcome[1]))
    for name, notes in done:
        for note in notes:
            warn(f"{name}: {note}")
    print(f"Wrote {count_of(len(done), 'asset')} to {options.out}")
    if len(done) < len(files):
        raise SoftnessError(f"{count_of(len(files) - len(done), 'file')} could not be exported")

"""The survey command."""

from argparse import Namespace
from pathlib import Path

from ..core.errors import SoftnessError
from ..core.files import check_empty, write_into
from ..core.labels.cycles import without_cycles
from ..core.labels.label import label_set
from ..core.mesh_formats import mesh_files_in
from ..core.surveys import turk
from ..core.surveys.results import LABELS, take_in
from ..core.surveys.survey import PAGE, changed_since, read_survey
from ..scene.mesh_files import read_mesh_file
from .inputs import check_distinct, with_labels
from .running import run_task, warn


def survey(options: Namespace) -> None:
    {"make": _make, "turk": _turk, "import": _import}[options.step](options)


def _make(options: Namespace) -> None:
    check_empty(options.out)
    base_url = options.base_url and turk.checked_url(options.base_url)
    paths = [path for given in options.inputs for path in (mesh_files_in(given) if given.is_dir() else [given])]
    check_distinct(paths)
    read = [
        (file.upright, label_set(file.upright, without_cycles(labels)))
        for file, labels in with_labels(paths, options, every_file=True)
    ]
    shapes, labels = map(list, zip(*read, strict=True))
    design = {"batches": options.batches, "seed": options.seed, "base_url": base_url}
    files = run_task(
        "make_survey", shapes=shapes, labels=labels, sources=[str(path.resolve()) for path in paths], **design
    )
    check_empty(options.out)
    write_into(options.out, files)
    print(f"Send {options.out / PAGE} to your raters, and keep the rest")


def _turk(options: Namespace) -> None:
    files = turk.turk_files(read_survey(options.folder), options.base_url)
    write_into(options.folder, files)
    print(f"Wrote {options.folder / turk.FOLDER}")


def _import(options: Namespace) -> None:
    made = read_survey(options.folder)
    names, sources = (
        {shape.name for shape in made.shapes},
        [Path(shape.source) for shape in made.shapes if shape.source],
    )
    paths = [
        path
        for path in (mesh_files_in(options.shapes) if options.shapes else sources)
        if path.stem in names and path.is_file()
    ]
    shapes = []
    for path in paths:
        try:
            shapes.append(read_mesh_file(path).shape)
        except SoftnessError as error:  # The survey has its own copy, so the answers still count.
            warn(str(error))
    warnings = changed_since(made, shapes)
    print(*take_in(options.folder, options.files, options.most_wrong), f"Wrote {options.folder / LABELS}", sep="\n")
    for warning in warnings:
        warn(warning)

"""The survey command."""

from argparse import Namespace
from pathlib import Path

from ..core.errors import SoftnessError
from ..core.io.mesh_formats import mesh_files_in
from ..core.io.privacy import relative_path
from ..core.io.replacing import kept_note
from ..core.labels.cycles import without_cycles
from ..core.labels.label import label_set
from ..core.surveys import turk
from ..core.surveys.folder import check_survey, write_survey, write_turk
from ..core.surveys.jobs import make_survey
from ..core.surveys.results import LABELS, import_into, tables_set
from ..core.surveys.survey import PAGE, changed_since, id_for, read_survey
from ..scene.io.mesh_files import read_mesh_file
from ..scene.jobs.job import Job
from .inputs import check_distinct, with_labels
from .options import destination
from .running import wait_for, warn


def survey(options: Namespace) -> None:
    """`softness survey`: run the named step of a survey."""
    {"make": _make, "turk": _turk, "import": _import}[options.step](options)


def _make(options: Namespace) -> None:
    base_url = options.base_url and turk.checked_url(options.base_url)
    paths = [path for given in options.inputs for path in (mesh_files_in(given) if given.is_dir() else [given])]
    check_distinct(paths)
    read = [
        (file.upright.as_posed, label_set(file.upright.as_posed, without_cycles(labels)))
        for file, labels in with_labels(paths, options, every_file=True)
    ]
    shapes, labels = map(list, zip(*read, strict=True))
    to, design = destination(options, options.out, paths), {"batches": options.batches, "seed": options.seed}
    check_survey(
        to, id_for([each.surface for each in shapes], labels, **design), [each.name for each in shapes], bool(base_url)
    )
    sources = [relative_path(path, to.folder, Path()) for path in paths]
    files = wait_for(Job(make_survey, shapes, labels, sources, options.batches, options.seed, base_url, to.folder))
    kept = write_survey(to, files)
    print(f"Send {options.out / PAGE} to your raters, and keep the rest", *kept_note("survey", kept), sep="\n")


def _turk(options: Namespace) -> None:
    write_turk(destination(options, options.folder), options.base_url)
    print(f"Wrote {options.folder / turk.FOLDER}")


def _import(options: Namespace) -> None:
    made, to = read_survey(options.folder), destination(options, options.folder)
    to.check(tables_set(to.folder))
    if options.shapes:
        paths = [path for path in mesh_files_in(options.shapes) if path.stem in {shape.name for shape in made.shapes}]
    else:
        places = [(to.folder / shape.source, Path(shape.source)) for shape in made.shapes if shape.source]
        paths = [path for each in places if (path := next(filter(Path.is_file, each), None))]
    shapes = []
    for path in paths:
        try:
            shapes.append(read_mesh_file(path).shape)
        except SoftnessError as error:  # The survey has its own copy, so the answers still count.
            warn(str(error))
    warnings = changed_since(made, shapes)
    print(*import_into(to, options.files, options.most_wrong), f"Wrote {options.folder / LABELS}", sep="\n")
    for warning in warnings:
        warn(warning)

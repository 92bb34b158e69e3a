"""The compare, lod and study commands."""

import json
from argparse import Namespace

import bpy
import numpy as np

from ..core.arrays import Floats
from ..core.errors import SoftnessError, count_of
from ..core.geometry.shape import Shape
from ..core.io.ply import colour_columns, ply_bytes
from ..core.io.replacing import FileSet, kept_note
from ..core.maps.display import DEFAULT_COLORMAP, DIFFERENCE, colours_of
from ..core.perception import answers
from ..core.perception.folder import recipe_of, report_set, study_set, trials_if_made, write_study
from ..core.perception.jobs import compare_shapes, report_study
from ..core.perception.metrics import METRICS
from ..core.perception.palette import check_palette, palette_set
from ..core.perception.placing import placed_for_comparing
from ..core.perception.settings import StudyDesign
from ..core.perception.study import ANSWERS, FILE, REPORT, read_study
from ..scene.assets.export import glb_with_map
from ..scene.io.mesh_files import read_mesh_file
from ..scene.jobs.job import Job
from ..scene.perception.jobs import even_lods, lightest_lod, make_palette, make_study
from ..scene.perception.lods import add_lods, serialized_shape
from .inputs import check_distinct
from .options import destination, read_settings
from .running import wait_for

_COMPARED = "compared mesh"


def compare(options: Namespace) -> None:
    """`softness compare`: print the distances between two inputs, and with --out write where they differ."""
    names = [f"{letter}_{path.stem}.ply" for letter, path in zip("ab", options.inputs, strict=True)]
    if to := options.out and destination(options, options.out):
        to.check(*(FileSet.single(_COMPARED, name) for name in names))
    first, second = (read_mesh_file(path, options.up) for path in options.inputs)
    in_first_units = second.upright.as_posed.transformed(np.diag([*[second.mm_per_unit / first.mm_per_unit] * 3, 1]))
    shapes = (
        first.upright.as_posed,
        placed_for_comparing(first.upright.as_posed, in_first_units, options.placing, np.zeros(3)),
    )
    distances, gaps = wait_for(Job(compare_shapes, *shapes))
    if to:
        painted = (_painted_by_gaps(*each, distances["mhaus"]) for each in zip(shapes, gaps, strict=True))
        to.write(
            *(FileSet.single(_COMPARED, name).holding({name: ply}) for name, ply in zip(names, painted, strict=True))
        )
    lines = (f"{name:6}{distance:<12.4g}{METRICS[name].description}" for name, distance in distances.items())
    print(json.dumps(distances) if options.json else "\n".join(lines))


def _painted_by_gaps(shape: Shape, gaps: Floats, widest: float) -> bytes:
    values = gaps[: len(shape.surface.vertices)].astype("<f4")
    colours = colours_of(values / max(widest, 1e-5 * shape.surface.diagonal), DEFAULT_COLORMAP)
    return ply_bytes(shape.surface, {**colour_columns(colours), DIFFERENCE: values})


def lod(options: Namespace) -> None:
    """`softness lod`: write an input's LODs, its lightest mesh within a distance, or its palette."""
    to, name, metric = destination(options, options.out), options.input.stem, options.metric
    names = [f"{name}_LOD{number + 1}.glb" for number in range(options.count if options.within is None else 1)]
    to.check(written := palette_set(name, options.levels) if options.palette else FileSet("LODs", name, names))
    file = read_mesh_file(options.input, options.up)
    if options.palette:
        check_palette(name, file.upright.as_posed.surface)
        files = wait_for(Job(make_palette, name, file.upright.as_posed.surface, options.levels))
        to.write(written.holding(files))
        print(f"Wrote {count_of(len(files) - len(METRICS), 'level')} and their distances to {options.out}")
        return
    blend = serialized_shape(bpy.context, file.group)
    if options.within is None:
        made = wait_for(Job(even_lods, name, blend, options.count, options.lightest / 100, metric))
    else:
        made = wait_for(Job(lightest_lod, name, blend, options.within, metric))
    lods = add_lods(bpy.context, file.group, made, beside=False)
    to.write(
        written.holding({glb: glb_with_map(bpy.context, each.obj) for glb, each in zip(names, lods, strict=False)})
    )
    for each in lods:
        print(each.line(metric, "the one before" if options.within is None else "the shape"))
    print(f"Wrote {count_of(len(lods), 'file')} to {options.out}")


def study(options: Namespace) -> None:
    """`softness study`: run the named step of a bisection study."""
    {"make": _make, "merge": _merge, "simulate": _simulate, "report": _report}[options.step](options)


def _make(options: Namespace) -> None:
    check_distinct(options.inputs)
    models = [(path.stem, read_mesh_file(path, options.up).upright.as_posed.surface) for path in options.inputs]
    for model in models:
        check_palette(*model)
    design = read_settings(StudyDesign, options)
    to, recipe = destination(options, options.out), recipe_of(models, design)
    if trials := trials_if_made(to.folder, recipe):
        print(f"This study of {count_of(trials, 'trial')} is in {to.folder} already")
        return
    to.check(study_set(to.folder))
    made, trials = wait_for(Job(make_study, models, recipe, design))
    kept = write_study(to, made)
    print(f"Made a study of {count_of(trials, 'trial')} in {to.folder}", *kept_note("study", kept), sep="\n")


def _merge(options: Namespace) -> None:
    added, participants = answers.merge_into(options.folder, read_study(options.folder), options.files)
    print(f"Added {count_of(added, 'answer')}. The study has {count_of(participants, 'participant')}")


def _simulate(options: Namespace) -> None:
    from ..core.perception.observers import simulate

    made = read_study(options.folder)
    if options.out.resolve().parent == (options.folder / ANSWERS).resolve():
        raise SoftnessError("Simulated answers do not belong among the participants'. Choose another --out")
    observers, name = simulate(made, options.metric, options.observers, options.seed), options.out.name
    written = FileSet.single("simulated answers", name).holding({name: answers.answers_bytes(made, observers)})
    destination(options, options.out.parent, [options.folder / FILE]).write(written)
    print(f"Wrote {count_of(len(observers), 'simulated observer')} to {options.out}")


def _report(options: Namespace) -> None:
    # Other answers must not replace the report of the study's own.
    page = options.out or (
        options.answers[0].with_suffix(".report.html") if options.answers else options.folder / REPORT
    )
    if page.suffix.lower() not in (".html", ".htm"):
        raise SoftnessError(f"The report is a web page: end --out in .html, not {page.name}")
    files = options.answers or answers.answer_files(options.folder)
    to, report = destination(options, page.parent, files), report_set(options.folder, page)
    to.check(report)
    made, verdict = wait_for(Job(report_study, options.folder, files, page))
    to.write(report.holding(made))
    print(verdict, f"Wrote {page}", sep="\n")

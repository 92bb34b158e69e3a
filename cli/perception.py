"""The compare, lod and study commands."""

import json
from argparse import Namespace

import bpy
import numpy as np

from ..core.errors import SoftnessError, count_of
from ..core.files import check_empty, check_kept, write_atomically, write_into
from ..core.maps import DEFAULT_COLORMAP, DIFFERENCE, colours_of
from ..core.perception import answers
from ..core.perception.metrics import METRICS
from ..core.perception.palette import check_palette
from ..core.perception.placing import placed_for_comparing
from ..core.perception.study import ANSWERS, REPORT, check_no_study, read_study
from ..core.ply import colour_columns, ply_bytes
from ..scene.assets import glb_with_map
from ..scene.jobs import BlenderJob
from ..scene.mesh_files import read_mesh_file
from ..scene.perception.lods import add_lods, parcel_of
from .inputs import check_distinct
from .running import run_task


def compare(options: Namespace) -> None:
    targets = [
        options.out / f"{letter}_{path.stem}.ply"
        for letter, path in zip("ab", options.inputs, strict=True)
        if options.out
    ]
    check_kept(options.inputs, targets)
    first, second = (read_mesh_file(path, options.up) for path in options.inputs)
    in_first_units = second.upright.transformed(np.diag([*[second.mm_per_unit / first.mm_per_unit] * 3, 1]))
    shapes = first.upright, placed_for_comparing(first.upright, in_first_units, options.placing, np.zeros(3))
    distances, gaps = run_task("compare", first=shapes[0], second=shapes[1])
    files = {}
    for target, shape, values in zip(targets, shapes, gaps, strict=False):
        values = values[: len(shape.surface.vertices)].astype("<f4")
        colours = colours_of(values / max(distances["mhaus"], 1e-5 * shape.surface.diagonal), DEFAULT_COLORMAP)
        files[target] = ply_bytes(shape.surface, {**colour_columns(colours), DIFFERENCE: values})
    write_atomically(files)
    lines = (f"{name:6}{distance:<12.4g}{METRICS[name].description}" for name, distance in distances.items())
    print(json.dumps(distances) if options.json else "\n".join(lines))


def lod(options: Namespace) -> None:
    if options.palette:
        check_empty(options.out)
    file = read_mesh_file(options.input, options.up)
    name, metric = file.shape.name, options.metric
    if options.palette:
        check_palette(name, file.upright.surface)
        files = run_task("palette", BlenderJob, name=name, surface=file.upright.surface, levels=options.levels)
        write_into(options.out, files)
        print(f"Wrote {count_of(len(files) - len(METRICS), 'level')} and their distances to {options.out}")
        return
    given = {"name": name, "parcel": parcel_of(bpy.context, file.group), "metric": metric}
    if options.within is None:
        made = run_task("even_lods", BlenderJob, count=options.count, lightest=options.lightest / 100, **given)
    else:
        made = run_task("lightest_lod", BlenderJob, distance=options.within, **given)
    lods = add_lods(bpy.context, file.group, made, beside=False)
    targets = [options.out / f"{name}_LOD{number}.glb" for number in range(1, len(lods) + 1)]
    write_atomically({target: glb_with_map(bpy.context, each.obj) for target, each in zip(targets, lods, strict=True)})
    for each in lods:
        print(each.line(metric, "the one before" if options.within is None else "the shape"))
    print(f"Wrote {count_of(len(lods), 'file')} to {options.out}")


def study(options: Namespace) -> None:
    {"make": _make, "merge": _merge, "simulate": _simulate, "report": _report}[options.step](options)


def _make(options: Namespace) -> None:
    check_no_study(options.out)
    check_distinct(options.inputs)
    models = [(path.stem, read_mesh_file(path, options.up).upright.surface) for path in options.inputs]
    for model in models:
        check_palette(*model)
    design = {name: getattr(options, name) for name in ("levels", "trials", "practice", "seed")}
    trials = run_task("study", BlenderJob, models=models, folder=options.out, **design)
    print(f"Made a study of {count_of(trials, 'trial')} in {options.out}")


def _merge(options: Namespace) -> None:
    added, participants = answers.merge_into(options.folder, read_study(options.folder), options.files)
    print(f"Added {count_of(added, 'answer')}. The study has {count_of(participants, 'participant')}")


def _simulate(options: Namespace) -> None:
    from ..core.perception.observers import simulate

    made = read_study(options.folder)
    if options.out.resolve().parent == (options.folder / ANSWERS).resolve():
        raise SoftnessError("Simulated answers do not belong among the participants'. Choose another --out")
    if options.out.exists() and not all(each.simulates for each in answers.read_answers(made, [options.out])):
        raise SoftnessError(f"{options.out} has real answers. Choose another --out")
    observers = simulate(made, options.metric, options.observers, options.seed)
    write_atomically({options.out: answers.answers_bytes(made, observers)})
    print(f"Wrote {count_of(len(observers), 'simulated observer')} to {options.out}")


def _report(options: Namespace) -> None:
    # Other answers must not replace the report of the study's own.
    page = options.out or (
        options.answers[0].with_suffix(".report.html") if options.answers else options.folder / REPORT
    )
    if page.suffix.lower() not in (".html", ".htm"):
        raise SoftnessError(f"The report is a web page: end --out in .html, not {page.name}")
    files = options.answers or answers.answer_files(options.folder)
    print(run_task("report_study", folder=options.folder, answers=files, page=page), f"Wrote {page}", sep="\n")

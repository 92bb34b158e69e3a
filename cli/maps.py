"""The paint command."""

from argparse import Namespace

import numpy as np

from ..core.geometry.surface import Surface
from ..core.io.replacing import FileSet
from ..core.labels.label import Label, label_set
from ..core.maps.display import ScaleRanges
from ..core.maps.jobs import measure_shapes
from ..core.maps.ply import painted_ply
from ..core.measures.score_range import ScoreRange
from ..scene.io.mesh_files import MeshFile
from ..scene.jobs.job import Job
from .inputs import check_distinct, with_labels
from .options import destination
from .running import wait_for


def paint(options: Namespace) -> None:
    """`softness paint`: write each input as a PLY with its map."""
    check_distinct(options.inputs)
    to, sets = (
        destination(options, options.out),
        [FileSet.single("painted mesh", f"{path.stem}.ply") for path in options.inputs],
    )
    to.check(*sets)
    with to.gathering() as add:
        for (file, labels), each in zip(with_labels(options.inputs, options, every_file=True), sets, strict=True):
            add(each.holding({each.of: _painted(file, labels, options)}))
    for each in sets:
        print(f"Wrote {to.folder / each.of}")


def _painted(file: MeshFile, labels: list[Label], options: Namespace) -> bytes:
    shape = file.upright
    job = Job(measure_shapes, [shape], [label_set(shape, labels)], [options.model])
    painting = wait_for(job)[0][0].corrected()
    scores, confidence = np.concatenate(painting.shown, axis=1)
    span = ScoreRange.of(scores)
    scale = ScaleRanges(painting.absolute, span, span).on(options.scale)[1]
    posed = (
        Surface(file.shape.places_in(file.shape.as_posed), file.shape.surface.triangles) if file.shape.posed else None
    )
    return painted_ply(posed or file.shape.surface, scores, confidence, scale, options.classes, options.colormap)
